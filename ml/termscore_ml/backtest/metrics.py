"""A contender's figures, over its seeds."""

import numpy as np
from scipy import stats
from sklearn.metrics import precision_recall_fscore_support

from termscore_ml.methods.arrays import Floats
from termscore_ml.panel import Ints, grades

CONFIDENCE = 0.95


def paper_counts(predicted: Floats, actual: Floats) -> dict[str, float]:
    """The first paper's: XTP a right grade, XFP a wrong one, XFN no answer. With no XFN, recall is 1."""
    abstained = np.isnan(predicted)
    right, silent = int((~abstained & (grades(predicted) == grades(actual))).sum()), int(abstained.sum())
    wrong = len(actual) - right - silent
    precision, recall = (right / max(right + others, 1) for others in (wrong, silent))
    return {"xtp": right, "xfp": wrong, "xfn": silent, "precision": precision, "recall": recall}


def figures(predicted: Floats, fallback: Floats, actual: Floats) -> dict[str, float]:
    """`predicted` is (seeds, classes). Outside the paper's counts, an abstention counts as `fallback`."""
    seeds = []
    for raw in predicted:
        filled = np.where(np.isnan(raw), fallback, raw)
        macro = precision_recall_fscore_support(
            grades(actual), grades(filled), average="macro", zero_division=0
        )
        seeds.append(
            {
                "rmse": np.sqrt(np.mean((filled - actual) ** 2)),
                "accuracy": np.mean(grades(filled) == grades(actual)),
            }
            | paper_counts(raw, actual)
            | dict(zip(("macro_precision", "macro_recall", "macro_f1"), macro[:3], strict=True))
        )
    found = {name: float(np.mean([seed[name] for seed in seeds])) for name in seeds[0]}
    for name in ("rmse", "accuracy"):
        reach = _reach(np.array([seed[name] for seed in seeds]))
        found |= {f"{name}_low": found[name] - reach, f"{name}_high": found[name] + reach}
    return found


def change(squared: Floats, reference: Floats, teacher: Ints) -> dict[str, float]:
    """RMSE less the reference's, from both's squared errors (seeds, classes).

    Its interval allows for the seeds, and for which teachers happened to be judged.
    """
    own, others = np.sqrt(squared.mean(axis=1)), np.sqrt(reference.mean(axis=1))
    gaps = (squared.mean(axis=0) - reference.mean(axis=0)) / (own.mean() + others.mean() + 1e-12)
    sampling = (
        stats.norm.ppf((1 + CONFIDENCE) / 2)
        * np.linalg.norm(np.bincount(teacher, gaps - gaps.mean()))
        / len(gaps)
    )
    middle, reach = (
        float(own.mean() - others.mean()),
        float(np.linalg.norm([sampling, _reach(own), _reach(others)])),
    )
    return {"change": middle, "change_low": middle - reach, "change_high": middle + reach}


def _reach(values: Floats) -> float:
    if len(values) < 2:
        return 0.0
    return float(
        stats.t.ppf((1 + CONFIDENCE) / 2, len(values) - 1) * values.std(ddof=1) / np.sqrt(len(values))
    )
