"""When the calendar calls for a run, and what a named term or an approval lets it publish."""

from datetime import UTC, date, datetime, timedelta

import pytest

from termscore.errors import InputError
from termscore.ledger.runs import Run
from termscore.operations import approval
from termscore.operations.calendar import next_occasion
from termscore.steps.execute import execute
from termscore.warehouse.connection import connect
from tests.support.campus import TERMS
from tests.support.school import term
from tests.support.workspace import RECORD_STEPS


def occasion(state, days=0):
    with state.workspace.active(), connect() as db:
        return next_occasion(db, state.campus, datetime.now(UTC) + timedelta(days))


def test_only_a_change_calls_for_a_run(school, after):
    assert occasion(school) is occasion(school, days=400) is None
    changed = after(school, term("2021-spring"))
    assert "input has changed" in occasion(changed).reason
    assert occasion(changed).key == occasion(changed).key != occasion(changed, days=1).key


def test_a_release_date_calls_for_a_run_even_if_it_was_missed(school, after):
    dates = f"now,{date.today() - timedelta(90)},{date.today() - timedelta(4)}"
    state = after(school, {"terms.csv": TERMS + dates, **term("now")})
    state.workspace.call("run", state.campus)
    assert occasion(state, days=8) is None
    assert occasion(state, days=11).reason == occasion(state, days=50).reason == "now is due for release."


def test_a_named_term_is_the_last_published_and_only_an_approval_publishes_it(school, after):
    settings = {"campus.yml": "operations: {approvers: [registrar]}"}
    state = after(school, term("2021-spring") | term("2021-fall") | settings)
    run_id = state.workspace.publish(state.campus, steps=RECORD_STEPS[:-1], named_term="2021-spring")
    with state.workspace.active(), connect() as db:
        with pytest.raises(InputError, match="needs the approval of one of registrar"):
            execute("publish_record", run_id)
        approval.decide(Run(db, run_id), "registrar", datetime.now(UTC), is_approved=False)
        with pytest.raises(InputError, match="registrar rejected it"):
            execute("publish_record", run_id)
        db.execute("update ledger.approvals set is_approved = true")
        execute("publish_record", run_id)
    states = state.workspace.view("terms", "term").state
    assert (states["2021-spring"], states["2021-fall"]) == ("published", "open")
