"""Writes a term's pages into a folder, with an index."""

import re
from pathlib import Path
from typing import Any

from termscore.errors import TermscoreError
from termscore.ledger.hashing import digest
from termscore.reports.render import render
from termscore.reports.term import TermPages
from termscore.warehouse.connection import connect
from termscore.workspace import private_folder


def write_pages(
    term: str | None = None,
    folder: Path | None = None,
    teacher: str | None = None,
    department: str | None = None,
) -> Path:
    """Returns the page to open: the index, or that of the one teacher or department asked for."""
    with connect() as db:
        pages = TermPages(db, term, teacher, department)
    if not pages.teachers and not pages.departments:
        raise TermscoreError(f"{pages.term.term} has no classes of {teacher or department}.")
    folder = folder or private_folder("reports") / file_name(pages.term.term)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    shared = {
        "term": pages.term,
        "policy": pages.policy,
        "campus_name": pages.campus_name,
        "questions": pages.items,
    }

    def write(name: str, template: str, /, **values: Any) -> Path:
        path = folder / name
        path.parent.mkdir(mode=0o700, exist_ok=True)
        path.write_text(render(template, **shared, **values, page_of=page_of), encoding="utf-8")
        return path.absolute()

    written = [
        write(page_of("teacher", row.teacher), "teacher.html", **pages.about_teacher(row))
        for row in pages.teachers
    ]
    written += [
        write(page_of("department", row.department), "department.html", pages=pages, scored=row)
        for row in pages.departments
    ]
    if not teacher and not department:
        written += [write(f"{name}.html", f"{name}.html", pages=pages) for name in ("campus", "index")]
    return written[-1]


def page_of(kind: str, name: str) -> str:
    return f"{kind}s/{file_name(name)}.html"


def file_name(name: str) -> str:
    """An id may hold anything. One that has to be changed gets a hash, so that no two share a file."""
    safe = re.sub(r"[^A-Za-z0-9_-]+", "-", name).strip("-")[:60]
    return safe if safe == name else f"{safe}.{digest(name)[:10]}".lstrip(".")
