"""Policy in campus.yml, and the properties that every score has under any policy."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from termscore.campus.settings import RATERS, SCORED_DIMENSIONS, Policy
from termscore.scoring.dynamics import HISTORY_COLUMNS
from termscore.scoring.inputs import Edition
from termscore.scoring.record import record_tables
from termscore_ml.methods import grey_relation
from tests.support.campus import counts, small_campus

INDICATORS = {"TE": "Skill > Talk", "SS": "Skill > Plan", "CF": "Care", "CR": "Care", "overall": None}
NO_HISTORY = pl.DataFrame(
    schema={
        **dict.fromkeys(HISTORY_COLUMNS, pl.Float64),
        "teacher": pl.String,
        "count_visible_classes": pl.Int32,
    }
)


def record(answers, **policy):
    """Scores {(class_no, rater, dimension): counts}, each class with a teacher of its own."""
    pools = []
    for (class_no, rater, dimension), options in sorted(answers.items()):
        values = np.repeat([1.0, 2, 3, 4, 5], options)
        pools.append(
            {"class_no": class_no, "rater": rater, "stage": "final", "dimension": dimension, "part": None}
            | {"indicator": INDICATORS[dimension], "count_items": 1, "answers": len(values)}
            | {"points": values.sum(), "deviations": values.var() * len(values)}
            | {f"n{grade}": count for grade, count in enumerate(options, 1)}
        )
    classes = pl.DataFrame({"class_no": sorted({key[0] for key in answers})}).with_columns(
        **dict.fromkeys(["section", "teacher"], pl.col("class_no").cast(pl.String)),
        department=pl.lit("D"), enrolled=30, responses=9, response_rate=0.3, is_hidden=False, is_excluded=False,
        cs=3.0,
    )  # fmt: skip
    items = pl.DataFrame({"dimension": list(INDICATORS), "indicator": list(INDICATORS.values())})
    moments = pl.DataFrame(schema={"rater": pl.String, "within_freedom": pl.Int32, "correlation": pl.Float64})
    pools = pl.DataFrame(pools, schema_overrides={"part": pl.String, "indicator": pl.String})
    return record_tables(
        Edition(items, classes, pools, moments, pl.DataFrame()), Policy(**policy), NO_HISTORY
    )


def unanimous(grade, raters=5):
    return [raters * (option == grade) for option in range(1, 6)]


ONE_CLASS = {
    (1, "student", name): unanimous(grade)
    for name, grade in zip(SCORED_DIMENSIONS, (5, 4, 3, 1), strict=True)
}


@pytest.mark.parametrize(
    ("weights", "tae"),
    [
        ({}, 3.25),
        ({"fixed": {"te": 5, "SS": 3, "CF": 1, "CR": 1, "CS": 0}}, 4.1),
        ({"judges": [{"comparisons": [["TE", "SS", 2], ["TE", "CF", 4], ["CR", "TE", "1/4"]]}]}, 4),
        ({"over": "indicators"}, (4.5 + 2) / 2),
        ({"over": "indicators", "fixed": {"Skill": 3, "Care": 1, "talk": 1, "Skill > Plan": 0}}, 4.25),
    ],
)
def test_declared_weights(weights, tae):
    assert record(ONE_CLASS, weights=weights)["class_scores"]["tae"].item() == pytest.approx(tae)


def test_indicators_are_scored_at_every_level():
    scores = record(ONE_CLASS)["indicator_scores"].filter(level="class").select("indicator", "score")
    assert dict(scores.iter_rows()) == {"Skill": 4.5, "Skill > Talk": 5, "Skill > Plan": 4, "Care": 2}


@pytest.mark.parametrize("method", ["entropy", "grey"])
def test_weights_drawn_from_the_terms_teachers(method):
    table = np.random.default_rng(0).integers(1, 6, (9, 5))
    answers = {
        (row, "student", name): unanimous(table[row, column])
        for row in range(9)
        for column, name in enumerate(INDICATORS)
    }
    scores, overall = table[:, :4], table[:, 4]
    expected = (
        grey_relation.entropy_weights(scores)
        if method == "entropy"
        else grey_relation.relation_weights(scores, overall)
    )
    tables = record(answers, weights={"method": method})
    np.testing.assert_allclose(tables["criteria"].filter(kind="dimension")["weight"], expected, atol=1e-8)
    np.testing.assert_allclose(tables["class_scores"]["tae"], scores @ expected, atol=1e-8)


def test_the_papers_own_composite(oracles):
    case = oracles["tae_paper_means"]
    means = dict(zip(("self", "student", "peer"), case["inputs"]["self_student_peer"], strict=True))
    answers = {
        (1, rater, "TE"): [0, 0, 0, round(500 - 100 * mean), round(100 * mean - 400)]
        for rater, mean in means.items()
    }
    scored = record(answers, weights={"raters": {"student": 1, "peer": 1, "self": 1, "expert": 0}})[
        "class_scores"
    ]
    assert scored["tae"].item() == pytest.approx(case["own_full_precision"]["TAE"], abs=1e-8)
    assert scored.select("grade", "missing_groups").row(0) == (4, None)


def test_overall_stands_in_only_where_no_dimension_has_a_score():
    answers = {(1, "student", "overall"): unanimous(2), (1, "self", "TE"): unanimous(5, 1)}
    assert record(answers)["class_scores"].select("te", "tae").row(0) == (None, 2)


pools = st.dictionaries(
    st.tuples(st.integers(1, 3), st.sampled_from(RATERS), st.sampled_from(list(INDICATORS))),
    st.lists(st.integers(0, 6), min_size=5, max_size=5).filter(any),
    min_size=1,
    max_size=14,
)


@given(pools, st.sampled_from(["equal", "entropy", "grey"]), st.sampled_from(["dimensions", "indicators"]))
def test_any_scores_lie_in_their_intervals_and_add_up(answers, method, over):
    tables = record(answers, weights={"method": method, "over": over})
    scored = (
        tables["class_scores"]
        .drop_nulls("tae")
        .join(tables["breakdowns"].filter(level="class"), on="section")
    )
    assert scored.height == tables["class_scores"]["tae"].count()
    for row in scored.iter_rows(named=True):
        assert 1 <= row["tae_low"] <= row["tae"] <= row["tae_high"] <= 5
        assert sum(row["contributions"]) == pytest.approx(row["tae"], abs=1e-12)
        assert sum(grade * row[f"membership_{grade}"] for grade in range(1, 6)) == pytest.approx(row["tae"])
        assert (
            sum(
                weight for weight, rater in zip(row["weights"], row["raters"], strict=True) if rater == "self"
            )
            <= 0.1 + 1e-8
        )


@given(pools, st.data())
def test_a_better_answer_never_lowers_a_score(answers, data):
    key = data.draw(st.sampled_from(sorted(answers)))
    worst = next(option for option, count in enumerate(answers[key]) if count)
    better = [count - (option == worst) + (option == 4) for option, count in enumerate(answers[key])]
    for table in ("class_scores", "department_scores"):
        before, after = (
            record(given)[table]["tae"].fill_null(0) for given in (answers, {**answers, key: better})
        )
        assert (after >= before - 1e-9).all()


def test_the_policy_is_applied_and_stored_with_the_release(workspace, tmp_path):
    files = {
        "items.csv": "item,dimension,low,high\nclear,TE,1,5\nready,CR,1,5",
        "campus.yml": "min_responses: 2\ngrade_cuts: [4.2, 3, 2, 1.2]\n"
        "weights:\n  judges:\n  - comparisons: [[CR, TE, 1/4]]",
        "counts/a.csv": counts(
            "2020-spring,S1,T1,student,clear,0,0,0,0,2", "2020-spring,S1,T1,student,ready,2,0,0,0,0"
        ),
    }
    workspace.publish(small_campus(tmp_path, files))
    assert workspace.view("class_scores", "section").loc["S1", ["tae", "grade"]].tolist() == [4.2, 5]
    policy = workspace.view("releases").policy.item()
    assert (policy["min_responses"], policy["weights"]["method"]) == (2, "ahp")
