"""A OneRoster 1.1 or 1.2 CSV bundle, as one row for each teacher of each class. Students are only counted."""

import zipfile
from pathlib import Path, PurePath

import polars as pl

from termscore.campus import limits
from termscore.campus.sheets import ROW, decode, parse_text, readable, unpack
from termscore.campus.tables import named_columns, read_table
from termscore.errors import InputError
from termscore.sources.export import Export

# Each file's required columns, then its optional ones. users.csv is never opened.
FILES = {
    "manifest": (["propertyname", "value"], []),
    "academicsessions": (["sourcedid", "title"], []),
    "orgs": (["sourcedid", "name"], []),
    "courses": (["sourcedid", "title"], ["coursecode", "orgsourcedid"]),
    "classes": (["sourcedid", "coursesourcedid", "termsourcedids"], ["classcode", "schoolsourcedid"]),
    "enrollments": (["classsourcedid", "usersourcedid", "role"], []),
}


def read_roster(path: Path, name: str) -> Export:
    tables = _read_bundle(path, name)
    if missing := [f"{stem}.csv" for stem in FILES if stem not in tables and stem != "manifest"]:
        raise InputError(f"{name}: the OneRoster bundle lacks {', '.join(missing)}")
    if "manifest" in tables and (tables["manifest"]["value"] == "delta").any():
        raise InputError(f"{name}: this bundle holds changes only (delta); export it in bulk")

    people = tables["enrollments"].select(
        section="classsourcedid", teacher="usersourcedid", role=pl.col("role").str.to_lowercase()
    )
    sizes = people.filter(role="student").group_by("section").agg(enrolled=pl.col("teacher").n_unique())
    teachers = people.filter(role="teacher").drop("role").unique(maintain_order=True)
    courses = tables["courses"].select(
        "orgsourcedid", coursesourcedid="sourcedid", course=pl.coalesce("coursecode", "title")
    )
    rows = (
        tables["classes"]
        .rename({"sourcedid": "section", "classcode": "class_code"})
        # A class that spans terms is evaluated in its last.
        .with_columns(term_id=pl.col("termsourcedids").str.split(",").list.last().str.strip_chars())
        .join(tables["academicsessions"].select(term_id="sourcedid", term="title"), "term_id", "left")
        .join(courses, "coursesourcedid", "left")
        .with_columns(org=pl.coalesce("orgsourcedid", "schoolsourcedid"))
        .join(tables["orgs"].select(org="sourcedid", department="name"), "org", "left")
        .join(sizes, "section", "left")
        .join(teachers, "section", "left")
        .sort(ROW, "teacher")
    )
    columns = ["term", "section", "teacher", "course", "department", "enrolled", "term_id", "class_code"]
    export = Export(
        name, rows.select(pl.col(columns).cast(pl.String), ROW), {each: [each] for each in columns}
    )
    export.leave_out(pl.col("teacher").is_null(), "classes that have no teacher")
    return export


def _read_bundle(path: Path, name: str) -> dict[str, pl.DataFrame]:
    tables = {}
    if path.is_dir():
        for file in path.iterdir():
            if stem := _stem(file):
                tables[stem] = read_table(file, FILES[stem][0], f"{name}/{file.name}").rows
    else:
        with readable(name), zipfile.ZipFile(path) as archive:
            for part in archive.infolist():
                if stem := _stem(PurePath(part.filename)):
                    where, required = f"{name}/{part.filename}", FILES[stem][0]
                    limits.refuse_above(limits.UNPACKED_BYTES, part.file_size, "bytes when unpacked", where)
                    sheet = parse_text(decode(unpack(archive.open(part), where), where), required, where)
                    tables[stem] = named_columns(sheet, required, where)
    return {stem: _current(rows, *FILES[stem]) for stem, rows in tables.items()}


def _stem(file: PurePath) -> str | None:
    return file.stem.lower() if file.suffix.lower() == ".csv" and file.stem.lower() in FILES else None


def _current(rows: pl.DataFrame, required: list[str], optional: list[str]) -> pl.DataFrame:
    rows = rows.with_columns(
        pl.lit(None, pl.String).alias(each) for each in [*optional, "status"] if each not in rows
    )
    return rows.filter(pl.col("status").str.to_lowercase().ne_missing("tobedeleted")).select(
        *required, *optional, ROW
    )
