"""The load step: the only one that reads the campus folder. It ends with the run's manifest."""

from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from zoneinfo import ZoneInfo

from psycopg.types.json import Jsonb

from termscore.campus.folder import Folder
from termscore.campus.validator import validate
from termscore.ledger.deliveries import store_load
from termscore.ledger.hashing import digest
from termscore.ledger.manifest import write_manifest
from termscore.ledger.ownership import claim_workspace
from termscore.ledger.runs import Run
from termscore.operations.named_term import stop_at_named_term


def load(run: Run) -> None:
    folder = Folder.at(Path(run.field("campus")))
    hashes = folder.hashes()
    folder_hash = digest(hashes, version("termscore"))
    last = run.db.execute("select * from ledger.loads order by load_id desc limit 1").fetchone()
    if last and last.folder_hash == folder_hash:
        load_id, settings = last.load_id, folder.settings()
    else:
        campus = validate(folder)
        claim_workspace(run, campus, hashes)
        load_id, settings = store_load(run, campus, hashes, folder_hash), campus.settings
        run.notify(*campus.notices)
        _refresh_statistics(run)
    today = datetime.now(ZoneInfo(settings.time_zone)).date()
    run.db.execute(
        "update ledger.runs set as_of = %s, settings = %s where run_id = %s",
        [today, Jsonb(settings.model_dump(mode="json")), run.run_id],
    )
    write_manifest(run, load_id, settings, today)
    stop_at_named_term(run)


def _refresh_statistics(run: Run) -> None:
    run.db.execute(
        """
        set local default_statistics_target = 20;
        analyze raw.items, raw.classes (delivery_id, class_no), raw.responses (delivery_id, class_no, rater, stage),
            raw.counts (delivery_id, class_no, item_no, rater, stage);
        select brin_summarize_new_values(pg_class.oid) from pg_class inner join pg_am on relam = pg_am.oid
        where relnamespace = 'raw'::regnamespace and amname = 'brin'
        """
    )
