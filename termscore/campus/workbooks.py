"""An .xlsx workbook's cells as text."""

import re
import zipfile
from collections.abc import Iterator
from datetime import date, time
from pathlib import Path
from xml.etree import ElementTree

import python_calamine

from termscore.campus import limits
from termscore.errors import InputError

FAULTS = (zipfile.BadZipFile, python_calamine.CalamineError, ElementTree.ParseError)
LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')
# calamine reads an error, or a formula saved without its result, as an empty cell.
ERROR = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]* t="e"[^>]*>(?:<f[^>]*>(?:[^<]*</f>)?)?<v>([^<]+)')
NO_RESULT = re.compile(
    rb'<c r="([A-Z]+)(\d+)"(?![^>]* t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>()'
)


def worksheets(path: Path, name: str) -> Iterator[tuple[str, list[list[str]]]]:
    """Each sheet's title and rows, from row 1."""
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        limits.refuse_above(limits.UNPACKED_BYTES, unpacked, "bytes when unpacked", name)
        with python_calamine.CalamineWorkbook.from_path(path) as workbook:
            for title, xml in _sheet_parts(archive, name):
                # One stray cell in a far corner is small on disk and enormous as a grid.
                if corner := LAST_CELL.search(xml, 0, 4096):
                    limits.refuse_above(
                        limits.SHEET_CELLS, _column(corner[1]) * int(corner[2]), "cells in a sheet", name
                    )
                sheet = workbook.get_sheet_by_name(title, load_merged_cells=True)
                cells = [[cell_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
                if b"<f" in xml or b't="e"' in xml:
                    _mark_failures(cells, xml)
                for (first, column), (last, _) in sheet.merged_cell_ranges or []:
                    for row in cells[first + 1 : last + 1]:
                        row[column : column + 1] = cells[first][column : column + 1]
                yield title, cells


def cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, date | time):
        return cell.isoformat()
    return "" if cell is None else str(cell)


def _sheet_parts(archive: zipfile.ZipFile, name: str) -> Iterator[tuple[str, bytes]]:
    try:
        links = {
            link.get("Id"): link.attrib["Target"]
            for link in ElementTree.XML(archive.read("xl/_rels/workbook.xml.rels"))
        }
        for sheet in ElementTree.XML(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
            target = links[{key.rpartition("}")[2]: value for key, value in sheet.items()}["id"]]
            if "chartsheets" not in target:
                yield sheet.attrib["name"], archive.read(f"xl/{target.removeprefix('/').removeprefix('xl/')}")
    except KeyError:
        raise InputError(f"{name}: a part of the workbook is missing; open it and save it again") from None


def _mark_failures(cells: list[list[str]], xml: bytes) -> None:
    for letters, number, error in [*ERROR.findall(xml), *NO_RESULT.findall(xml)]:
        row, column = int(number), _column(letters)
        width = len(cells[0]) if cells else 0
        cells += ([""] * width for _ in range(row - len(cells)))
        cells[row - 1] += [""] * (column - len(cells[row - 1]))
        cells[row - 1][column - 1] = error.decode() or "#NOT CALCULATED"


def _column(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
