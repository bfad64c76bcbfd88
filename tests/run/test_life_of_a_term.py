"""One campus, taken through several runs. Each fixture is the campus after one more of them."""

from datetime import date, timedelta
from types import SimpleNamespace

import pandas as pd
import pytest

from termscore.errors import InputError
from tests.support.campus import TERMS, small_campus, write
from tests.support.school import CLASSES, REVERSED, USUAL, ratings, roster, term

OPEN_TERM = f"now,{date.today() - timedelta(days=90)},{date.today() - timedelta(days=3)}"


@pytest.fixture(scope="module")
def first_load(new_workspace, tmp_path_factory):
    files = {
        "terms.csv": TERMS + OPEN_TERM,
        "sections/all.csv": None,
        **term("2020-spring"),
        **term("2020-fall", REVERSED),
        **term("2021-spring", "0,0,2,4,4"),
        **term("2021-fall", USUAL, range(15)),
        **term("now"),
        **roster("2099-fall"),
    }
    campus, workspace = small_campus(tmp_path_factory.mktemp("campus"), files), new_workspace()
    return SimpleNamespace(
        campus=campus, workspace=workspace, run=workspace.call("run", campus, succeeds=False)
    )


def test_good_terms_publish_and_bad_ones_are_named(first_load):
    terms = first_load.workspace.view("terms", "term")
    assert terms.state.to_dict() == {
        **dict.fromkeys(["2020-spring", "2021-spring"], "published"),
        **dict.fromkeys(["2020-fall", "2021-fall"], "blocked"),
        "now": "open",
        "2099-fall": "upcoming",
    }
    assert "2020-fall is blocked" in first_load.run.stderr
    assert "2021-fall is blocked" in first_load.run.stderr
    assert "reversed" in terms.blocked_because["2020-fall"]
    assert "sections have feedback" in terms.blocked_because["2021-fall"]
    assert set(first_load.workspace.view("class_scores").term) == {"2020-spring", "2021-spring"}


def test_each_feature_table_has_a_suite(first_load):
    suites = set(first_load.workspace.view("validation_results").suite)
    assert {f"feature_{name}" for name in ("te", "ss", "cf", "cr", "cs")} | {"dbt"} <= suites


def test_blocked_and_open_terms_feed_no_history(first_load):
    history = first_load.workspace.query("select * from build.feature_te where section = 'S0'").set_index(
        "term"
    )
    assert history.history_level["2021-spring"] == pytest.approx(4.5)
    assert history.loc[
        "2099-fall", ["history_level", "history_evidence", "previous_level"]
    ].tolist() == pytest.approx([4.35, 20, 4.2])
    assert pd.isna(history.history_level["2020-spring"])


def test_an_open_term_shows_response_rates_and_no_results(first_load):
    view = first_load.workspace.view
    assert view("response_rates").query("term == 'now'").response_rate.tolist() == [0.5] * len(CLASSES)
    for name in ("class_scores", "item_results", "stage_scores", "item_norms"):
        assert "now" not in set(view(name).term)


def test_refused_input_changes_nothing(first_load, after):
    state = after(first_load, ratings("2020-fall") | ratings("2021-fall", "0,0,x,0,5"))
    stored = """
        select (select count(*) from ledger.deliveries) as deliveries,
            (select count(*) from ledger.events where kind <> 'report') as events, *
        from scores.releases
    """
    assert (
        "counts/2021-fall.csv, row 2, column n3"
        in state.workspace.call("run", state.campus, succeeds=False).stderr
    )
    assert state.workspace.query(stored).equals(first_load.workspace.query(stored))
    assert state.workspace.view("terms").equals(first_load.workspace.view("terms"))


@pytest.fixture(scope="module")
def corrected(first_load, after):
    """The blocked terms are put right, late answers arrive for a published one, and the threshold rises."""
    late = ratings("2020-spring", S0="1,0,1,3,6", S1="5,0,1,3,6")
    state = after(first_load, ratings("2020-fall") | ratings("2021-fall", S0="0,0,0,0,5") | late)
    write(state.campus, {"campus.yml": "min_responses: 6", "teachers.csv": "teacher,name\nT0,A new surname"})
    state.workspace.query("create view public.analysts_own as select term, tae from scores.class_scores")
    state.run_id = state.workspace.publish(state.campus)
    return state


def test_late_data_is_pending_and_policy_applies_forward(first_load, corrected):
    terms = corrected.workspace.view("terms", "term")
    assert terms.index[terms.is_pending].tolist() == ["2020-spring"]
    before, now = (
        state.workspace.view("class_scores", "term", "section") for state in (first_load, corrected)
    )
    pd.testing.assert_frame_equal(now.loc[before.index], before, check_dtype=False)
    assert now.is_hidden["2021-fall", "S0"]
    assert len(corrected.workspace.query("select * from public.analysts_own")) == 4 * len(CLASSES)


