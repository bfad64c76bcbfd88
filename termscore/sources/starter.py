"""Writes a campus folder around one export: its mapping, items, terms and sections, ready to be corrected."""

import shutil
from datetime import date, timedelta
from pathlib import Path

import polars as pl
import yaml

from termscore.campus.sheets import read_sheets
from termscore.errors import InputError
from termscore.sources.draft import draft_mapping
from termscore.sources.export import Export
from termscore.sources.files import read_source_file
from termscore.sources.layouts import LAYOUTS, arrange, recognise
from termscore.sources.mapping import Calendar
from termscore.sources.settings import Source

DRAFTED = ("campus.yml", "items.csv", "terms.csv", "sections/draft.csv")


def start_from_export(file: Path, campus: Path) -> list[str]:
    """Returns what the user must confirm. Where a file exists, its draft is written as draft-NAME."""
    sheets = read_sheets(file, {mark for layout in LAYOUTS.values() for mark in layout.marks}, file.name)
    if not sheets:
        raise InputError(f"{file.name}: the file is empty")
    sheet = max(sheets, key=lambda each: each.rows.height)
    tool = recognise(sheet.header)
    draft = draft_mapping(arrange(Export.of_sheet(sheet, file.name), tool), tool)
    if "items" not in draft.source and "comments" not in draft.source:
        raise InputError(
            f"{file.name}: no column looks like a rating or a comment; write the mapping by hand"
        )
    is_inside = file.resolve().is_relative_to(campus.resolve())
    place = file.resolve().relative_to(campus.resolve()) if is_inside else Path("exports", file.name)
    source = {"tool": tool, "files": place.as_posix()} | draft.source
    try:
        rows = read_source_file(file, file.name, Source(**source), Calendar()).rows
    except InputError as error:
        if "day_first" not in str(error):
            raise
        source["fields"]["submitted_at"] = None
        draft.to_confirm.append(
            "the dates could be day/month or month/day: set day_first, then remove submitted_at"
        )
        rows = read_source_file(file, file.name, Source(**source), Calendar()).rows

    to_confirm = [*draft.to_confirm, "terms.csv and sections/draft.csv hold placeholders: put in your own"]
    heading = "".join(f"# Confirm: {' '.join(line.split())}\n" for line in to_confirm)
    settings = yaml.safe_dump(
        {"sources": {"evaluations": source}}, sort_keys=False, allow_unicode=True, width=200
    )
    items = pl.DataFrame(draft.items, schema=["item", "dimension", "low", "high", "text"])
    # A question that begins with = stays text when items.csv is opened in a spreadsheet.
    items = items.with_columns(pl.col("text").cast(pl.String).str.replace(r"^([=+@-])", " $1"))
    contents = (heading + settings, items.write_csv(), _terms(rows).write_csv(), _sections(rows).write_csv())

    targets = [_free_place(campus, name) for name in DRAFTED]
    if not is_inside and (campus / place).exists():
        raise InputError(f"{campus / place} exists already")
    for target, content in zip(targets, contents, strict=True):
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(content, encoding="utf-8")
    if not is_inside:
        (campus / place).parent.mkdir(exist_ok=True)
        shutil.copy(file, campus / place)
    return to_confirm + [
        f"{each.name}: merge it into your own file" for each in targets if each.name.startswith("draft-")
    ]


def _free_place(campus: Path, name: str) -> Path:
    folder, stem = (campus / name).parent, Path(name).stem
    is_taken = any(folder.glob(f"{stem}.*" if folder == campus else "*"))
    target = campus / f"draft-{name.replace('/draft', '')}" if is_taken else campus / name
    if target.exists():
        raise InputError(f"{target} exists already; merge or remove it first")
    return target


def _terms(rows: pl.DataFrame) -> pl.DataFrame:
    day = (
        pl.col("submitted_at").str.head(10).str.to_date() if "submitted_at" in rows else pl.lit(None, pl.Date)
    )
    spans = (
        rows.with_columns(day=day)
        .drop_nulls("term")
        .group_by("term")
        .agg(first=pl.min("day"), last=pl.max("day"))
        .sort("first", "term")
    )
    terms = []
    for place, (term, first, last) in enumerate(spans.rows()):
        last = last or date.today() - timedelta(days=120 * (spans.height - place))
        terms.append((term, min(first or last, last - timedelta(days=100)), last))
    return pl.DataFrame(terms, schema=["term", "starts_on", "ends_on"], orient="row")


def _sections(rows: pl.DataFrame) -> pl.DataFrame:
    classes = rows.select("term", "section", "teacher").drop_nulls(["term", "section"]).unique()
    named = classes.filter(
        pl.col("teacher").is_not_null() | (pl.col("teacher").count().over("term", "section") == 0)
    )
    return named.with_columns(
        pl.col("teacher").fill_null(pl.format("teacher of {}", "section")),
        course="section",
        department=pl.lit("department-1"),
        enrolled=pl.lit(None, pl.String),
    ).sort("term", "section", "teacher")
