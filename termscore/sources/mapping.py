"""Applies a source's mapping. Only what it names comes out, so names, addresses and coordinates stop here."""

import re
from dataclasses import dataclass
from pathlib import PurePath

import polars as pl

from termscore.campus.tables import ROW, Table, normalise_header
from termscore.campus.values import (
    distinct,
    is_not_applicable,
    normalise_label,
    to_numbers,
    to_times,
    translate,
)
from termscore.comments.redaction import quote
from termscore.errors import InputError
from termscore.sources.export import Export
from termscore.sources.long import widen
from termscore.sources.settings import REQUIRED_FIELDS, Labels, Origin, Source

# Fields that are taken from a column of the same name, where there is one and the mapping is silent.
SAME_NAME = {
    "responses": r"term|section|teacher|rater|stage|response|submitted_at",
    "counts": r"term|section|teacher|rater|stage|item|n\d+",
    "sections": r"term|section|teacher|course|department|enrolled|role|same_as|series",
}
FALLBACKS: dict[str, dict[str, str | None]] = {
    "responses": {"teacher": None, "rater": "student"},
    "counts": {"teacher": None, "rater": "student"},
    "sections": {"enrolled": None},
}


@dataclass(frozen=True)
class Calendar:
    """The campus's time zone, and its `term`, `starts_on` and `release_on` where a term is found by date."""

    time_zone: str = "UTC"
    terms: pl.DataFrame | None = None


def mapped_names(source: Source) -> set[str]:
    columns = [column for origin in source.fields.values() if origin for column in origin.column]
    if source.long:
        columns += [source.long.question, source.long.answer]
    else:
        columns += [*(item.column for item in source.items.values()), *source.comments]
    unmapped = [field for field in REQUIRED_FIELDS[source.into] if field not in source.fields]
    return set(map(normalise_header, [*columns, *unmapped, *source.where, *source.skip]))


def apply_mapping(export: Export, source: Source, calendar: Calendar) -> Table:
    """The export in the shape of `source.into`. Every problem with its items is reported at once."""
    for column, values in source.where.items():
        export.leave_out(~_is_among(export.column(column), values), f"rows by where: {column}")
    for column, values in source.skip.items():
        export.leave_out(_is_among(export.column(column), values), f"rows by skip: {column}")
    columns = _field_columns(export, source)
    if source.long:
        export = widen(export, source, source.long, columns)

    fields = {
        field: _field(export, field, source.fields.get(field), columns[field]).alias(normalise_header(field))
        for field in columns
    }
    if "submitted_at" in fields:
        times = _local_times(fields["submitted_at"], export, source, calendar)
        fields["submitted_at"] = times.dt.to_string("%Y-%m-%dT%H:%M:%S")
    if (origin := source.fields.get("term")) and origin.by_date:
        fields["term"] = _terms_by_date(fields.get("submitted_at"), export, calendar)

    fallbacks = [
        pl.lit(value, pl.String).alias(field)
        for field, value in FALLBACKS[source.into].items()
        if field not in fields
    ]
    rows = pl.DataFrame([*fields.values(), *_answers(export, source), export.rows[ROW]]).with_columns(
        fallbacks
    )
    if source.into == "sections":
        rows = rows.unique(pl.exclude(ROW), keep="first", maintain_order=True)
    return Table(export.name, rows.select(pl.exclude(ROW), ROW), tuple(export.notices))


def _is_among(cells: pl.Series, values: list[str]) -> pl.Series:
    wanted = set(map(normalise_label, values))
    return cells.is_in([text for text in distinct(cells) if normalise_label(text) in wanted]).fill_null(
        "" in wanted
    )


def _field_columns(export: Export, source: Source) -> dict[str, list[str]]:
    columns = {field: [column] for field, column in export.defaults.items() if source.into == "responses"}
    if source.tool in ("table", "sql", "oneroster"):
        for column, names in export.names.items():
            field = normalise_header(names[0])
            is_answer = source.long and column in export.find_all(source.long.answer)
            if re.fullmatch(SAME_NAME[source.into], field) and field not in source.fields and not is_answer:
                columns[field] = [export.column(field).name]
    for field, origin in source.fields.items():
        if origin:
            columns[field] = [export.column(name).name for name in origin.column]
        else:
            columns.pop(field, None)
    if missing := [field for field in REQUIRED_FIELDS[source.into] if field not in columns]:
        raise InputError(
            f"{export.name}: nothing gives {', '.join(missing)}; map it under fields in campus.yml"
        )
    return columns


