import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from termscore_ml.methods import grey_relation as grey
from tests.methods.strategies import rating_tables

tables = rating_tables(min_rows=2, min_columns=1)


def test_mean_image_oracle(oracles):
    case = oracles["mean_image_gdp"]
    table = np.transpose(case["inputs"]["series_in_rows"])
    assert_allclose(
        grey.fit_image(table).apply(table).T, case["expected"]["normalised"], atol=case["abs_tol"]
    )


def test_factor_analysis_oracles(oracles):
    case = oracles["gra_mean_image_gdp"]
    table, outcome = np.transpose(case["inputs"]["series"]), case["inputs"]["reference"]
    assert_allclose(grey.factor_degrees(table, outcome), case["expected"]["degrees"], atol=case["abs_tol"])
    assert_allclose(grey.relation_weights(table, outcome), case["own_full_precision"]["gra_weights"])

    case = oracles["gra_initial_image_investment"]
    table, outcomes = np.transpose(case["inputs"]["series"]), case["inputs"]["references"]
    found = grey.factor_degrees(table, outcomes, image="initial")
    assert_allclose(found, case["expected"]["degrees_per_reference"], atol=case["abs_tol"])


@pytest.mark.parametrize("name", ["entropy_elsayed", "entropy_zero_and_constant"])
def test_entropy_oracles(oracles, name):
    case = oracles[name]
    found = grey.entropy_weights(case["inputs"]["X"])
    assert_allclose(found, case["expected"]["weights"], atol=case["abs_tol"])


@pytest.mark.parametrize("name", ["one_row", "all_constant"])
def test_entropy_without_spread_warns_and_is_equal(oracles, name):
    case = oracles["entropy_degenerate"]
    with pytest.warns(UserWarning, match="weights are equal"):
        assert_allclose(grey.entropy_weights(case["inputs"][name]), case["expected"][name])


@pytest.mark.parametrize("name", ["projection_similar_samples", "projection_ideal_ranking"])
def test_projection_oracles(oracles, name):
    inputs, expected = oracles[name]["inputs"], oracles[name]["expected"]
    weights = grey.entropy_weights(inputs["history"])
    closeness = grey.row_coefficients(inputs["history"], inputs["reference"])
    assert_allclose(weights, expected["weights"])
    assert_allclose(closeness, expected["coefficients"])
    assert_allclose(grey.projection(closeness, weights), expected["projection"])
    assert_allclose(grey.similarity(closeness, weights), expected["similarity"])


@given(tables, st.floats(0.01, 100))
def test_units_do_not_matter_and_a_row_matches_itself(table, factor):
    def project(values):
        return grey.projection(grey.row_coefficients(values, values[0]), grey.entropy_weights(values))

    rescaled = table.copy()
    rescaled[:, 0] *= factor
    assert_allclose(project(rescaled), project(table))
    assert project(table)[0] == pytest.approx(np.linalg.norm(grey.entropy_weights(table)))


@given(tables, st.floats(0.05, 1))
def test_batched_queries_are_independent_and_bounded(table, rho):
    together = grey.row_coefficients(table, table + 0.3, rho=rho)
    assert_allclose(together, [grey.row_coefficients(table, row + 0.3, rho=rho) for row in table])
    assert together.min() >= rho / (1 + rho) - 1e-12
    assert together.max() <= 1


@given(tables, st.sampled_from([0.0, 0.1, np.nan]))
def test_a_constant_or_empty_column_changes_nothing(table, value):
    wider = np.column_stack([table, np.full(len(table), value)])
    found = grey.degrees(grey.row_coefficients(wider, np.append(table[0] + 0.1, 99)))
    assert_allclose(found, grey.degrees(grey.row_coefficients(table, table[0] + 0.1)))
    assert grey.entropy_weights(wider)[-1] == 0


def test_identical_rows_tie_at_one():
    assert_allclose(grey.row_coefficients([[2, 0], [2, 0]], [5, 1]), 1)
    assert_allclose(grey.coefficients(np.zeros((2, 3))), 1)


def test_missing_cells_pass_their_weight_on():
    closeness = np.array([[1, 0.5, np.nan], [np.nan] * 3])
    assert_allclose(grey.degrees(closeness, [1, 3, 4]), [0.625, np.nan])


def test_a_gap_does_not_weaken_a_factor():
    outcome = [1.0, 2, 3, 5]
    found = grey.factor_degrees([[2, 2, 4], [4, 4, 1], [6, 6, 4], [10, np.nan, 1]], outcome)
    assert_allclose(found[:2], 1)
    assert found[2] < 0.7


def test_mixed_signs_need_the_minmax_image():
    table = np.array([[-1.0, 2], [1, 3], [3, 7]])
    with pytest.raises(ValueError, match="column 0 has mixed signs"):
        grey.fit_image(table)
    scaled = grey.fit_image(table, "minmax").apply(table)
    assert_allclose(scaled, [[0, 0], [0.5, 0.2], [1, 1]])
    assert_allclose(grey.entropy_weights(table), grey.entropy_weights(scaled))


@pytest.mark.parametrize("weights", [[1], [1, -1], [0, 0], [1, np.nan]])
def test_bad_weights_are_refused(weights):
    with pytest.raises(ValueError, match="weights"):
        grey.degrees(np.ones((2, 2)), weights)
