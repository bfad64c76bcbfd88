"""A file's cells under its header, by position, from delimited text or a workbook."""

import csv
import gzip
import io
import re
import unicodedata
import zlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import IO

import chardet
import polars as pl

from termscore.campus import limits
from termscore.campus.workbooks import FAULTS, worksheets
from termscore.errors import InputError

ROW = "_row"
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz")
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030"]
HEADER_SEARCH_ROWS = 30
BLANKS = " \t\r\n\u00a0\u2009\u202f\u3000\u200b\u200e\u200f\ufeff"

csv.field_size_limit(max(csv.field_size_limit(), limits.CELL_CHARACTERS))


@dataclass(frozen=True)
class Sheet:
    """`rows` has ROW, then a column named "0", "1", ... for each cell of `header`, whose names may repeat."""

    title: str
    header: list[str]
    rows: pl.DataFrame


@lru_cache(maxsize=4096)
def normalise_header(text: str) -> str:
    return re.sub(r"[\s-]+", "_", unicodedata.normalize("NFKC", text).strip(BLANKS).casefold())


def read_sheets(path: Path, expected: Collection[str], name: str) -> list[Sheet]:
    """Every sheet that holds anything. The header is the first row with the most of the `expected` names."""
    if path.name.lower().endswith(".xlsx"):
        with readable(name):
            limits.refuse_above(limits.FILE_BYTES, path.stat().st_size, "bytes", name)
            sheets = [_from_records(cells, expected, name, title) for title, cells in worksheets(path, name)]
    elif path.name.lower().endswith(TEXT_SUFFIXES):
        sheets = [parse_text(read_text(path, name, limits.FILE_BYTES), expected, name)]
    else:
        raise InputError(f"{name}: not a kind of file that can be read; save it as .csv or .xlsx")
    return [sheet for sheet in sheets if sheet.header]


def read_text(path: Path, name: str | None = None, limit: int = limits.SETTINGS_BYTES) -> str:
    name = name or path.name
    with readable(name):
        limits.refuse_above(limit, path.stat().st_size, "bytes", name)
        if path.suffix.lower() != ".gz":
            return decode(path.read_bytes(), name)
        with gzip.open(path) as packed:
            return decode(unpack(packed, name), name)


def unpack(stream: io.BufferedIOBase | IO[bytes], name: str) -> bytes:
    blocks: list[bytes] = []
    size = 0
    while block := stream.read(1 << 22):
        size += len(block)
        limits.refuse_above(limits.UNPACKED_BYTES, size, "bytes when unpacked", name)
        blocks.append(block)
    return b"".join(blocks)


def decode(data: bytes, name: str) -> str:
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(f"{name}: not text in a known encoding; save it as UTF-8")
    with readable(name):
        text = data.decode(encoding)
    if "\0" in text:
        raise InputError(f"{name}: holds NUL characters, so it is damaged or not text")
    return text


@contextmanager
def readable(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, UnicodeError, zlib.error, *FAULTS) as error:
        raise InputError(f"{name}: cannot be read ({getattr(error, 'strerror', None) or error})") from None


def parse_text(text: str, expected: Collection[str], name: str) -> Sheet:
    start = io.StringIO(text[:1_000_000], newline="")
    tops = {separator: _top_records(start, separator) for separator in ",;\t|"}
    separator = max(tops, key=lambda each: _fit(tops[each], expected))
    top = tops[separator]
    if top and _header_index(top, expected) == 0:
        limits.refuse_above(limits.COLUMNS, len(top[0]), "columns", name)
        grid = _parse_regular(text, separator, len(top[0]), name)
        if grid is not None:
            is_bare = text.isascii() and not any(mark in text for mark in ' \t"' if mark != separator)
            return _sheet("", top[0], grid.with_row_index(ROW, 1).slice(1), name, is_bare)
    return _from_records(_records(text, separator, name), expected, name)


def _top_records(start: io.StringIO, separator: str) -> list[list[str]]:
    start.seek(0)
    records: list[list[str]] = []
    # The wrong separator can make one cell of the whole file.
    with suppress(csv.Error):
        for record in islice(csv.reader(start, delimiter=separator), HEADER_SEARCH_ROWS):
            records.append(record)
    return records


def _matches(record: Sequence[str], expected: Collection[str]) -> int:
    return len({normalise_header(cell) for cell in record}.intersection(expected)) if expected else 0


def _header_index(top: Sequence[Sequence[str]], expected: Collection[str]) -> int:
    matches = [_matches(record, expected) for record in top]
    if max(matches):
        return matches.index(max(matches))
    filled = [sum(bool(cell.strip()) for cell in record) for record in top]
    return next(index for index, count in enumerate(filled) if 2 * count > max(filled) or not max(filled))


