"""Changing a hidden answer changes nothing that is published."""

import shutil

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termscore.warehouse.connection import connect
from tests.support.independent import CLASS

# These say which files a run read, and when.
ABOUT_THE_RUN = r"(^|_)(hash|sha256|at|id|seconds|version|release|report)$"
ABOUT_RUNS = {"releases", "model_runs"}


def redraw_hidden_answers(campus, random):
    items = pd.read_csv(campus / "items.csv", index_col="item")
    changed = 0
    for path in (campus / "counts").iterdir():
        rows = pd.read_csv(path).convert_dtypes()
        options = list(rows.filter(regex=r"^n\d+$"))
        totals = rows[options].sum(axis=1)
        for index in rows.index[(rows.rater == "student") & (totals < 5)]:
            size = items.high[rows.item[index]]
            rows.loc[index, options[:size]] = random.multinomial(totals[index], np.full(size, 1 / size))
            changed += 1
        rows.to_csv(path, index=False)
    for path in (campus / "responses").iterdir():
        rows = pd.read_csv(path).convert_dtypes()
        for item in items.index.intersection(rows.columns):
            answers = rows.groupby([*CLASS, "rater", "stage"])[item].transform("count")
            is_hidden = (rows.rater == "student") & (answers < 5) & rows[item].notna()
            rows.loc[is_hidden, item] = random.integers(1, items.high[item] + 1, is_hidden.sum())
            changed += is_hidden.sum()
        rows.to_csv(path, index=False)
    return changed


def contents(workspace, view):
    rows = workspace.view(view)
    rows = rows.drop(columns=rows.filter(regex=ABOUT_THE_RUN).columns)
    return sorted(map(repr, rows.itertuples(index=False)))


def test_no_view_changes_when_every_hidden_answer_does(university, workspace, tmp_path):
    campus = shutil.copytree(university.campus, tmp_path / "campus")
    assert redraw_hidden_answers(campus, np.random.default_rng(0)) > 1000
    workspace.call("run", campus)
    views = set(workspace.query("select viewname from pg_views where schemaname = 'scores'").viewname)
    assert {"class_scores", "forecasts", "reliability", "teacher_insights"} < views
    for view in sorted(views - ABOUT_RUNS):
        assert contents(workspace, view) == contents(university.workspace, view), view


@pytest.fixture(scope="module")
def visible_counts(university, new_workspace):
    """What dbt's hiding model shows of one class's item, given its counts."""
    with new_workspace(university.workspace).active(), connect() as db:
        db.execute("update ledger.run_terms set needs_build = term_index = 0")
        place = db.execute(
            """
            select counts.ctid::text as address, class_no, item_no
            from raw.counts join ledger.manifest using (delivery_id)
            where needs_build and rater = 'student' and stage = 'final' and cardinality(counts) = 5 limit 1
            """
        ).fetchone()

        def shown(counts):
            with db.transaction(force_rollback=True):
                db.execute("update raw.counts set counts = %s where ctid = %s::tid", [counts, place.address])
                return db.execute(
                    "select * from build.int_visible_counts "
                    "where class_no = %s and item_no = %s and rater = 'student' and stage = 'final'",
                    [place.class_no, place.item_no],
                ).fetchall()

        yield shown


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=8))
def test_two_sets_of_answers_can_be_told_apart_only_from_five_up(visible_counts, pairs):
    first, second = (np.bincount(answers, minlength=5).tolist() for answers in zip(*pairs, strict=True))
    assert (visible_counts(first) == visible_counts(second)) == (len(pairs) < 5 or first == second)
