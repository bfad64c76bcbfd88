"""Audit reports: released under the hash chain, with a copy on disk to open."""

import json
import re
from pathlib import Path

from termscore.audit.content import report_content
from termscore.errors import TermscoreError
from termscore.ledger.releases import append_event, seal, start_draft
from termscore.ledger.runs import Run
from termscore.reports.render import render
from termscore.warehouse.connection import Connection, connect, scalar
from termscore.workspace import private_folder, whole_file

KIND = "report"
FOLDER = "audit"


def file_report(run: Run, summary: list[str], causes: list[str]) -> None:
    db = run.db
    as_json = json.dumps(report_content(run, summary, causes), indent=1, ensure_ascii=False, default=str)
    # The page is made from the JSON, so the two cannot say different things.
    as_html = render("audit.html", **json.loads(as_json))
    with db.transaction():
        if db.execute(
            "update ledger.runs set is_reported = true where run_id = %s and not is_reported", [run.run_id]
        ).rowcount:
            release_id = start_draft(db, run.run_id, "", KIND, None)
            db.execute(
                "insert into release.reports values (%(id)s, 'json', %(json)s), (%(id)s, 'html', %(html)s)",
                {"id": release_id, "json": as_json, "html": as_html},
            )
            seal(db, release_id)
            append_event(db, run.run_id, "publish", "", KIND, release_id)


def write_report(db: Connection, run_id: int | None = None, folder: Path | None = None) -> Path:
    """Writes a run's page and JSON, by default the latest's, and returns the page."""
    run_id = run_id or scalar(db, "select max(run_id) from audit.reports")
    reports = _stored(db, run_id)
    if not reports:
        raise TermscoreError("There is no such run with an audit report.")
    folder = folder or private_folder(FOLDER)
    folder.mkdir(parents=True, exist_ok=True)
    for suffix, content in reports.items():
        # Whole or not at all: half a report would pass for an altered one.
        with whole_file(folder / f"run-{run_id}.{suffix}") as file:
            file.write(content)
    return folder / f"run-{run_id}.html"


def altered_copies(folder: Path | None = None) -> list[str]:
    with connect() as db:
        return [
            f"{path}: this copy of a report differs from the one that was released"
            for path in sorted((folder or private_folder(FOLDER)).iterdir())
            if (named := re.fullmatch(r"run-(\d{1,9})\.(html|json)", path.name))
            and _stored(db, int(named[1])).get(named[2]) != path.read_bytes()
        ]


def _stored(db: Connection, run_id: int | None) -> dict[str, bytes]:
    rows = db.execute("select format, content from audit.reports where run_id = %s", [run_id])
    return {row.format: row.content.encode() for row in rows}
