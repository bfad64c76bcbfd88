"""Comments from the file to the reviewer's view and the published counts."""

from types import SimpleNamespace

import pytest

from termscore.comments import step
from termscore.comments.analysis import is_installed
from termscore.ledger.runs import Request, Run, begin_run
from termscore.steps.execute import execute
from termscore.warehouse.connection import connect
from tests.support.campus import small_campus, write

HEADER = "term,section,teacher,rater,clear,overall,comment"
ROWS = [
    "2020-spring,S1,T1,student,5,5,I loved the lectures by Stone.",
    "2020-spring,S1,T1,student,5,5,The lectures were wonderfully clear.",
    "2020-spring,S1,T1,student,4,4,Excellent lecturer. Priya Raman (s1234567)",
    "2020-spring,S1,T1,student,2,2,The exams were terribly unfair.",
    "2020-spring,S1,T1,student,3,3,There is one midterm and a final exam.",
    "2020-spring,S2,T2,student,1,1,Only three of us came.",
    "2020-spring,S2,T2,peer,4,4,A well planned session.",
    "2099-fall,S1,T1,peer,4,4,Too early to show.",
]


def files(*more):
    return {
        "responses/all.csv": "\n".join([HEADER, *ROWS, *more]),
        "sections/later.csv": "term,section,teacher,course,department\n2099-fall,S1,T1,C1,D1",
        "teachers.csv": "teacher,name\nT1,Ada Stone",
    }


def read_comments(workspace, run_id, has_extra=False):
    with workspace.active(), connect() as db, pytest.MonkeyPatch.context() as patch:
        patch.setattr(step, "is_installed", lambda: has_extra)
        step.comments(Run(db, run_id))
    return sorted(workspace.query("select comment from review.comments").comment)


@pytest.fixture(scope="module")
def first_run(new_workspace, tmp_path_factory):
    workspace = new_workspace()
    run_id = workspace.publish(small_campus(tmp_path_factory.mktemp("campus"), files()))
    return SimpleNamespace(workspace=workspace, run_id=run_id, shown=read_comments(workspace, run_id))


@pytest.fixture
def workspace(first_run, new_workspace):
    return new_workspace(first_run.workspace)


def test_a_reviewer_sees_redacted_comments_of_published_classes_that_are_not_hidden(first_run):
    assert first_run.shown == [
        "A well planned session.",
        "Excellent lecturer. [name] ([number])",
        "I loved the lectures by [name].",
        "The exams were terribly unfair.",
        "The lectures were wonderfully clear.",
        "There is one midterm and a final exam.",
    ]


def test_without_the_extra_the_run_says_what_was_skipped(first_run):
    assert "comments in 2020-spring were skipped" in first_run.workspace.notices(first_run.run_id)
    assert first_run.workspace.view("comment_results").empty


@pytest.mark.skipif(not is_installed(), reason="needs the comments extra")
def test_counts_are_published_above_the_threshold_and_outlive_a_purge(first_run, workspace):
    read_comments(workspace, first_run.run_id, has_extra=True)
    feedback = workspace.view("classroom_feedback", "section")
    assert feedback.loc["S1", ["comments", "positive", "neutral", "negative"]].to_list() == [5, 3, 1, 1]
    assert feedback.loc["S1", "sentiment"] == pytest.approx(3.8)
    assert feedback.loc["S2", ["comments", "sentiment"]].isna().all()
    themes = workspace.view("comment_results").query("rater == 'student'").dropna(subset="theme")
    assert dict(zip(themes.theme, themes.comments, strict=True)) == {"teaching": 3, "assessment": 2}

    workspace.call("purge-comments", "2020-spring")
    workspace.call("verify")
    assert workspace.view("classroom_feedback", "section").equals(feedback)


def restate(workspace, campus):
    """Only comments change, so there is nothing to build."""
    with workspace.active(), connect() as db:
        run_id = begin_run(db, campus, Request(restated_term="2020-spring", reason="Late comments")).run_id
        execute("load", run_id)
    return read_comments(workspace, run_id)


def test_a_few_late_comments_never_show_and_enough_of_them_wait_for_a_restatement(
    first_run, workspace, tmp_path
):
    late = [f"2020-spring,S1,T1,student,,,Late remark {n}" for n in range(5)]
    campus = small_campus(tmp_path, files(*late[:4]))
    assert restate(workspace, campus) == first_run.shown
    write(campus, files(*late))
    assert read_comments(workspace, workspace.publish(campus, steps=["load"])) == first_run.shown
    assert len(restate(workspace, campus)) == len(first_run.shown) + 5


def test_a_purged_term_is_not_loaded_again(workspace, tmp_path):
    workspace.call("purge-comments", "2020-Spring")
    assert restate(workspace, small_campus(tmp_path, files("2020-spring,S1,T1,peer,,,More"))) == []
    assert workspace.query("select distinct term from comments.loaded").term.to_list() == ["2099-fall"]


def test_comments_need_not_be_stored(new_workspace, tmp_path):
    workspace = new_workspace()
    campus = small_campus(tmp_path, files() | {"campus.yml": "comments: {store: false}"})
    workspace.publish(campus, steps=["load"])
    assert workspace.query("select * from comments.loaded").empty