def _fit(top: list[list[str]], expected: Collection[str]) -> tuple[int, int]:
    """How well a separator fits: the names found, then the cells in rows as wide as the header."""
    if not top:
        return 0, 0
    header = top[_header_index(top, expected)]
    return _matches(header, expected), sum(len(header) - 1 for record in top if len(record) == len(header))


def _parse_regular(text: str, separator: str, width: int, name: str) -> pl.DataFrame | None:
    """Polars' reading, or None. It pads short rows and forgives bad quotes, so both are proved absent."""
    is_quoted = '"' in text
    if "\r" in text and text.count("\r") != text.count("\r\n"):
        return None
    if is_quoted:
        cell = f'(?:"(?:[^"]|"")*"|[^"{separator}\n]*)'
        if not pl.Series([text]).str.contains(rf"\A{cell}(?:(?:[{separator}]|\r?\n){cell})*\z").item():
            return None
    try:
        grid = pl.read_csv(
            text.encode(),
            has_header=False,
            separator=separator,
            schema={str(index): pl.String for index in range(width)},
            truncate_ragged_lines=False,
        )
    except pl.exceptions.PolarsError:
        return None
    limits.refuse_above(limits.ROWS, grid.height - 1, "rows", name)
    inside = pl.sum_horizontal(pl.all().str.count_matches(separator, literal=True).sum())
    between = text.count(separator) - (grid.select(inside).item() if is_quoted else 0)
    return grid if between == grid.height * (width - 1) else None


def _records(text: str, separator: str, name: str) -> Iterator[list[str]]:
    row = 0
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, strict=True, skipinitialspace=True
    )
    try:
        for record in reader:
            row += 1
            yield record
    except csv.Error as error:
        raise InputError(
            f"{name}, row {row + 1}: a quotation mark is out of place, or a cell is too long ({error})"
        ) from None


def _from_records(
    records: Iterable[list[str]], expected: Collection[str], name: str, title: str = ""
) -> Sheet:
    filled = ((row, record) for row, record in enumerate(records, 1) if "".join(record).strip(BLANKS))
    top = list(islice(filled, HEADER_SEARCH_ROWS))
    if not top:
        return Sheet(title, [], pl.DataFrame())
    index = _header_index([record for _, record in top], expected)
    header = top[index][1]
    width = len(header)
    limits.refuse_above(limits.COLUMNS, width, "columns", name)
    named = max((place for place, cell in enumerate(header, 1) if cell.strip(BLANKS)), default=0)
    schema = {ROW: pl.Int64, **{str(place): pl.String for place in range(width)}}
    batches: list[pl.DataFrame] = []
    batch = top[index + 1 :]
    while batch or not batches:
        for row, record in batch:
            if len(record) < named or "".join(record[width:]).strip(BLANKS):
                raise InputError(
                    f"{name}, row {row}: {len(record)} cells under a header of {named}; "
                    "look for a missing cell, a note below the table, or a separator in unquoted text"
                )
        cells = [(row, *record[:width], *[""] * (width - len(record))) for row, record in batch]
        batches.append(pl.DataFrame(cells, schema, orient="row"))
        limits.refuse_above(limits.ROWS, sum(map(len, batches)), "rows", name)
        batch = list(islice(filled, 50_000))
    return _sheet(title, header, pl.concat(batches), name)


def tidy(cells: pl.Expr) -> pl.Expr:
    stripped = cells.str.strip_chars(BLANKS).str.replace_all("\r\n", "\n", literal=True).str.normalize("NFC")
    return pl.when(stripped != "").then(stripped)


def _sheet(title: str, header: list[str], rows: pl.DataFrame, name: str, is_bare: bool = False) -> Sheet:
    header = [cell.strip(BLANKS) for cell in header]
    cells = pl.exclude(ROW)
    if not is_bare:
        rows = rows.with_columns(tidy(cells))
        longest = rows.select(pl.max_horizontal(cells.str.len_chars().max())).item() or 0
        limits.refuse_above(limits.CELL_CHARACTERS, longest, "characters in a cell", name)
    if all(rows.null_count().drop(ROW).row(0)):
        rows = rows.filter(pl.any_horizontal(cells.is_not_null()))
    # Files joined end to end repeat their header.
    if (rows["0"] == header[0]).any():
        repeats = [pl.col(str(place)).eq_missing(cell or None) for place, cell in enumerate(header)]
        rows = rows.filter(~pl.all_horizontal(repeats))
    return Sheet(title, header, rows.with_columns(pl.col(ROW).cast(pl.Int64)))
