import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import nan
from numpy.testing import assert_allclose

from termscore_ml.methods import grey_relation
from termscore_ml.methods.standing import standing


@given(st.integers(0, 10_000), st.integers(1, 40))
def test_each_group_is_projected_on_its_own_ideal(seed, rows):
    rng = np.random.default_rng(seed)
    groups, errors = rng.choice(["a", "b", "c"], rows), rng.uniform(0, 0.5, (rows, 3))
    scores = np.where(rng.random((rows, 3)) < 0.2, nan, rng.uniform(1, 5, (rows, 3)))
    found = np.array(standing(groups, scores, errors, [1, 2, 3]))
    for name in set(groups):
        own = groups == name
        closeness = grey_relation.row_coefficients(scores[own], np.fmax.reduce(scores[own]))
        assert_allclose(found[0, own], grey_relation.similarity(closeness, [1, 2, 3]))
        assert_allclose(found[:, own], standing(groups[own], scores[own], errors[own], [1, 2, 3]))
    _, rank, best, worst, out_of = found[:, ~np.isnan(found[0])]
    assert ((best >= 1) & (best <= rank) & (rank <= worst) & (worst <= out_of)).all()


def test_one_indicator_reduces_to_a_z_test():
    # The gaps are 0.24 and 0.23, and 1.645 standard errors of a gap is 0.233.
    found = standing([0] * 3, [[4.47], [4.23], [4.0]], [[0.1]] * 3)
    assert_allclose(found[1:], [[1, 2, 3], [1, 2, 2], [1, 3, 3], [3, 3, 3]])


def test_equal_unknown_and_unscored_teachers():
    scores = [[4, 4], [4, 4], [2, 2], [5, 5], [nan, nan]]
    found = standing([0] * 5, scores, [[0, 0], [0, 0], [0, 0], [0, nan], [nan, nan]])
    assert_allclose(found[1:4], [[2, 2, 4, 1, nan], [1, 1, 3, 1, nan], [3, 3, 4, 4, nan]])
    assert_allclose(standing([0, 0, 1], [[4]] * 3, [[0]] * 3)[1:4], [[1, 1, 1], [1, 1, 1], [2, 2, 1]])


def test_an_indicator_without_weight_changes_nothing():
    scores, errors = np.array([[4, 4.5, 1], [4.2, 4, 5], [3.9, 4.1, 3]]), np.full((3, 3), 0.1)
    assert_allclose(
        standing([0] * 3, scores, errors, [1, 1, 0]), standing([0] * 3, scores[:, :2], errors[:, :2])
    )


@pytest.mark.parametrize(("spread", "widest"), [(0.001, 9), (0.15, 8), (0.5, 4)])
def test_intervals_hold_the_true_rank(spread, widest):
    rng, rows = np.random.default_rng(0), 10_000
    groups, errors = np.arange(rows) // 10, np.repeat(rng.uniform(0.05, 0.3, (rows, 1)), 4, axis=1)
    truth = 4 + spread * (rng.normal(size=(rows, 1)) + 0.3 * rng.normal(size=(rows, 4)))
    noise = errors * (0.9**0.5 * rng.normal(size=(rows, 1)) + 0.1**0.5 * rng.normal(size=(rows, 4)))
    true_rank, found = standing(groups, truth, 0 * errors).rank, standing(groups, truth + noise, errors)
    assert np.mean((found.best_rank <= true_rank) & (true_rank <= found.worst_rank)) >= 0.9
    assert np.mean(found.worst_rank - found.best_rank) < widest


def test_no_rows_and_mismatched_rows():
    assert standing([], np.empty((0, 2)), np.empty((0, 2))).rank.size == 0
    with pytest.raises(ValueError, match="a group for each row"):
        standing([0], [[4], [3]], [[0], [0]])
