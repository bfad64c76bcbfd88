"""Reproducing, comparing, restating, rolling back, appealing and overriding."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import psycopg
import pytest

from tests.support.school import CLASSES, REVERSED, ratings, term

TERM = "2020-fall"
SCORES = "select term, section, overall, tae, steady, release from scores.class_scores order by 1, 2"
WHOLE_TERM = """
    select
        count(*), sum(responses) filter (where not is_hidden),
        (select sum(responses) from scores.department_scores where term = %s),
        (select sum(answers) from scores.item_results where term = %s)
    from scores.class_scores where term = %s
"""


def report(workspace):
    page = Path(workspace.call("audit").stdout.strip())
    return page.read_text(), json.loads(page.with_suffix(".json").read_text())


def test_a_record_of_four_rater_groups_reproduces(university_copy):
    workspace = university_copy.workspace
    before = workspace.view("releases")
    said = workspace.call("reproduce", workspace.view("terms").term.iloc[-3]).stdout
    assert "reproduces exactly" in said and "breakdowns" in said
    assert workspace.view("releases").equals(before)


def test_a_record_whose_stored_input_was_altered_does_not_reproduce(school, after):
    workspace = after(school, {}).workspace
    workspace.query("update raw.counts set counts[1] = 2 where class_no = 1")
    assert "does not reproduce" in workspace.call("reproduce", TERM, succeeds=False).stderr


def test_the_report_accounts_for_every_answer(university):
    _, said = report(university.workspace)
    assert said["verdict"]["status"] == "succeeded"
    rows = pd.DataFrame(said["reconciliation"])
    assert len(rows) == 12 and (rows.answers_hidden > 0).any()
    assert (rows.answers_delivered == rows.answers_hidden + rows.answers_published).all()
    assert (rows.classes_delivered == rows.classes_published).all()
    assert {"dbt", "feature_te"} <= {check["suite"] for check in said["checks"]}
    assert all(check["meaning"] for check in said["checks"])
    assert all(said[part] for part in ("inputs", "drift", "reliability", "models", "policy", "software"))


@pytest.fixture(scope="module")
def pending(school, after):
    """One late answer arrives for S0, and five for S1. S2's appeal is upheld."""
    state = after(school, ratings(TERM, S0="1,0,1,3,6", S1="5,0,1,3,6"))
    call = state.workspace.call
    call("run", state.campus)
    call("appeal", "lodge", TERM, "s2", "t2", "--by", "T2", "--reason", "Another teacher gave the course")
    state.lodged = state.workspace.view("class_scores", "term", "section").loc[TERM, "S2"]
    call("appeal", "uphold", 1, "--by", "Appeals board", "--reason", "The timetable agrees")
    return state


def test_an_appeal_is_flagged_and_changes_no_score_by_itself(pending):
    assert (pending.lodged.appeal, pending.lodged.overall) == ("lodged", 4.5)
    said = pending.workspace.call("status", "--check", succeeds=False).stdout
    assert "Appeal 1 is upheld" in said and f"{TERM} has pending data" in said


def test_diff_shows_what_a_restatement_would_change_and_changes_nothing(pending, school):
    said = pending.workspace.call("diff", "--all").stdout
    assert "class S1, T1: overall 4.5 -> 3.3333" in said
    assert "class S2, T2: overall 4.5 -> none" in said
    assert "S0" not in said and "left as published" in said
    assert pending.workspace.query(SCORES).equals(school.workspace.query(SCORES))


@pytest.fixture(scope="module")
def restated(pending, after):
    """A reader asks again and again while the term is restated."""
    state = after(pending, {})
    url, state.seen, done = (
        state.workspace.call("dsn", "--role", "bi").stdout.strip(),
        set(),
        threading.Event(),
    )

    def read():
        with psycopg.connect(url, autocommit=True) as db:
            while not done.wait(0.005):
                state.seen.add(db.execute(WHOLE_TERM, [TERM] * 3).fetchone())
            state.seen.add(db.execute(WHOLE_TERM, [TERM] * 3).fetchone())

    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(read)
        try:
            state.workspace.call("run", state.campus, "--restate", TERM, "--reason", "Late answers")
        finally:
            done.set()
        reading.result()
    return state


def test_a_reader_sees_the_old_release_or_the_new_one(restated):
    answers = 10 * len(CLASSES)
    assert restated.seen == {
        (32, answers, answers, 2 * answers),
        (32, answers - 5, answers - 5, 2 * answers - 10),
    }


def test_an_upheld_appeal_excludes_the_class(restated):
    view = restated.workspace.view
    excluded = view("class_scores", "term", "section").loc[TERM, "S2"]
    assert excluded.is_excluded and excluded.appeal == "upheld" and pd.isna(excluded.tae)
    assert view("teacher_scores", "term", "teacher").count_excluded_classes[TERM, "T2"] == 1
    assert "Nothing needs attention" in restated.workspace.call("status", "--check").stdout


def test_an_auditor_cannot_isolate_the_one_late_answer(restated):
    with psycopg.connect(restated.workspace.call("dsn", "--role", "auditor").stdout.strip()) as db:
        rows = db.execute(
            "select distribution from audit.item_results where term = %s and section = 'S0'", [TERM]
        ).fetchall()
    assert rows == [([0, 0, 1, 3, 6],)] * 4


def test_a_rollback_loses_nothing_outlasts_a_run_and_can_be_undone(school, restated, after):
    state = after(restated, {})
    workspace, newer = state.workspace, state.workspace.view("terms", "term").release[TERM]
    assert "overall 4.5 -> 3.3333" in workspace.call("diff", int(newer)).stdout
    workspace.call("rollback", TERM, "--reason", "The export was wrong")
    assert workspace.query(SCORES).equals(school.workspace.query(SCORES))
    workspace.call("run", state.campus)
    assert workspace.query(SCORES).equals(school.workspace.query(SCORES))
    workspace.call("rollback", int(newer), "--reason", "It was right after all")
    assert workspace.query(SCORES).equals(restated.workspace.query(SCORES))
    assert (
        "no earlier record"
        in workspace.call("rollback", "2020-spring", "--reason", "x", succeeds=False).stderr
    )
    workspace.call("verify")


def test_a_blocked_run_leaves_a_report_and_an_override_takes_a_name_and_a_reason(school, after):
    state = after(school, term("2021-spring", REVERSED))
    call, override = state.workspace.call, ("run", state.campus, "--override", "2021-spring")
    call("run", state.campus, succeeds=False)
    page, said = report(state.workspace)
    assert said["verdict"]["status"] == "blocked" and "What to do" in page
    assert "a name and a reason" in call(*override, "--reason", "A strike", succeeds=False).stderr
    call(*override, "--by", "Quality <office>", "--reason", "A strike")
    page, _ = report(state.workspace)
    assert "Quality &lt;office&gt;" in page and "Reason: A strike" in page
    assert state.workspace.view("terms", "term").state["2021-spring"] == "published"