def test_the_earlier_delivery_stays_on_record(corrected):
    kept = corrected.workspace.query(
        "select count_answers from ledger.deliveries where term = '2020-spring' order by 1"
    )
    assert kept.count_answers.tolist() == [640, 652]
    hashes = corrected.workspace.query(
        "select distinct sha256 from ledger.files where path = 'counts/2020-spring.csv'"
    )
    assert len(hashes) == 2


def test_a_run_with_nothing_new_stores_and_publishes_nothing(corrected, after):
    state = after(corrected, {})
    state.workspace.publish(state.campus)
    for table in ("ledger.loads", "ledger.deliveries", "ledger.editions", "ledger.events"):
        assert state.workspace.query(f"select * from {table}").equals(
            corrected.workspace.query(f"select * from {table}")
        )


@pytest.mark.parametrize("classes_at_once", [1000, 4 * len(CLASSES)], ids=["at once", "in batches"])
def test_building_term_by_term_equals_a_full_rebuild(corrected, after, monkeypatch, classes_at_once):
    monkeypatch.setattr("termscore.steps.build.CLASSES_AT_ONCE", classes_at_once)
    state = after(corrected, {})
    state.workspace.query("drop schema build cascade")
    state.workspace.publish(state.campus)
    tables = state.workspace.query(
        "select table_name from information_schema.tables where table_schema = 'build' "
        "and (table_type = 'BASE TABLE' or table_name like 'feature%')"
    ).table_name
    assert len(tables) > 12
    for table in tables:
        rows = f"select line::text from build.{table} as line order by 1"
        assert state.workspace.query(rows).equals(corrected.workspace.query(rows)), table


@pytest.fixture(scope="module")
def restated(corrected, after):
    state = after(corrected, {"campus.yml": None})
    state.run_id = state.workspace.publish(state.campus, "2020-SPRING", "Late answers")
    return state


def test_a_restatement_changes_that_term_alone_and_keeps_the_old_release(corrected, restated):
    before, now = (state.workspace.view("class_scores", "term", "section") for state in (corrected, restated))
    assert now.overall["2020-spring", "S1"] == pytest.approx(50 / 15)
    pd.testing.assert_frame_equal(now.drop("2020-spring"), before.drop("2020-spring"), check_dtype=False)
    releases = (
        restated.workspace.view("releases")
        .query("term == '2020-spring' and kind == 'record'")
        .sort_values("release")
    )
    assert releases.is_current.tolist() == [False, True]
    assert releases.reason.iloc[-1] == "Late answers"
    assert not restated.workspace.view("terms").is_pending.any()
    restated.workspace.call("verify")


def test_a_restatement_does_not_reveal_one_late_answer(restated):
    results = restated.workspace.view("item_results", "term", "section", "item")
    assert results.distribution["2020-spring", "S0", "clear"] == [0, 0, 1, 3, 6]
    assert restated.workspace.view("class_scores", "term", "section").responses["2020-spring", "S0"] == 10
    assert "2 item results in 1 classes are left as published" in restated.workspace.notices(restated.run_id)


def test_a_blocked_restatement_leaves_the_published_scores(restated, after):
    state = after(restated, ratings("2021-spring", REVERSED) | {"counts/2020-fall.csv": None})
    state.workspace.publish(state.campus, "2021-spring", "A new export")
    terms = state.workspace.view("terms", "term")
    assert terms.index[terms.is_pending].tolist() == ["2020-fall", "2021-spring"]
    assert terms.state["2021-spring"] == "published"
    assert "reversed" in terms.blocked_because["2021-spring"]
    assert state.workspace.view("class_scores", "term", "section").equals(
        restated.workspace.view("class_scores", "term", "section")
    )


def test_only_a_published_term_can_be_restated(first_load, after):
    state = after(first_load, {})
    with pytest.raises(InputError, match="now cannot be restated"):
        state.workspace.publish(state.campus, "now", "Too early")


def test_another_campus_is_not_mixed_in(first_load, after, tmp_path):
    other = {
        "items.csv": "item,dimension,low,high\nfair,TE,1,5",
        "sections/all.csv": "term,section,teacher,course,department\n2020-fall,X,Y,C,D",
    }
    with pytest.raises(InputError, match="holds another campus"):
        after(first_load, {}).workspace.publish(small_campus(tmp_path, other))
