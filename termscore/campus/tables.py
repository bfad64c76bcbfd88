"""Tables with named columns, read from files as people save them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from termscore.campus.sheets import ROW, Sheet, normalise_header, read_sheets, read_text
from termscore.errors import InputError

__all__ = ["ROW", "Table", "normalise_header", "read_table", "read_text", "table_files"]

SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "icon\r"}
# Anything else goes to the reader, which refuses what it cannot read, so no data is passed over in silence.
NEVER_TABLES = {".md", ".pdf", ".doc", ".docx", ".png", ".jpg", ".jpeg", ".tmp", ".bak", ".lnk"}


@dataclass(frozen=True)
class Table:
    """`rows` holds stripped text, null where a cell is empty, and ROW: the row's number in its file."""

    name: str
    rows: pl.DataFrame
    notices: tuple[str, ...] = ()


def table_files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*") if is_table_file(path, folder))


def is_table_file(path: Path, folder: Path) -> bool:
    return (
        path.is_file()
        and path.suffix.lower() not in NEVER_TABLES
        and not path.name.lower().startswith("readme")
        and not any(_is_clutter(part) for part in path.relative_to(folder).parts)
    )


def _is_clutter(name: str) -> bool:
    return (
        name.startswith((".", "~"))
        or name.endswith(("~", ":Zone.Identifier"))
        or name.lower() in SYSTEM_NAMES
    )


def read_table(path: Path, required: Collection[str], name: str | None = None) -> Table:
    name = name or path.name
    sheets, notices = data_sheets(read_sheets(path, required, name), required, name)
    return join_sheets(sheets, [named_columns(sheet, required, name) for sheet in sheets], name, notices)


def data_sheets(
    sheets: Sequence[Sheet], expected: Collection[str], name: str
) -> tuple[list[Sheet], list[str]]:
    """The sheets that hold the table, or look as if they might, and a notice for each of the others."""
    if not sheets:
        raise InputError(f"{name}: the file is empty")
    found = [
        len({normalise_header(cell) for cell in sheet.header}.intersection(expected)) for sheet in sheets
    ]
    width = len(sheets[found.index(max(found))].header)
    kept, notices = [], []
    for sheet, count in zip(sheets, found, strict=True):
        if 2 * count >= max(found) or len(sheet.header) == width > 1:
            kept.append(sheet)
        else:
            notices.append(f"{name}: sheet {sheet.title!r} is not read, as it lacks the table's header")
    return kept, notices


def join_sheets(
    sheets: Sequence[Sheet], frames: Sequence[pl.DataFrame], name: str, notices: list[str]
) -> Table:
    if len(frames) == 1:
        return Table(name, frames[0], tuple(notices))
    numbered, rows_before = [], 0
    for sheet, frame in zip(sheets, frames, strict=True):
        numbered.append(frame.with_columns(pl.col(ROW) + rows_before))
        rows_before += sheet.rows[ROW][-1] if sheet.rows.height else 1
    titles = ", ".join(repr(sheet.title) for sheet in sheets)
    notices = [*notices, f"{name}: sheets {titles} are read as one table, its rows numbered straight through"]
    return Table(name, pl.concat(numbered, how="diagonal"), tuple(notices))


def named_columns(sheet: Sheet, required: Collection[str], name: str) -> pl.DataFrame:
    where = f"{name}, sheet {sheet.title!r}" if sheet.title else name
    names = {
        str(place): normalise_header(cell) or f"column_{place + 1}"
        for place, cell in enumerate(sheet.header)
        if cell or sheet.rows[str(place)].count()
    }
    # The names that were found are not shown: in a file with no header they would be a student's answers.
    if missing := [column for column in required if column not in names.values()]:
        raise InputError(f"{where}: missing column{'s' * (len(missing) > 1)} {', '.join(missing)}")
    if repeated := [column for column, count in Counter([ROW, *names.values()]).items() if count > 1]:
        raise InputError(f"{where}: duplicate column {', '.join(repeated)}")
    return sheet.rows.select(*(pl.col(place).alias(column) for place, column in names.items()), ROW)
