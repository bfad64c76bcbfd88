"""The gate, the intervals, the meta-analysis and the backtest's figures."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.meta_analysis import combine_effects

from termscore_ml.backtest.metrics import change, paper_counts
from termscore_ml.gate import judge
from termscore_ml.intervals import Calibration, beta_interval, interval_score
from termscore_ml.meta_analysis import random_effects

RANDOM = np.random.default_rng(0)
ACTUAL = RANDOM.uniform(3, 4.5, 400)
TEACHERS = np.arange(400)


def off_by(spread):
    return ACTUAL + np.random.default_rng(int(spread * 1000)).normal(0, spread, 400)


def test_the_baseline_stands_unless_it_is_beaten():
    verdict = judge(
        ACTUAL, {"baseline": off_by(0.01), "gru": off_by(0.5), "grey_forest": off_by(0.6)}, TEACHERS
    )
    assert verdict.chosen == "baseline" and "No model beat the baseline" in verdict.reason


def test_two_models_that_err_apart_are_blended():
    verdict = judge(
        ACTUAL, {"baseline": off_by(0.6), "gru": off_by(0.2), "grey_forest": off_by(0.21)}, TEACHERS
    )
    assert verdict.chosen == "blend" and min(verdict.blend.values()) > 0.3


def test_a_few_classes_cannot_choose_a_model():
    verdict = judge(ACTUAL[:10], {"baseline": off_by(0.6)[:10], "gru": ACTUAL[:10]}, TEACHERS[:10])
    assert verdict.chosen == "baseline" and "30 are needed" in verdict.reason


def test_calibration_mends_a_variance_that_is_too_small():
    actual, predicted, variance = 1 + 4 * RANDOM.beta(12, 4, 8000), np.full(8000, 4.0), np.full(8000, 0.03)
    low, high = Calibration.fit(predicted[:4000], variance[:4000], 0.02, actual[:4000]).interval(
        predicted, variance, 0.02
    )
    assert ((low <= actual) & (actual <= high))[4000:].mean() == pytest.approx(0.9, abs=0.02)


@given(st.floats(1, 5), st.floats(1e-4, 4))
def test_an_interval_holds_its_mean_and_stays_on_the_scale(mean, variance):
    low, high = beta_interval(np.array([mean]), np.array([variance]))
    assert 1 <= low[0] <= mean <= high[0] <= 5


def test_the_interval_score(oracles):
    case = oracles["interval_score"]
    found = interval_score(*(np.array(case["inputs"][name]) for name in ("y", "lo", "hi", "alpha")))
    np.testing.assert_allclose(found, case["expected"]["score"])


def test_the_meta_analysis_is_dersimonian_and_lairds():
    effects, variances = np.array([0.1, 0.9, -0.4, 0.3]), np.array([0.02, 0.05, 0.04, 0.1])
    reference, found = (
        combine_effects(effects, variances, method_re="dl"),
        random_effects(np.append(effects, np.nan), np.append(variances, np.nan)),
    )
    assert found == pytest.approx((reference.mean_effect_re, reference.sd_eff_w_re, reference.tau2))


def test_the_papers_counts_treat_no_answer_as_a_miss():
    found = paper_counts(np.array([4.6, 4.0, 3.9, np.nan, np.nan]), np.array([4.5, 4.6, 4.1, 4.0, 2.0]))
    assert found == {"xtp": 2, "xfp": 1, "xfn": 2, "precision": 2 / 3, "recall": 0.5}


def test_a_real_gain_is_told_from_luck():
    def against_baseline(spread):
        return change((off_by(spread)[None] - ACTUAL) ** 2, (off_by(0.4)[None] - ACTUAL) ** 2, TEACHERS)

    assert against_baseline(0.2)["change_high"] < 0
    assert against_baseline(0.401)["change_low"] < 0 < against_baseline(0.401)["change_high"]
