"""The record of the simulated university, against its files and against the truth behind them."""

import numpy as np
import pandas as pd
import pytest

from termscore.warehouse.connection import connect
from termscore.warehouse.dbt import run_dbt
from termscore_ml.methods.reliability import cronbach_alpha, icc
from tests.support.independent import CLASS, assert_published_as_computed, classes_of


def test_it_is_published_as_pandas_computes_it(university):
    assert_published_as_computed(university.workspace, university.campus)


def test_four_groups_track_true_quality_better_than_students_alone(university):
    teachers = university.workspace.view("teacher_scores").merge(university.truth.teachers)
    correlation = teachers[["tae", "student_score", "overall", "quality"]].dropna().corr().quality
    assert correlation.tae > max(correlation.student_score, correlation.overall) + 0.02


def true_scores(university, level, unit):
    """What each published TAE would be with unlimited raters, under the same weights."""
    truth = university.truth.classes.melt([*CLASS, "rater"], var_name="criterion", value_name="true")
    lines = university.workspace.view("score_breakdown").assign(
        criterion=lambda rows: rows.criterion.str.lower()
    )
    key = ["criterion", "rater"]
    cells = lines.query("level == 'class'").merge(truth, on=[*CLASS, *key]).eval("points = true * answers")
    pooled = cells.groupby([*unit, *key])[["points", "answers"]].sum().eval("points / answers").rename("true")
    weighted = lines[lines.level == level].join(pooled, on=[*unit, *key])
    return weighted.eval("part = weight * true").groupby(unit).part.sum()


@pytest.mark.parametrize(("level", "unit"), [("class", CLASS), ("teacher", ["term", "teacher"])])
def test_the_intervals_of_tae_cover_nine_times_in_ten(university, level, unit):
    published = university.workspace.view(f"{level}_scores", *unit).dropna(subset="tae")
    truth = true_scores(university, level, unit).reindex(published.index)
    assert 0.87 <= truth.between(published.tae_low, published.tae_high).mean() <= 0.95


def test_the_intervals_of_overall_cover_nine_times_in_ten(university):
    published = university.workspace.view("class_scores", *CLASS).dropna(subset="overall")
    truth = (
        university.truth.classes.query("rater == 'student'").set_index(CLASS).overall.reindex(published.index)
    )
    assert 0.87 <= truth.between(published.overall_low, published.overall_high).mean() <= 0.94


def test_each_breakdown_adds_up_to_its_score_exactly(university):
    totals = university.workspace.query(
        """
        select sum(contribution::numeric) - tae::numeric as gap, sum(weight) as weight
        from scores.score_breakdown as lines
        join scores.stage_scores as scored using (term, level)
        where stage = 'final' and row(lines.section, lines.teacher, lines.department)::text
            = row(scored.section, scored.teacher, scored.department)::text
        group by term, level, lines.section, lines.teacher, lines.department, tae
        """
    )
    scored = university.workspace.view("stage_scores").query("stage == 'final'").tae.count()
    assert (len(totals), set(totals.gap)) == (scored, {0})
    np.testing.assert_allclose(totals.weight, 1, atol=1e-7)


def test_stages_and_parts_are_scored_apart(university):
    view = university.workspace.view
    results = view("item_results").merge(view("items"), on=["term", "item"]).eval("points = mean * answers")
    for name, column, value, rows in (
        ("stage_scores", "stage", "midterm", results.query("stage == 'midterm'")),
        (
            "part_scores",
            "part",
            "extracurricular",
            results.query("stage == 'final' and part == 'extracurricular'"),
        ),
    ):
        only_students = rows.groupby([*CLASS, "dimension"]).rater.transform(
            lambda raters: set(raters) == {"student"}
        )
        sums = (
            rows[only_students.astype(bool) & (rows.dimension == "CF")]
            .groupby(CLASS)[["points", "answers"]]
            .sum()
        )
        published = view(name).query(f"level == 'class' and {column} == '{value}'").set_index(CLASS)
        assert len(sums) > 20
        np.testing.assert_allclose(published.cf.reindex(sums.index), sums.points / sums.answers, atol=1e-8)


def test_fuzzy_grades_are_the_mode_and_the_median_of_the_membership(university):
    scored = university.workspace.view("class_scores").dropna(subset="tae")
    shares = scored.filter(like="membership_").to_numpy()
    np.testing.assert_allclose(shares.sum(axis=1), 1, atol=1e-7)
    clear = ~(scored.is_fuzzy_grade_tied | scored.is_grey_grade_tied).to_numpy(bool)
    np.testing.assert_array_equal(scored.fuzzy_grade[clear], 1 + shares.argmax(axis=1)[clear])
    np.testing.assert_array_equal(
        scored.grey_grade[clear], 1 + (shares.cumsum(axis=1) < 0.5).sum(axis=1)[clear]
    )


