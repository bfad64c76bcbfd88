"""`termscore verify` names whatever was altered, even by someone who can switch the triggers off."""

import psycopg
import pytest

UNGUARDED = "set session_replication_role = replica; "
FIRST_ROW = "ctid = (select min(ctid) from {0})"
TAMPERING = {
    "a score": (
        "update release.class_scores set tae = tae + 1e-9 where release_id = 3 and tae < 4.5",
        "release 3 (record, ",
    ),
    "a removed row": (
        f"delete from release.item_results where {FIRST_ROW.format('release.item_results')}",
        "rows of item_results were altered",
    ),
    "an added row": (
        "insert into release.steady values (1, 'S', 'T', 5, 5, 5, 'forecast')",
        "0 rows released, 1 found",
    ),
    "a model file": (
        "update ledger.models set weights = weights || 'x' where model = 'gru' and task = 'forecast'",
        "(gru, forecast): its file was altered",
    ),
    "a model file and its hash": (
        "update ledger.models set weights = 'x', sha256 = encode(sha256('x'), 'hex') where model = 'gru'",
        "the gru model that made it was replaced",
    ),
    "a report": (
        "update release.reports set content = replace(content, 'succeeded', 'failed')",
        "rows of reports were altered",
    ),
    "a policy": (
        "update ledger.editions set policy = jsonb_set(policy, '{min_responses}', '1')",
        "policy or list of hashes was altered",
    ),
    "an event": ("update ledger.events set actor = 'nobody' where event_id = 2", "event 2 (publish"),
}


@pytest.mark.parametrize("change, named", TAMPERING.values(), ids=TAMPERING)
def test_it_is_named(university_copy, change, named):
    university_copy.workspace.query(UNGUARDED + change)
    assert named in university_copy.workspace.call("verify", succeeds=False).stderr


def test_an_altered_copy_of_a_report_is_named(university_copy, tmp_path):
    call = university_copy.workspace.call
    call("audit", "--output", tmp_path)
    call("verify", "--reports", tmp_path)
    page = tmp_path / "run-1.html"
    page.write_text(page.read_text().replace("succeeded", "failed"))
    assert "run-1.html: this copy" in call("verify", "--reports", tmp_path, succeeds=False).stderr


def test_a_head_kept_elsewhere_shows_that_the_chain_was_cut_short(university_copy):
    workspace = university_copy.workspace
    head = workspace.call("verify").stdout.split()[-1]
    workspace.call("verify", "--head", head)
    workspace.query(f"{UNGUARDED} delete from ledger.events where hash = '{head}'")
    assert "cut short" in workspace.call("verify", "--head", head, succeeds=False).stderr


@pytest.mark.parametrize(
    "change",
    [
        "update release.class_scores set tae = 5",
        "delete from release.class_scores",
        "truncate release.item_results",
        "delete from ledger.events",
        "update ledger.releases set term = 'other'",
    ],
)
def test_not_even_the_owner_changes_a_release_by_accident(university_copy, change):
    with pytest.raises(psycopg.errors.RaiseException, match="append-only"):
        university_copy.workspace.query(change)
