"""Decides, each time the scheduler asks, whether the academic calendar or new input calls for a run."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from importlib.metadata import version
from pathlib import Path
from zoneinfo import ZoneInfo

from termscore.campus.folder import Folder
from termscore.errors import InputError
from termscore.ledger.hashing import digest
from termscore.ledger.runs import last_run
from termscore.warehouse.connection import Connection, scalar

# A run starts a little after the hour, and must not push the next pull back by a whole one.
SLACK = timedelta(minutes=30)


@dataclass(frozen=True)
class Occasion:
    reason: str
    key: str
    """The same for as long as the occasion is, so that a run which fails is not repeated every hour."""


def next_occasion(db: Connection, campus: Path, now: datetime) -> Occasion | None:
    """It looks at how things stand, not at the clock alone, so a date missed during an outage is caught up."""
    last = last_run(db)
    try:
        folder = Folder.at(campus)
        hashes = folder.hashes()
    except InputError as error:
        return Occasion(
            "The campus folder cannot be read.", f"unreadable_{now.date()}_{digest(str(error))[:12]}"
        )
    load_id = scalar(db, "select max(load_id) from ledger.loads")
    loaded = dict(
        db.execute("select path, sha256 from ledger.files where load_id = %s", [load_id]).fetchall()
    )
    if not last or hashes != loaded:
        return Occasion(
            "The campus's input has changed.", f"input_{now.date()}_{digest(hashes, load_id)[:12]}"
        )

    settings = folder.settings()
    zone = ZoneInfo(settings.time_zone)
    today = now.astimezone(zone).date()
    if last.started_at.astimezone(zone).date() < today:
        due = "select string_agg(term, ', ') from scores.terms where state = 'open' and release_on <= %s"
        if terms := scalar(db, due, [today]):
            return Occasion(f"{terms} is due for release.", f"release_{today}")
        if last.status not in ("succeeded", "blocked"):
            return Occasion("The last run did not succeed.", f"retry_{today}")
        if last.code_version != version("termscore"):
            return Occasion("termscore was upgraded.", f"upgrade_{today}")

    interval = timedelta(hours=settings.operations.pull_every_hours)
    if any(source.api for source in settings.sources.values()) and now - last.started_at > interval - SLACK:
        in_progress = """
            select string_agg(term, ', ') from ledger.loaded_terms
            where load_id = %s and %s between starts_on and release_on
                and term not in (select term from ledger.current_records)
        """
        if terms := scalar(db, in_progress, [load_id, today]):
            slot = int(now.timestamp() // interval.total_seconds())
            return Occasion(f"Feedback for {terms} is being collected.", f"pull_{today}_{slot}")
    return None
