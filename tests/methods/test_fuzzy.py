import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from termscore_ml.methods import fuzzy

five_counts = st.lists(st.integers(0, 6), min_size=5, max_size=5).filter(any)


def test_max_min_oracle(oracles):
    case = oracles["fce_max_min_clothing"]
    found = fuzzy.compose(case["inputs"]["R"], case["inputs"]["weights"], operator="max_min")
    expected = np.array(case["expected"]["B"])
    assert_allclose(found.membership, expected / expected.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("name", ["fce_weighted", "fce_triangular_crops"])
def test_weighted_oracles(oracles, name):
    inputs, expected = oracles[name]["inputs"], oracles[name]["expected"]
    rows = inputs.get("R") or fuzzy.value_memberships(inputs["X"], inputs["grade_centres"])
    membership = fuzzy.compose(rows, inputs["weights"]).membership
    assert_allclose(membership, expected["B"])
    assert_allclose(fuzzy.grades(membership, inputs["grade_scores"]).score, expected["score"])


def test_grey_grade_oracle(oracles):
    case = oracles["fce_grey_grade"]
    found = fuzzy.grades(case["inputs"]["B_best_first"][::-1])
    assert_allclose(found.degrees[::-1], case["expected"]["cumulative_degrees"])
    assert found.classical == 5 - case["expected"]["max_membership_index"]
    assert found.grey == 5 - case["expected"]["cumulative_index"]


@given(five_counts)
def test_the_grey_grade_is_the_median_and_ties_go_up(counts):
    answers = np.repeat(np.arange(1, 6), counts)
    found = fuzzy.grades(fuzzy.count_memberships(counts))
    assert found.grey == answers[len(answers) // 2]
    assert found.is_grey_tied == (answers[len(answers) // 2] != answers[(len(answers) - 1) // 2])
    assert found.classical == 5 - counts[::-1].index(max(counts))
    assert found.is_classical_tied == (counts.count(max(counts)) > 1)


@given(five_counts, st.integers(0, 3))
def test_a_better_answer_raises_closeness_to_the_top_grade(counts, grade):
    before, after = fuzzy.grades(counts + np.eye(5)[grade : grade + 2]).degrees[:, -1]
    assert after > before


@given(st.lists(st.integers(0, 9), min_size=2, max_size=11).filter(any))
def test_any_scale_keeps_its_mean(counts):
    mean = np.average(np.linspace(1, 5, len(counts)), weights=counts)
    assert fuzzy.grades(fuzzy.count_memberships(counts)).score == pytest.approx(mean)


@pytest.mark.parametrize("operator", ["weighted", "max_min"])
def test_unrated_indicators_drop_out_and_no_ratings_give_no_grade(operator):
    rows = fuzzy.count_memberships([[[0, 0, 0, 1, 3], [0] * 5], [[0] * 5, [0] * 5]])
    composed = fuzzy.compose(rows, [1, 3], operator=operator)
    assert_allclose(composed.covered, [0.25, 0])
    found = fuzzy.grades(composed.membership)
    assert_allclose([found.score, found.classical, found.grey], [[4.75, np.nan], [5, np.nan], [5, np.nan]])
    assert not found.is_grey_tied.any()


def test_centres_must_rise():
    with pytest.raises(ValueError, match="rising"):
        fuzzy.value_memberships(2, [3, 2, 1])
