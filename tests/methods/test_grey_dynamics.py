import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import nan
from numpy.testing import assert_allclose

from termscore_ml.methods.grey_dynamics import Status, gm1n, gm11, rolling_errors

ratings = st.lists(st.floats(1, 5), min_size=4, max_size=10)


@pytest.mark.parametrize("name", ["gm11_greytheory", "gm11_liu", "gm11_traffic_noise", "gm11_constant"])
def test_gm11_oracles(oracles, name):
    case = oracles[name]
    trend = gm11(case["inputs"]["x"], case["inputs"]["horizon"])
    found = trend._asdict() | dict(zip(["MAPE", "C", "P"], trend.checks[:3], strict=True))
    for expected, tolerance in [
        (case["expected"], case["abs_tol"]),
        (case.get("own_full_precision", {}), 1e-8),
    ]:
        for key, value in expected.items():
            assert_allclose(found[key], value, atol=tolerance, err_msg=key)
    assert_allclose(trend.checks.level, {"gm11_traffic_noise": 2, "gm11_constant": nan}.get(name, 1))


@pytest.mark.parametrize("name", ["gm1n_greytheory", "gm12_liu"])
@pytest.mark.parametrize("simulation", ["recursive", "time_response"])
def test_gm1n_oracles(oracles, name, simulation):
    inputs, expected = oracles[name]["inputs"], oracles[name]["own_full_precision"]
    model = gm1n(inputs["y"], np.transpose(inputs["drivers"]), simulation=simulation)
    assert_allclose([model.a, *model.b], [expected["a"], *expected["b"]])
    assert_allclose(model.fitted, expected[f"fitted_{simulation}"])
    assert model.is_exact == (name == "gm1n_greytheory")


@given(ratings, st.integers(0, 3))
def test_padding_and_neighbours_change_nothing(series, before):
    padded = np.pad(series, (before, 3 - before), constant_values=nan)
    alone, batched = gm11(series, 2), gm11([padded, np.arange(len(padded))], 2)
    assert_allclose(batched.forecast[0], alone.forecast, atol=1e-9)
    assert_allclose(batched.fitted[0, before : before + len(series)], alone.fitted, atol=1e-9)
    assert_allclose(batched.checks.mape[0], alone.checks.mape, atol=1e-9)


@given(ratings)
def test_coefficients_are_least_squares(series):
    totals = np.cumsum(series)
    slope, intercept = np.polyfit((totals[1:] + totals[:-1]) / 2, series[1:], 1)
    assert_allclose(gm11(series)[1:3], [-slope, intercept], atol=1e-9)


def test_each_refusal_has_a_status_and_no_numbers():
    trend = gm11(
        [[nan, nan, 4, 4, 4], [4, 4, nan, 4, 4], [4, 0, 4, 4, 4], [nan] * 5, [nan, 1, 1, 1e20, 1e40]]
    )
    assert [Status(code).name for code in trend.status] == [
        "TOO_SHORT",
        "HAS_GAP",
        "NOT_POSITIVE",
        "TOO_SHORT",
        "TOO_STEEP",
    ]
    assert all(np.isnan(values).all() for values in (trend.a, trend.fitted, trend.forecast, *trend.checks))


def test_warnings_and_clipping():
    trend = gm11([[1, 2, 3, 5], [5, 5, 5, 5]], bounds=(1, 5))
    assert_allclose(trend.forecast, 5)
    assert list(trend.is_clipped[:, 0]) == list(trend.is_steep) == list(~trend.is_smooth) == [True, False]


def test_rolling_forecasts_use_only_the_past():
    series = [3, 3.2, 3.4, 3.6, 3.8, 2]
    found = rolling_errors([series, [nan, nan, *series[:4]]])
    grey = np.mean([abs(gm11(series[:term]).forecast[0] - series[term]) for term in (4, 5)])
    assert_allclose(found, [[2, 0], [grey, nan], [1.0, nan], [0.95, nan]])


def driven(teachers, terms, a, b):
    drivers = np.random.default_rng(0).uniform(3, 5, (teachers, terms, len(b)))
    outputs = np.full((teachers, terms), 4.0)
    for term in range(1, terms):
        drive = drivers[:, : term + 1].sum(axis=1) @ b
        outputs[:, term] = (drive - a * outputs[:, :term].sum(axis=1)) / (1 + a / 2)
    return outputs, drivers


def test_pooling_recovers_more_drivers_than_one_teacher_has_terms():
    b = np.linspace(0.05, 0.35, 8)
    outputs, drivers = driven(20, 5, 1.6, b)
    with pytest.raises(ValueError, match="8 drivers need 9 pairs"):
        gm1n(outputs[0], drivers[0])
    model = gm1n(outputs[:, :4], drivers[:, :4], drivers[:, 4:])
    assert_allclose([model.a, *model.b], [1.6, *b])
    assert_allclose(model.forecast, outputs[:, 4:])
    assert model.checks.level == 1


def test_a_gap_splits_a_pooled_series_and_refuses_a_lone_one():
    outputs, drivers = driven(6, 4, 1.5, [0.5, 1.0])
    joined_outputs = np.pad(outputs, [(0, 0), (1, 0)], constant_values=nan).reshape(3, 10)
    joined_drivers = np.pad(drivers, [(0, 0), (1, 0), (0, 0)], constant_values=1).reshape(3, 10, 2)
    model = gm1n(joined_outputs, joined_drivers)
    assert_allclose([model.a, *model.b, model.equations], [1.5, 0.5, 1, 18])
    assert_allclose(model.fitted, joined_outputs)
    with pytest.raises(ValueError, match="gap"):
        gm1n(joined_outputs[0], joined_drivers[0])


def test_influence_ignores_units_and_future_drivers_default_to_their_trend():
    outputs, drivers = driven(3, 6, 1.5, [0.5, 1.0])
    model = gm1n(outputs, drivers)
    assert_allclose(gm1n(outputs, drivers * [100, 1]).influence, model.influence)
    assert_allclose(gm1n(outputs, drivers, gm11(drivers.mT).forecast.mT).forecast, model.forecast)
    assert np.isfinite(model.forecast).all()
    with pytest.raises(ValueError, match="in step"):
        gm1n(outputs, drivers[..., [0, 0]])
