"""One run of one model: be judged on terms it has not seen, learn them, then predict what comes next."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from termscore_ml.examples import Examples, Problem
from termscore_ml.panel import KEY, Panel
from termscore_ml.protocol import Model


@dataclass(frozen=True)
class Trained:
    weights: bytes
    trained_through: str
    data_hash: str
    count_classes: int
    updates: int
    """How many runs have built on these weights since they were trained afresh."""
    predictions: pl.DataFrame
    """The class's key, `predicted` and `outputs`, each made by weights that had not seen its term."""


def can_resume(stored: Trained, panel: Panel, until: int) -> bool:
    """Whether the stored model has learnt exactly what the panel still says, and nothing later."""
    if stored.trained_through not in panel.term_names[:until]:
        return False
    return panel.fingerprint(panel.term_names.index(stored.trained_through)) == stored.data_hash


def advance(
    model: Model, problem: Problem, held_out_from: int, until: int, stored: Trained | None = None
) -> Trained:
    """Learn the terms before `until`, and predict those from `held_out_from` on."""
    panel, scored = problem.panel, np.flatnonzero(problem.is_example)
    learnt = scored[panel.term[scored] < held_out_from][-(model.update_rows if stored else model.fit_rows) :]
    examples = problem.examples(first_row=learnt[0] if len(learnt) else 0)
    known = examples.scored_before(until)
    if stored is None:
        model.fit(examples.scored_before(held_out_from))
        unseen_from, updates, predictions = held_out_from, 0, []
    else:
        model.load(stored.weights)
        unseen_from = panel.term_names.index(stored.trained_through) + 1
        updates = stored.updates + int(unseen_from <= known.term[-1])
        predictions = [
            stored.predictions.filter(pl.col("term").is_in(panel.term_names[held_out_from:unseen_from]))
        ]
    unseen = known.take(known.term >= max(unseen_from, held_out_from))
    predictions.append(_predictions(model, panel, unseen))
    if len(unseen):
        model.update(known)
    predictions.append(_predictions(model, panel, examples.take(examples.term >= until), explained=True))
    weights = stored.weights if stored and not len(unseen) else model.save()
    last, count = known.term[-1], int((panel.term[scored] < until).sum())
    return Trained(
        weights, panel.term_names[last], panel.fingerprint(last), count, updates, pl.concat(predictions)
    )


def _predictions(model: Model, panel: Panel, examples: Examples, explained: bool = False) -> pl.DataFrame:
    outputs = pl.Series([None] * len(examples), dtype=pl.String)
    if explained and len(examples) and (said := model.explain(examples)):
        rounded = pl.DataFrame(
            {name: np.round(values.astype(float), 4).tolist() for name, values in said.items()}
        )
        outputs = rounded.to_struct().struct.json_encode()
    predicted = pl.Series(model.predict(examples), dtype=pl.Float64)
    return panel.classes.select(KEY)[examples.row].with_columns(predicted=predicted, outputs=outputs)
