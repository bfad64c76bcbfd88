"""What every model must do, for either task."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
import torch

from termscore_ml.baseline import Baseline
from termscore_ml.examples import Problem
from termscore_ml.forest.model import ForestModel
from termscore_ml.network.model import NetworkModel
from termscore_ml.panel import GROUP, KNOWN, OUTCOME
from termscore_ml.settings import ModelSettings
from termscore_ml.steady import Steadier

TERM = 9
MAKERS = {
    "gru": lambda: NetworkModel(ModelSettings()),
    "paper": lambda: NetworkModel(ModelSettings(network="paper")),
    "paper with gan": lambda: NetworkModel(ModelSettings(network="paper", synthetic_share=0.2)),
    "grey_forest": lambda: ForestModel(ModelSettings()),
}


@pytest.fixture(
    scope="module", params=[(m, t) for m in MAKERS for t in ("forecast", "assessment")], ids=" ".join
)
def fitted(request, examples):
    name, task = request.param
    model, all_rows = MAKERS[name](), examples[task]
    model.fit(all_rows.scored_before(TERM))
    asked = all_rows.take(all_rows.term == TERM)
    return SimpleNamespace(make=MAKERS[name], task=task, model=model, asked=asked, said=model.predict(asked))


def with_other_outcomes(panel, rows):
    """The same campus, in which all that is known only afterwards of those classes is different."""
    mirrored = [
        pl.when(pl.Series(rows)).then(6 - pl.col(name)).otherwise(name).alias(name)
        for name in panel.classes.columns
        if name == "overall" or name.startswith(OUTCOME)
    ]
    return replace(
        panel,
        classes=panel.classes.with_columns(mirrored),
        counts=np.where(rows[:, None, None], panel.counts[..., ::-1], panel.counts),
        means=np.where(rows[:, None], 6 - panel.means, panel.means),
    )


def test_it_gives_each_class_a_score_of_its_own_on_the_scale(fitted):
    assert fitted.said.shape == (len(fitted.asked),)
    assert ((fitted.said >= 1) & (fitted.said <= 5)).all()
    assert not np.allclose(fitted.said, fitted.asked.baseline)
    assert fitted.model.predict(fitted.asked.take(np.arange(0))).shape == (0,)


def test_a_prediction_does_not_depend_on_its_batch_or_its_label(fitted):
    some = np.arange(len(fitted.asked))[::-7]
    blind = replace(fitted.asked, levels=fitted.asked.levels * np.nan, answers=fitted.asked.answers * np.nan)
    np.testing.assert_allclose(fitted.model.predict(blind.take(some)), fitted.said[some], atol=1e-5)


def test_it_is_saved_without_pickle_and_loads_as_it_was(fitted):
    saved, loaded = fitted.model.save(), fitted.make()
    assert not saved.startswith(b"\x80") or saved[8:9] == b"{"
    loaded.load(saved)
    np.testing.assert_array_equal(loaded.predict(fitted.asked), fitted.said)


def test_an_update_takes_in_the_newer_term(fitted, examples):
    model = fitted.make()
    model.load(fitted.model.save())
    model.update(examples[fitted.task].scored_before(TERM + 1))
    assert not np.allclose(model.predict(fitted.asked), fitted.said)


def test_changing_a_later_term_changes_no_earlier_prediction(fitted, panel):
    # A forecast is made before its own term's answers, too.
    changed = with_other_outcomes(panel, panel.term >= TERM + (fitted.task == "assessment"))
    rows, model = Problem(fitted.task, Baseline(changed)).examples(), fitted.make()
    model.fit(rows.scored_before(TERM))
    np.testing.assert_array_equal(model.predict(rows.take(rows.term == TERM)), fitted.said)


def test_changing_a_later_term_changes_no_earlier_steady_score(panel):
    def steady(campus):
        baseline = Baseline(campus)
        return Steadier(baseline).estimate(TERM, baseline.expected[campus.term_rows[TERM]])

    np.testing.assert_array_equal(steady(with_other_outcomes(panel, panel.term > TERM)), steady(panel))


def test_what_is_expected_of_a_class_draws_on_its_teachers_other_sections_and_never_on_its_own(panel):
    def expected(campus):
        baseline = Baseline(campus)
        return Steadier(baseline).alongside.expected(TERM, baseline.expected[rows])

    rows, turn = panel.term_rows[TERM], panel.codes("term", "teacher")
    pair = np.flatnonzero(
        (panel.term == TERM) & panel.is_scored & (np.bincount(turn, panel.is_scored)[turn] == 2)
    )
    one, other = pair[turn[pair] == turn[pair[0]]] - rows.start
    change = expected(with_other_outcomes(panel, np.arange(len(panel)) == rows.start + one)) - expected(panel)
    assert change[one] == pytest.approx(0, abs=1e-9) and change[other] < -0.1


def test_an_assessment_never_sees_the_overall_item(panel, examples):
    cells = (panel.term == TERM)[:, None] & panel.overall_items
    changed = replace(
        panel,
        classes=panel.classes.with_columns(
            overall=pl.when(pl.Series(panel.term == TERM)).then(6 - pl.col("overall")).otherwise("overall")
        ),
        counts=np.where(cells[..., None], panel.counts[..., ::-1], panel.counts),
        means=np.where(cells, 6 - panel.means, panel.means),
    )
    before, after = (
        rows.take(rows.term == TERM)
        for rows in (examples["assessment"], Problem("assessment", Baseline(changed)).examples())
    )
    assert not np.allclose(before.target, after.target)
    np.testing.assert_array_equal(after.features, before.features)
    np.testing.assert_array_equal(after.baseline, before.baseline)


def test_its_inputs_hold_the_dimensions_the_meta_analysis_and_the_schools_numbers_and_no_group(panel):
    grouped = replace(panel, classes=panel.classes.with_columns(pl.col("teacher").alias(f"{GROUP}cohort")))
    rows = Problem("forecast", Baseline(grouped)).examples()
    assert {"meta_effect", "meta_heterogeneity", "teacher_school_pass_rate", "cs_level"} <= set(rows.names)
    assert {f"{name}_history_level" for name in ("te", "ss", "cf", "cr", "cs")} <= set(panel.prefixed(KNOWN))
    assert not any("cohort" in name for name in rows.names + rows.history.names)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("network", ["gru", "paper"])
def test_the_gpu_agrees_with_the_cpu(examples, network):
    on_gpu, on_cpu = (
        NetworkModel(ModelSettings(network=network, device=device)) for device in ("cuda", "cpu")
    )
    on_gpu.fit(examples["forecast"].scored_before(TERM))
    on_cpu.load(on_gpu.save())
    np.testing.assert_allclose(
        on_gpu.predict(examples["forecast"]), on_cpu.predict(examples["forecast"]), atol=1e-3
    )
