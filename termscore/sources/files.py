"""Finds a source's files in the campus folder, and reads each through its mapping."""

import glob
from pathlib import Path

from termscore.campus.sheets import read_sheets
from termscore.campus.tables import Table, data_sheets, is_table_file, join_sheets
from termscore.errors import InputError
from termscore.sources.export import Export
from termscore.sources.layouts import LAYOUTS, arrange
from termscore.sources.mapping import Calendar, apply_mapping, mapped_names
from termscore.sources.oneroster import read_roster
from termscore.sources.settings import Source


def source_files(campus: Path, name: str, source: Source) -> list[Path]:
    """A pattern may match nothing yet, as before a term's first export; a plain name must exist."""
    found = set()
    for pattern in source.files:
        pattern = pattern.replace("\\", "/")
        if Path(pattern).is_absolute() or ".." in Path(pattern).parts:
            raise InputError(f"campus.yml: source {name}: {pattern} must lie inside the campus folder")
        if (campus / pattern).is_dir() and source.tool != "oneroster":
            pattern = f"{glob.escape(pattern)}/**/*"
        elif (campus / pattern).exists():
            pattern = glob.escape(pattern)
        elif not glob.has_magic(pattern):
            raise InputError(f"campus.yml: source {name}: there is no {pattern}")
        for path in campus.glob(_any_case(pattern)):
            if is_table_file(path, campus) or (source.tool == "oneroster" and path.is_dir()):
                found.add(path)
    return sorted(found)


def _any_case(pattern: str) -> str:
    """*.csv takes EXPORT.CSV too."""
    path = Path(pattern)
    if not path.suffix[1:].isalpha():
        return pattern
    either = "".join(f"[{letter.lower()}{letter.upper()}]" for letter in path.suffix[1:])
    return f"{path.with_suffix('')}.{either}"


def read_source_file(path: Path, name: str, source: Source, calendar: Calendar) -> Table:
    if source.tool == "oneroster":
        return apply_mapping(read_roster(path, name), source, calendar)
    marks = LAYOUTS[source.tool].marks if source.tool in LAYOUTS else ()
    # Qualtrics' second row holds names too, but its first is the header.
    expected = set(marks) if source.tool == "qualtrics" else {*marks, *mapped_names(source)}
    sheets, notices = data_sheets(read_sheets(path, expected, name), expected, name)
    tables = [
        apply_mapping(arrange(Export.of_sheet(each, name), source.tool), source, calendar) for each in sheets
    ]
    notices += [notice for table in tables for notice in table.notices]
    return join_sheets(sheets, [table.rows for table in tables], name, notices)
