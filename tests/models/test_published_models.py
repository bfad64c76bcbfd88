"""Model output as the semester run publishes it."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
import torch

from termscore_ml.baseline import Baseline
from termscore_ml.cards import card
from termscore_ml.examples import Problem
from termscore_ml.network.model import NetworkModel
from termscore_ml.network.transfer import TransferredModel
from termscore_ml.outcome import Outcome
from termscore_ml.settings import ModelSettings
from tests.support.campus import counts, small_campus, write
from tests.support.independent import CLASS


def test_each_upcoming_class_has_one_chosen_forecast_among_all_the_models(university):
    forecasts = university.workspace.view("forecasts")
    assert set(forecasts.model) == {"baseline", "gru", "grey_forest", "blend"}
    assert set(forecasts.groupby(CLASS).is_chosen.sum()) == {1}
    assert forecasts.eval("1 <= low <= predicted <= high <= 5").all()


def test_intervals_are_wider_for_new_teachers(university):
    forecasts = university.workspace.view("forecasts").query("is_chosen").eval("width = high - low")
    is_new = ~forecasts.teacher.isin(university.workspace.view("teacher_scores").teacher)
    assert forecasts.width[is_new].mean() > forecasts.width[~is_new].mean()


def test_steady_is_nearer_the_truth_and_its_interval_covers_nine_times_in_ten(university):
    classes = university.workspace.view("class_scores", *CLASS)
    assert classes.steady.isna().equals(classes.overall.isna())
    classes = classes.dropna(subset="steady")
    truth = (
        university.truth.classes.query("rater == 'student'").set_index(CLASS).overall.reindex(classes.index)
    )
    assert ((classes.steady - truth) ** 2).mean() < 0.9 * ((classes.overall - truth) ** 2).mean()
    assert 0.87 <= truth.between(classes.steady_low, classes.steady_high).mean() <= 0.93


def test_each_model_is_stored_with_its_data_seed_and_card(university):
    runs = university.workspace.view("model_runs", "task", "model")
    for task in ("forecast", "assessment"):
        gru = runs.loc[task, "gru"]
        assert (len(gru.data_hash), len(gru.sha256), gru.seed) == (64, 64, 0)
        assert {"answers", "department", "experience"} <= gru.card["by"].keys()
        assert runs.loc[task].query("is_chosen").rmse.item() <= runs.rmse[task, "baseline"]


def test_a_single_term_publishes_its_record_and_says_why_the_models_were_skipped(workspace, tmp_path):
    campus = small_campus(tmp_path, {"counts/a.csv": counts("2020-spring,S1,T1,student,overall,0,0,1,3,6")})
    assert "Models were skipped (gru, grey_forest)" in workspace.call("run", campus).stdout
    assert workspace.view("class_scores", "section").steady["S1"] == pytest.approx(4.5)


def test_a_new_term_updates_the_stored_models_and_its_forecast_stays_frozen(university_copy):
    campus, workspace = university_copy.campus, university_copy.workspace
    frozen, terms = workspace.view("forecasts", *CLASS, "model"), pd.read_csv(campus / "terms.csv")
    coming = frozen.reset_index().query("is_chosen")
    # One class is rated far under its forecast.
    ratings = ["30,0,0,0,0", *["0,0,1,3,6"] * (len(coming) - 1)]
    rows = [
        f"{row.term},{row.section},{row.teacher},student,overall,{n}"
        for row, n in zip(coming.itertuples(), ratings, strict=True)
    ]
    write(campus, {"counts/new.csv": counts(*rows)})
    day = terms.release_on.iloc[-2]
    terms.loc[terms.index[-1], ["starts_on", "ends_on", "release_on"]] = day
    terms.to_csv(campus / "terms.csv", index=False)
    workspace.call("run", campus)

    assert workspace.view("forecasts", *CLASS, "model").equals(frozen)
    latest = workspace.view("model_runs", "run_id", "task", "model").loc[2, "forecast", "gru"]
    assert (latest.count_updates, latest.trained_through) == (1, coming.term.iloc[0])
    scored = workspace.view("class_scores").merge(coming[CLASS])
    assert set(scored.steady_source) == {"forecast"}
    flags = workspace.view("model_flags").merge(coming[CLASS].head(1))
    assert flags.flag.tolist() == ["far_below_forecast"]


def test_a_frozen_network_keeps_its_weights_while_its_new_head_learns(examples):
    source = NetworkModel(ModelSettings())
    source.fit(examples["forecast"].scored_before(8))
    model = TransferredModel(ModelSettings(), source.save())
    model.load(model.start)
    model.fit_head(examples["forecast"].scored_before(4))
    before, after = source.network.state_dict(), model.network.state_dict()
    assert {name.split(".")[0] for name in before if not torch.equal(before[name], after[name])} == {"heads"}


@pytest.fixture(scope="module")
def exported(university, tmp_path_factory):
    file = tmp_path_factory.mktemp("model") / "elsewhere.safetensors"
    university.workspace.call("export-model", file)
    return file


def test_a_campus_with_three_terms_starts_from_anothers_model(university, workspace, exported, tmp_path):
    campus, terms = (
        shutil.copytree(university.campus, tmp_path / "campus"),
        pd.read_csv(university.campus / "terms.csv").term,
    )
    for path in campus.glob("*/*.csv"):
        if path.stem not in terms[: 3 + (path.parent.name == "sections")].tolist():
            path.unlink()
    write(campus, {"campus.yml": "models: {start_from: elsewhere}"})
    assert "not a file from" in workspace.call("import-model", campus / "terms.csv", succeeds=False).stderr
    workspace.call("import-model", exported)
    workspace.call("run", campus)
    assert set(workspace.view("forecasts").model) == {"baseline", "gru", "blend"}


def test_the_paper_network_can_be_chosen(university_copy):
    write(university_copy.campus, {"campus.yml": "models: {network: paper}"})
    university_copy.workspace.call("run", university_copy.campus)
    said = university_copy.workspace.view("forecasts").query("model == 'paper'").outputs.iloc[0]
    assert sum(said["grade_probabilities"]) == pytest.approx(1, abs=1e-3)
    assert {"grade_matching", "feedback_te", "classroom"} < said.keys()


def test_a_card_splits_errors_by_a_supplied_group(panel):
    cohort = pl.Series("group:cohort", np.where(panel.teacher % 2, "odd", "even"))
    outcome = Outcome(
        Problem("forecast", Baseline(replace(panel, classes=panel.classes.with_columns(cohort)))), {}, 12, 3
    )
    found = card(outcome, "baseline")
    assert [group["value"] for group in found["by"]["cohort"]] == ["even", "odd"]
    assert sum(group["classes"] for group in found["by"]["cohort"]) == found["overall"]["classes"]


def test_the_backtest_runs_every_experiment(university_copy, exported, tmp_path):
    workspace, output = university_copy.workspace, tmp_path / "backtest"
    workspace.call("import-model", exported)
    workspace.call(
        "backtest", "-o", output, "--terms", 1, "--seeds", 1, "--rows", 300, "--transfer-from", "elsewhere"
    )
    results = pd.read_csv(output / "backtest.csv")
    forecasts = results.query("experiment == 'models' and task == 'forecast'").set_index("model")
    assert {"rf", "svm", "rnn", "lstm", "gru", "grey_forest", "gm11", "last_term", "career_mean"} < set(
        forecasts.index
    )
    assert forecasts.rmse["gru"] < forecasts.rmse["last_term"]
    assert forecasts.recall["gm11"] < forecasts.recall["gru"] == 1
    assert {"te", "classroom", "extracurricular", "first 3 terms"} < set(results.target)
    assert {"without regions", "with gan", "transferred"} < set(results.model)
    assert len(list(output.glob("*.svg"))) == len(results.groupby(["experiment", "task", "target"]))
