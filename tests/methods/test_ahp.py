import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from termscore_ml.methods import ahp

true_weights = st.lists(st.floats(1, 9), min_size=1, max_size=10).map(lambda w: np.array(w) / sum(w))


def test_drinks_oracle(oracles):
    case = oracles["ahp_saaty_drinks"]
    found = ahp.priorities(case["inputs"]["matrix"], table="saaty_later")
    assert_allclose(found.weights, case["expected"]["weights"], atol=case["abs_tol"])
    assert found.consistency_ratio == pytest.approx(case["own_full_precision"]["CR"])


def test_inconsistent_oracle_is_refused(oracles):
    case = oracles["ahp_inconsistent"]
    found = ahp.priorities(case["inputs"]["matrix"])
    assert_allclose(found.weights, case["expected"]["weights"], atol=case["abs_tol"])
    assert found.consistency_ratio == pytest.approx(case["own_full_precision"]["CR"])
    with pytest.raises(ValueError, match=r"dean: .*ratio 0\.23.*Reconsider"):
        ahp.panel_weights(list("abcdef"), {"dean": case["inputs"]["matrix"]})


def test_hierarchy_oracle(oracles):
    inputs, expected = oracles["ahp_hierarchy_travel"]["inputs"], oracles["ahp_hierarchy_travel"]["expected"]
    top, children = ahp.priorities(inputs["matrix"]), [ahp.priorities(m) for m in inputs["children"]]
    local = {
        (name,): dict(zip("xyz", child.weights, strict=True))
        for name, child in zip("abcde", children, strict=True)
    }
    local[()] = dict(zip("abcde", top.weights, strict=True))
    leaves = ahp.leaf_weights([(parent, leaf) for parent in "abcde" for leaf in "xyz"], local)
    assert_allclose(np.reshape(list(leaves.values()), (5, 3)).sum(axis=0), expected["global"], atol=1e-7)
    assert top.consistency_ratio == pytest.approx(expected["CR"], abs=1e-7)
    assert_allclose([child.consistency_ratio for child in children], expected["child_CR"], atol=1e-7)
    assert ahp.level_consistency(top.weights, children) == pytest.approx(top.weights @ expected["child_CR"])


def test_panel_oracle(oracles):
    inputs, expected = oracles["ahp_group"]["inputs"], oracles["ahp_group"]["expected"]
    arguments = list("abcd"), dict(zip("xyz", inputs["matrices"], strict=True)), inputs["expert_weights"]
    panel = ahp.panel_weights(*arguments)
    assert_allclose(panel.weights, expected["weights"])
    assert panel.pooled.consistency_ratio == pytest.approx(expected["CR"])
    assert_allclose(ahp.panel_weights(*arguments, pool="priorities").weights, expected["pooled_priorities"])
    geometric = ahp.priorities(expected["pooled_matrix"], method="geometric")
    assert_allclose(geometric.weights, expected["row_geometric"])


@given(true_weights, st.booleans())
def test_consistent_judgements_give_their_weights_back(weights, only_neighbours):
    matrix = weights[:, None] / weights
    if only_neighbours:
        matrix[~np.eye(len(weights), k=1, dtype=bool)] = np.nan
    found = ahp.priorities(matrix)
    assert_allclose(found.weights, weights)
    assert 0 <= found.consistency_ratio < 1e-9


@pytest.mark.parametrize("size", [5, 12])
def test_a_slip_is_named_with_the_value_that_fits(size):
    weights = np.where(np.arange(size) % 2, 8.0, 1.0)
    matrix = weights[:, None] / weights
    matrix[1, 2], matrix[2, 1] = 1 / 9, 9
    with pytest.raises(ValueError, match=r"'b' against 'c': it is 0\.11, and the other pairs imply 8"):
        ahp.panel_weights(list("abcdefghijkl"[:size]), {"dean": matrix})
    assert np.isnan(ahp.priorities(matrix).consistency_ratio) == (size > 10)


def test_opposite_errors_do_not_cancel_in_a_panel():
    circle = ahp.judgement_matrix(list("abc"), [("a", "b", 3), ("b", "c", 3), ("c", "a", 3)])
    with pytest.raises(ValueError, match="first: the judgements contradict"):
        ahp.panel_weights(list("abc"), {"first": circle, "second": circle.T})


def test_the_upper_triangle_wins_over_a_rounded_reciprocal():
    assert_allclose(ahp.priorities([[1, 3], [0.33, 1]]).weights, [0.75, 0.25])


@pytest.mark.parametrize(
    ("judgements", "cause"),
    [
        ([("a", "b", 0)], "from 1/9 to 9"),
        ([("a", "b", 10)], "from 1/9 to 9"),
        ([("a", "b", 3), ("b", "a", 3)], "reciprocal"),
        ([("a", "b", 3), ("a", "b", 2)], "already 3"),
        ([("a", "z", 3)], "'z' is not one of"),
        ([("a", "b", 3), ("c", "d", 2)], "too few pairs"),
    ],
)
def test_bad_judgements_are_refused(judgements, cause):
    with pytest.raises(ValueError, match=cause):
        ahp.priorities(ahp.judgement_matrix(list("abcd"), judgements))


def test_parents_without_weights_share_equally():
    paths = [("a", "x"), ("a", "y", "1"), ("a", "y", "2"), ("b",)]
    assert list(ahp.leaf_weights(paths, {(): {"a": 4, "b": 1}}).values()) == [0.4, 0.2, 0.2, 0.2]
    with pytest.raises(ValueError, match="must name a, b"):
        ahp.leaf_weights(paths, {(): {"a": 1}})
    with pytest.raises(ValueError, match="both an indicator and the parent"):
        ahp.leaf_weights([*paths, ("a",)], {})
