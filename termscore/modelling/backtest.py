"""`termscore backtest`: runs the experiments on the workspace's published terms, and writes tables and plots."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from matplotlib.figure import Figure

from termscore.errors import TermscoreError
from termscore.modelling.panels import read_panel
from termscore.modelling.plan import Plan, latest_plan
from termscore.warehouse.connection import connect
from termscore_ml.backtest import experiments
from termscore_ml.backtest.experiments import Backtest, Trial
from termscore_ml.schedule import TooLittleHistory

EXPERIMENTS = ("models", "dimensions", "ablation", "transfer")
RULES = ("last_term", "career_mean", "gm11", "item_mean")


def backtest(
    chosen: list[str], folder: Path, terms: int, seeds: int, rows: int, source: str | None
) -> Iterator[pl.DataFrame]:
    """Each trial's results as it ends. The files are brought up to date after each."""
    if unknown := set(chosen) - set(EXPERIMENTS):
        raise TermscoreError(
            f"There is no experiment '{min(unknown)}'. Choose from: {', '.join(EXPERIMENTS)}."
        )
    with connect() as db:
        plan = latest_plan(db)
        trials = _trials(plan, chosen or EXPERIMENTS, source, is_asked="transfer" in chosen)
    folder.mkdir(parents=True, exist_ok=True)
    runner, tables = Backtest(plan.settings, terms, seeds, rows, min(os.cpu_count() or 1, 4)), []
    for trial in trials:
        name = f"{trial.experiment}-{trial.problem.task}-{trial.target}".replace(" ", "-")
        print(f"Running {name}", file=sys.stderr)
        try:
            tables.append(_with_verdict(runner.results(trial)))
        except TooLittleHistory as lack:
            print(f"Skipped {name}: {lack}.", file=sys.stderr)
            continue
        pl.concat(tables).write_csv(folder / "backtest.csv", float_precision=5)
        _plot(tables[-1], name).savefig(folder / f"{name}.svg")
        yield tables[-1]
    if not tables:
        raise TermscoreError("The campus has too little history for a backtest.")


def _trials(
    plan: Plan, chosen: tuple[str, ...] | list[str], source: str | None, is_asked: bool
) -> Iterator[Trial]:
    panel, start = read_panel(plan), plan.imported_weights(source)
    if start is None and is_asked:
        raise TermscoreError(
            "The transfer experiment needs --transfer-from, a name given to `termscore import-model`."
        )
    makers = {
        "models": lambda: experiments.models(panel),
        "dimensions": lambda: experiments.dimensions(panel),
        "ablation": lambda: experiments.ablation(panel),
        "transfer": lambda: experiments.transfer(panel, start) if start else iter(()),
    }
    return (trial for name in chosen for trial in makers[name]())


def _with_verdict(results: pl.DataFrame) -> pl.DataFrame:
    return results.with_columns(
        verdict=pl.when(pl.col("model") == pl.col("reference"))
        .then(pl.lit("reference"))
        .when(pl.col("change_high") < 0)
        .then(pl.lit("better"))
        .when(pl.col("change_low") > 0)
        .then(pl.lit("worse"))
        .otherwise(pl.lit("no clear difference"))
    )


def _plot(results: pl.DataFrame, title: str) -> Figure:
    figure = Figure((11, 1.4 + 0.3 * results.height), layout="constrained")
    figure.suptitle(f"{title}: {results['classes'][0]:,} classes, with 95% intervals")
    # The offices' rules lie so far off that they would flatten the differences between the rest.
    near = results.with_columns(
        pl.when(~pl.col("model").is_in(RULES)).then(pl.selectors.starts_with("change"))
    )
    panels = {
        "rmse": "RMSE",
        "accuracy": "Grade accuracy",
        "change": f"RMSE less that of {results['reference'][0]}",
    }
    for axes, (measure, label) in zip(figure.subplots(1, 3, sharey=True), panels.items(), strict=True):
        middle, low, high = (near[measure + end].to_numpy() for end in ("", "_low", "_high"))
        axes.errorbar(
            middle, results["model"].to_list(), xerr=[middle - low, high - middle], fmt="o", color="#1d4f91"
        )
        axes.set_xlabel(label)
        axes.grid(alpha=0.3)
    axes.axvline(0, color="#b4530a")
    axes.invert_yaxis()
    return figure