def _field(export: Export, field: str, origin: Origin | None, columns: list[str]) -> pl.Series:
    if origin is None:
        return export.rows[columns[0]]
    if columns:
        cells = export.rows.select(pl.concat_str(columns, separator=origin.join)).to_series()
    else:
        value = origin.value
        if origin.file_name:
            match = re.search(origin.file_name, PurePath(export.name).as_posix())
            if not match:
                raise InputError(
                    f"{export.name}: the file's name does not match {origin.file_name}, which gives {field}"
                )
            value = match[1]
        cells = pl.repeat(value, export.rows.height, dtype=pl.String, eager=True)
    if origin.pattern:
        matches = {text: re.search(origin.pattern, text) for text in distinct(cells)}
        parts = translate(cells, {text: match[1] for text, match in matches.items() if match}, pl.String)
        _refuse_lost(export, cells, parts, f"does not match {origin.pattern}, which gives {field}")
        cells = parts
    if origin.rename:
        names = {normalise_label(old): new for old, new in origin.rename.items()}
        cells = translate(
            cells, {text: names.get(normalise_label(text), text) for text in distinct(cells)}, pl.String
        )
    return cells.fill_null(origin.default) if origin.default else cells


def _refuse_lost(export: Export, before: pl.Series, after: pl.Series, why: str) -> None:
    is_lost = before.is_not_null() & after.is_null()
    if is_lost.any():
        values = distinct(before.filter(is_lost))
        more = f" (and {len(values) - 3:,} more)" if len(values) > 3 else ""
        row = export.rows[ROW].filter(is_lost)[0]
        raise InputError(f"{export.name}, row {row}: {', '.join(map(quote, values[:3]))}{more} {why}")


def _local_times(cells: pl.Series, export: Export, source: Source, calendar: Calendar) -> pl.Series:
    zone = source.time_zone or export.time_zone or calendar.time_zone
    try:
        times = to_times(cells, zone, source.day_first)
    except InputError as error:
        raise InputError(f"{export.name}: {error}, or set day_first for this source") from None
    _refuse_lost(export, cells, times, "is not a date; correct it, or set submitted_at to null under fields")
    if zone == calendar.time_zone:
        return times
    placed = times.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null")
    return placed.dt.convert_time_zone(calendar.time_zone).dt.replace_time_zone(None).fill_null(times)


def _terms_by_date(times: pl.Series | None, export: Export, calendar: Calendar) -> pl.Series:
    if times is None or times.has_nulls():
        raise InputError(f"{export.name}: the term is found by_date, but not every response has a date")
    if calendar.terms is None:
        raise InputError(f"{export.name}: the term is found by_date, which needs terms.csv")
    days = times.str.head(10)
    terms = calendar.terms.sort("starts_on").select("term", "starts_on", "release_on").rows()
    found = {}
    for day in distinct(days):
        begun = [(term, release_on) for term, starts_on, release_on in terms if str(starts_on) <= day]
        running = [term for term, release_on in begun if day < str(release_on)]
        if len(running) > 1:
            raise InputError(
                f"{export.name}: {day} falls in both {' and '.join(running)}; map the term another way"
            )
        if not begun:
            raise InputError(f"{export.name}: {day} is before every term in terms.csv")
        found[day] = running[0] if running else begun[-1][0]
    return translate(days, found, pl.String).alias("term")


def _answers(export: Export, source: Source) -> list[pl.Series]:
    answers, problems = [], []
    for name, item in source.items.items():
        if item.optional and not export.find_all(item.column):
            continue
        try:
            cells = export.column(item.column)
            answers.append(_values(export, cells, source.labels_of(item), name).alias(normalise_header(name)))
        except InputError as error:
            problems.append(str(error))
    # In a long table, a question that nobody answered has no rows.
    asked = [name for name in source.comments if not source.long or export.find_all(name)]
    try:
        if columns := [export.column(name).name for name in asked]:
            text = pl.concat_str(columns, separator="\n\n", ignore_nulls=True).replace("", None)
            answers.append(export.rows.select(comment=text).to_series())
    except InputError as error:
        problems.append(str(error))
    if problems:
        raise InputError("\n".join(problems))
    return answers


def _values(export: Export, cells: pl.Series, labels: Labels, item: str) -> pl.Series:
    """Where labels are declared, a bare number is refused too: a tool's codes often run the other way."""
    spellings = pl.Series(distinct(cells), dtype=pl.String)
    known = {normalise_label(label): "" if value is None else str(value) for label, value in labels.items()}
    meanings = {}
    for text, number, is_apart in zip(
        spellings, to_numbers(spellings), is_not_applicable(spellings), strict=True
    ):
        plain = None if number is None else f"{number:.15g}"
        if (meaning := known.get(normalise_label(text), known.get(plain or ""))) is not None:
            meanings[text] = meaning
        elif is_apart:
            meanings[text] = "N/A"
        elif plain and not labels:
            meanings[text] = plain
    values = translate(cells, meanings, pl.String)
    why = f"is not among the labels of {item}" if labels else f"is not a number; give {item} its labels"
    _refuse_lost(export, cells, values, f"{why} in campus.yml")
    return values.replace("", None)