def test_standing_follows_the_scores_and_admits_doubt(university):
    view = university.workspace.view
    teachers = (
        view("teacher_insights")
        .merge(view("teacher_scores"), on=["term", "teacher", "department"])
        .dropna(subset="rank")
    )
    assert teachers.eval("1 <= rank_best <= rank <= rank_worst <= rank_out_of").all()
    assert (teachers.rank_best < teachers.rank_worst).mean() > 0.9
    assert teachers["rank"].corr(teachers.groupby(["term", "department"]).tae.rank(ascending=False)) > 0.95


def test_trends_refuse_short_series_and_advice_names_indicators(university):
    view = university.workspace.view
    teachers = view("teacher_insights")
    assert teachers.trend_status.eq("too_short").equals(teachers.trend_terms < 4)
    assert teachers.trend_next.isna().equals(teachers.trend_terms < 4)
    indicators = set(view("criteria").query("kind == 'indicator'").criterion)
    advised = teachers.dropna(subset=["strengths", "most_to_gain"])
    assert len(advised) > 0.9 * len(teachers)
    assert all(set(row.strengths) | set(row.most_to_gain) <= indicators for row in advised.itertuples())
    assert not any(set(row.strengths) & set(row.most_to_gain) for row in advised.itertuples())
    drivers = view("driver_models").sort_values("release")
    assert drivers.note.iloc[0].startswith("Not fitted")
    assert drivers.tail(4).coefficient.notna().all()


def test_reliability_matches_the_methods_on_the_files(university):
    term = university.workspace.view("terms").query("state == 'published'").term.iloc[-1]
    figures = (
        university.workspace.view("reliability").query("term == @term").set_index(["statistic", "raters"])
    )
    teachers = university.workspace.view("teacher_scores").query("term == @term")
    expected = icc(teachers[["student_score", "peer_score"]].to_numpy(float)).agreement
    assert figures.value["icc", "student, peer"] == pytest.approx(expected)
    assert {"chi_square", "friedman", "fleiss_kappa"} <= set(figures.index.get_level_values(0))

    items = pd.read_csv(university.campus / "items.csv", index_col="item").query("dimension != 'context'")
    forms = pd.read_csv(university.campus / "responses" / f"{term}.csv").query(
        "rater == 'student' and stage == 'final'"
    )
    forms = forms.merge(classes_of(university.campus)[CLASS])
    is_shown = forms.groupby(CLASS)[list(items.index)].transform("count").min(axis=1) >= 5
    answers = (forms.loc[is_shown, items.index] - 1) / (items.high - 1) * np.where(items.reverse, -1, 1)
    assert figures.value["cronbach_alpha", "student"] == pytest.approx(
        cronbach_alpha(answers.to_numpy()).alpha
    )


def test_norms_and_profiles_describe_the_published_rows(university):
    view = university.workspace.view
    classes = view("class_scores")
    norms = view("norms").query("measure == 'tae'")
    by_department = norms.dropna(subset="department").set_index(["term", "department"]).sort_index()
    np.testing.assert_allclose(
        by_department.p25, classes.groupby(["term", "department"]).tae.quantile(0.25), atol=1e-8
    )
    campus = norms[norms.department.isna()].set_index("term").sort_index()
    np.testing.assert_allclose(campus["mean"], classes.groupby("term").tae.mean(), atol=1e-8)
    given = pd.read_csv(university.campus / "teachers.csv", index_col="teacher")
    profiles = view("teacher_profiles")
    assert len(profiles) == len(view("teacher_scores"))
    assert profiles.education.tolist() == given.education[profiles.teacher].tolist()


def test_the_upcoming_term_shows_mid_term_results_only(university):
    view = university.workspace.view
    term = view("terms").query("state == 'upcoming'").term.item()
    assert set(view("item_results").query("term == @term").stage) == {"midterm"}
    assert term not in {*view("class_scores").term, *view("response_rates").term}


def test_dbts_unit_tests_pass(university):
    with university.workspace.active(), connect() as db:
        results = run_dbt(db, 1, "build", "test", "--select", "test_type:unit")
    assert len(results) >= 4
    assert [
        (result["unique_id"], result["message"]) for result in results if result["status"] != "pass"
    ] == []
