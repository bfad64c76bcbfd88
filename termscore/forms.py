"""Workbooks for classroom observation and self-review, which load from responses/ as they are."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import polars as pl
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from termscore.campus.names import fold
from termscore.campus.validator import Campus
from termscore.errors import InputError

# A self-review is one person's own; observers share their department's workbook.
ONE_FOR_EACH = {"peer": "department", "expert": "department", "self": "teacher"}
PREFILLED = ("term", "section", "teacher", "rater", "class_name")
HEADER_ROW = 3
LONGEST_LIST = 11


def write_forms(
    campus: Campus, term: str, folder: Path, raters: Collection[str], department: str | None = None
) -> list[Path]:
    terms = {fold(name): name for name in campus.terms}
    if fold(term) not in terms:
        raise InputError(f"no sections are listed for the term {term}")
    if unknown := set(raters).difference(ONE_FOR_EACH):
        raise InputError(f"there is no form for {min(unknown)}; choose from {', '.join(ONE_FOR_EACH)}")
    term = terms[fold(term)]
    items = campus.terms[term].items.rows(named=True)
    classes = (
        campus.terms[term]
        .classes.join(campus.teachers, on="teacher", how="left", maintain_order="left")
        .with_columns(
            term=pl.lit(term), class_name=pl.concat_str("course", "name", separator=", ", ignore_nulls=True)
        )
    )
    if department:
        classes = classes.filter(
            pl.Series([fold(each) == fold(department) for each in classes["department"]])
        )
        if classes.is_empty():
            raise InputError(f"the department {department} has no classes in {term}")

    forms: dict[Path, pl.DataFrame] = {}
    for rater in dict.fromkeys(raters):
        for (owner,), rows in sorted(classes.partition_by(ONE_FOR_EACH[rater], as_dict=True).items()):
            stem = re.sub(r"[^\w-]+", "-", f"{term}-{rater}-{owner}").lower()[:80]
            paths = (folder / f"{stem}{f'-{n}' * (n > 1)}.xlsx" for n in range(1, len(forms) + 2))
            forms[next(path for path in paths if path not in forms)] = rows.with_columns(rater=pl.lit(rater))
    if taken := [path for path in forms if path.exists()]:
        raise InputError(f"nothing was written, as {taken[0]} exists and may be filled in")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, rows in forms.items():
            _workbook(rows, items).save(path)
    except OSError as error:
        raise InputError(f"cannot write to {folder}: {error.strerror}") from None
    return list(forms)


def _workbook(classes: pl.DataFrame, items: list[dict[str, Any]]) -> Workbook:
    workbook = Workbook()
    sheet = workbook.worksheets[0]
    is_self = classes["rater"][0] == "self"
    sheet.title = "Self-review" if is_self else "Observation"

    def write(row: int, column: int, text: str) -> Any:
        cell = sheet.cell(row, column, ILLEGAL_CHARACTERS_RE.sub(" ", text))
        # Text stays text, whether it begins with = or with a zero.
        cell.data_type, cell.number_format = "s", "@"
        return cell

    write(
        1, 1, f"{sheet.title}: fill in a row for each class you rate, and leave the rest empty"
    ).font = Font(bold=True)
    guides = dict.fromkeys(PREFILLED, "")
    guides["response"] = "" if is_self else "Your initials. For a second visit, copy the row and add a 2"
    guides |= {
        item["item"]: f"{item['text'] or item['item']}\n({item['low']} to {item['high']}, or N/A)"
        for item in items
    }
    guides["comment"] = "Anything else. Name no student"
    for column, (name, guide) in enumerate(guides.items(), 1):
        write(HEADER_ROW - 1, column, guide).alignment = Alignment(wrap_text=True, vertical="bottom")
        header = write(HEADER_ROW, column, name)
        header.font, header.fill = Font(bold=True), PatternFill("solid", fgColor="DDE6F0")
        sheet.column_dimensions[get_column_letter(column)].width = 50 if name == "comment" else 20
    for row, values in enumerate(classes.select(PREFILLED).iter_rows(), HEADER_ROW + 1):
        for column, value in enumerate([*values, "self" if is_self else ""], 1):
            write(row, column, value)
        write(row, len(guides), "")
    for column, item in enumerate(items, len(PREFILLED) + 2):
        sheet.add_data_validation(
            _validation(item["low"], item["high"], get_column_letter(column), classes.height)
        )
    sheet.freeze_panes = f"D{HEADER_ROW + 1}"
    return workbook


def _validation(low: int, high: int, letter: str, count_classes: int) -> DataValidation:
    first = f"{letter}{HEADER_ROW + 1}"
    is_short = high - low < LONGEST_LIST
    if is_short:
        formula = f'"{",".join(map(str, range(low, high + 1)))},N/A"'
    else:
        formula = (
            f'IF(ISNUMBER({first}),AND({first}=INT({first}),{first}>={low},{first}<={high}),{first}="N/A")'
        )
    return DataValidation(
        type="list" if is_short else "custom",
        formula1=formula,
        allow_blank=True,
        showErrorMessage=True,
        error=f"Enter a whole number from {low} to {high}, or N/A.",
        # With room for rows copied for a second visit.
        sqref=f"{first}:{letter}{HEADER_ROW + 3 * count_classes}",
    )
