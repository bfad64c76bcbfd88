import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from numpy import nan
from numpy.testing import assert_allclose

from termscore_ml.methods import reliability
from tests.methods.strategies import rating_tables


def test_chi_square_oracle_ignores_empty_rows_and_columns(oracles):
    case = oracles["chi_square"]
    found = reliability.chi_square(np.pad(case["inputs"]["table"], 1))
    assert_allclose(found[:3], [case["expected"][key] for key in ("chi2", "df", "p")])


def test_chi_square_is_not_agreement(oracles):
    case = oracles["chi_square_is_not_agreement"]
    grades = case["inputs"]["targets_by_groups"]
    found = reliability.grade_chi_square(grades)
    assert_allclose(found[:3], [case["expected"][key] for key in ("chi2", "df", "p")])
    assert not found.is_permuted
    assert reliability.icc(grades).agreement == pytest.approx(case["expected"]["icc2"])


def test_small_tables_are_permuted_within_teachers():
    # Only 2 of the 16 ways to swap these pairs are as lopsided.
    found = reliability.grade_chi_square([[4, 5]] * 4 + [[nan, 3]])
    assert (found.statistic, found.rows, found.dropped, found.is_permuted) == (8, 4, 1, True)
    assert found.p == pytest.approx(2 / 16, abs=0.03)


def test_friedman_oracle(oracles):
    case = oracles["friedman_ties"]
    found = reliability.friedman(case["inputs"]["targets_by_groups"])
    assert_allclose([found.statistic, found.p], [case["expected"]["chi2"], case["expected"]["p"]])


def test_friedman_of_two_groups_is_the_sign_test():
    assert reliability.friedman([[1, 2]] * 7 + [[2, 1], [3, 3]]).statistic == pytest.approx((7 - 1) ** 2 / 8)


def test_icc_oracle(oracles):
    case = oracles["icc_shrout_fleiss"]
    found = reliability.icc(case["inputs"]["targets_by_raters"])
    assert_allclose(found.forms, case["own_full_precision"]["icc_1_2_3_1k_2k_3k"])
    assert_allclose([found.low, found.high], case["own_full_precision"]["icc2_ci95"])


def test_alpha_oracle(oracles):
    case = oracles["cronbach_missing"]
    answers = case["inputs"]["people_by_items"]
    assert reliability.cronbach_alpha(answers) == pytest.approx((case["expected"]["listwise"], 9, 3))
    assert reliability.cronbach_alpha(answers, pairwise=True).alpha == pytest.approx(
        case["expected"]["pairwise"]
    )


def test_fleiss_oracle(oracles):
    case = oracles["fleiss_kappa"]
    grades = [np.repeat(range(5), np.array(row, int)) for row in case["inputs"]["targets_by_grade_counts"]]
    assert reliability.fleiss_kappa(grades) == pytest.approx(case["own_full_precision"]["kappa"])


@given(rating_tables(min_rows=3, min_columns=2))
def test_alpha_is_the_same_by_three_routes(table):
    found = reliability.icc(table)
    moments = len(table), table.sum(axis=0), table.T @ table
    batched = reliability.alpha_from_moments(*(np.stack([moment, 0 * moment]) for moment in moments))
    assert_allclose(batched, [found.forms[5], nan], rtol=1e-6)
    assert reliability.cronbach_alpha(table).alpha == pytest.approx(found.forms[5])
    assert found.low <= found.high <= 1


def test_alpha_of_real_responses_matches_the_variance_of_totals(reference_data):
    answers = pd.read_csv(reference_data / "responses/turkiye.csv").filter(regex=r"^Q\d+$")
    expected = 28 / 27 * (1 - answers.var().sum() / answers.sum(axis=1).var())
    assert reliability.cronbach_alpha(answers).alpha == pytest.approx(expected)


@pytest.mark.parametrize("table", [[[4.1] * 3] * 7, [[1, 2, 3]], [[1], [2], [3]], [[nan, 1], [2, nan]]])
def test_too_little_data_is_undefined(table):
    assert np.isnan(reliability.grade_chi_square(table).p)
    assert np.isnan(reliability.friedman(table).p)
    assert np.isnan(reliability.icc(table).agreement)
    assert np.isnan(reliability.cronbach_alpha(table).alpha)
    assert np.isnan(reliability.fleiss_kappa(table))


def test_perfect_agreement():
    assert reliability.icc([[4.1] * 3, [3.3] * 3, [2.7] * 3])[:3] == (1, 1, 1)
