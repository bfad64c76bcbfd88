from datetime import date

import numpy as np
import pandas as pd
import pytest
import yaml

from termscore.demo.simulator import simulate
from termscore.errors import InputError

CLASS = ["term", "section", "teacher"]
TODAY = date(2026, 3, 1)


def read(folder):
    return pd.concat(map(pd.read_csv, sorted(folder.glob("*.csv"))), ignore_index=True)


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*")}


@pytest.fixture(scope="module")
def campus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("campus")
    return folder, simulate(folder, departments=8, today=TODAY, feedback="responses")


@pytest.fixture(scope="module")
def final_answers(campus):
    """Each final answer from 1 to 5, beside what unlimited raters would give its dimension."""
    folder, truth = campus
    items = pd.read_csv(folder / "items.csv").query("dimension != 'context'")
    answers = (
        read(folder / "responses")
        .query("stage == 'final'")
        .melt([*CLASS, "rater"], list(items["item"]), "item")
        .dropna()
        .merge(items.assign(dimension=items["dimension"].str.lower()))
    )
    share = (answers["value"] - answers["low"]) / (answers["high"] - answers["low"])
    answers["score"] = 1 + 4 * share.where(~answers["reverse"], 1 - share)
    return answers.merge(truth.classes.melt([*CLASS, "rater"], var_name="dimension", value_name="expected"))


def test_the_seed_fixes_every_byte(tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        simulate(tmp_path / name, seed=seed, past_terms=2, today=TODAY)
    assert contents(tmp_path / "a") == contents(tmp_path / "b") != contents(tmp_path / "c")
    assert [len(list((tmp_path / "a" / kind).iterdir())) for kind in ("counts", "responses")] == [1, 2]


def test_counts_tally_the_same_answers_as_responses(tmp_path):
    for kind in ("counts", "responses"):
        simulate(tmp_path / kind, past_terms=1, today=TODAY, feedback=kind)
    keys = [*CLASS, "rater", "stage"]
    answers = read(tmp_path / "responses/responses").drop(columns="response").melt(keys, var_name="item")
    tallied = answers.dropna().groupby([*keys, "item", "value"]).size().unstack(fill_value=0)
    counts = read(tmp_path / "counts/counts").set_index([*keys, "item"]).sort_index()
    assert counts.index.equals(tallied.index)
    np.testing.assert_array_equal(counts.fillna(0), tallied)
    assert (counts["n7"].notna() == (counts.index.get_level_values("item") == "recommend")).all()


@pytest.mark.parametrize("today", ["2026-01-01", "2026-05-24", "2026-05-25", "2026-12-26", "2026-12-31"])
@pytest.mark.parametrize("past_terms", [0, 1, 2])
def test_all_but_the_last_term_are_released(tmp_path, today, past_terms):
    simulate(
        tmp_path,
        departments=1,
        teachers_per_department=1,
        past_terms=past_terms,
        today=date.fromisoformat(today),
    )
    assert list(pd.read_csv(tmp_path / "terms.csv")["release_on"] < today) == [True] * past_terms + [False]


def test_the_roster_has_the_awkward_cases(campus):
    folder, _ = campus
    sections, teachers = read(folder / "sections"), pd.read_csv(folder / "teachers.csv")
    classes = sections.query("role == 'instructor' and same_as.isna()")
    assert not sections.duplicated(CLASS).any()
    assert classes.duplicated(["term", "section"]).any()
    assert (sections["role"] == "coordinator").any()
    assert (sections["course"] != sections["series"]).any()
    assert (classes["enrolled"] < 5).any()
    second_codes = sections.dropna(subset="same_as")[["term", "same_as", "teacher"]].set_axis(CLASS, axis=1)
    assert len(second_codes.merge(classes)) == len(second_codes) > 0
    assert set(sections["teacher"]) <= set(teachers["teacher"])
    assert set(classes.query("term == '2020-spring'")["teacher"]) < set(classes["teacher"])
    assert set(teachers["education"]) == {"bachelor", "master", "doctorate"}
    assert yaml.safe_load((folder / "campus.yml").read_text()) is None


def test_feedback_fits_the_roster(campus):
    folder, _ = campus
    classes = read(folder / "sections").query("role == 'instructor' and same_as.isna()")
    forms = read(folder / "responses").groupby([*CLASS, "rater", "stage"]).size().reset_index(name="forms")
    forms = forms.merge(classes, how="left")
    most = forms.groupby("rater")["forms"].max()
    assert (most["peer"], most["expert"], most["self"]) == (3, 3, 1)
    assert forms["enrolled"].notna().all()
    assert forms.query("rater == 'student'").eval("forms <= enrolled").all()
    assert set(forms.query("term == '2026-spring'")["stage"]) == {"midterm"}
    assert classes.query("term == '2026-spring'")["pass_rate"].isna().all()


def test_answers_centre_on_the_stated_truth(final_answers):
    errors = (
        final_answers.eval("error = score - expected").groupby(["rater", "dimension", *CLASS])["error"].mean()
    )
    summary = errors.groupby(["rater", "dimension"]).agg(["mean", "sem"])
    assert len(summary) == 20
    assert (summary["mean"].abs() < 3.5 * summary["sem"]).all()


def test_every_group_sees_quality_imperfectly(campus):
    _, truth = campus
    seen = truth.classes.merge(truth.teachers).groupby("rater")[["te", "quality"]].corr()
    assert seen.xs("te", level=1)["quality"].between(0.1, 0.85).all()


def test_a_students_answers_are_correlated_but_not_fully(campus):
    forms = read(campus[0] / "responses").query("rater == 'student'")
    assert 0.4 < forms["clarity"].corr(forms["marking"]) < 0.85
    assert forms["clarity"].corr(forms["confusing"]) < -0.4


def test_existing_files_are_never_overwritten(tmp_path):
    (tmp_path / "items.csv").write_text("mine")
    with pytest.raises(InputError, match="not an empty folder"):
        simulate(tmp_path)
    assert (tmp_path / "items.csv").read_text() == "mine"


@pytest.mark.parametrize("options", [{"departments": 0}, {"past_terms": -1}, {"feedback": "both"}])
def test_impossible_options_are_refused(tmp_path, options):
    with pytest.raises(InputError):
        simulate(tmp_path, **options)
