"""Whether rater groups agree, and whether items hang together.

Tables have a row for each teacher or response and a column for each group or item. Incomplete rows are
dropped and counted. A figure that the data cannot give is NaN.
"""

from math import nan
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from termscore_ml.methods.arrays import Floats, ratio

MIN_EXPECTED_COUNT = 5
PERMUTATIONS = 999


class Significance(NamedTuple):
    statistic: float
    df: int
    p: float
    rows: int
    dropped: int = 0
    is_permuted: bool = False


class Icc(NamedTuple):
    agreement: float  # ICC(2,1), with its 95% interval
    low: float
    high: float
    forms: Floats  # one-way, agreement and consistency for one rater; then for the mean of the raters
    rows: int
    dropped: int


class Alpha(NamedTuple):
    alpha: float
    rows: int
    dropped: int


def chi_square(counts: ArrayLike) -> Significance:
    """Pearson's test of a table of counts, without its empty rows and columns. `rows` is the total count."""
    from scipy.stats import chi2_contingency

    table = np.asarray(counts, dtype=float)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    if min(table.shape) < 2:
        return Significance(nan, 0, nan, int(table.sum()))
    test = chi2_contingency(table, correction=False)
    return Significance(float(test.statistic), int(test.dof), float(test.pvalue), int(table.sum()))


def grade_chi_square(grades: ArrayLike, seed: int = 0) -> Significance:
    """Do the groups give each grade equally often? A large p does not show that they agree on any teacher.

    If an expected count is under 5, p comes from shuffling the groups within each teacher.
    """
    table, dropped = _complete_rows(grades)
    if min(table.shape) < 2:
        return Significance(nan, 0, nan, len(table), dropped)
    levels, codes = np.unique(table, return_inverse=True)
    codes = codes.astype(np.min_scalar_type(len(levels)))

    def tally(graded: np.ndarray) -> Floats:
        return np.stack([(graded == level).sum(axis=-2) for level in range(len(levels))], axis=-1)

    counts = tally(codes)
    result = chi_square(counts)._replace(rows=len(table), dropped=dropped)
    expected = counts.mean(axis=0)
    if not result.df or expected.min() >= MIN_EXPECTED_COUNT:
        return result
    shuffled = np.random.default_rng(seed).permuted(np.tile(codes, (PERMUTATIONS, 1, 1)), axis=-1)
    statistics = ((tally(shuffled) - expected) ** 2 / expected).sum(axis=(1, 2))
    as_extreme = int((statistics >= result.statistic - 1e-9).sum())
    return result._replace(p=(1 + as_extreme) / (1 + PERMUTATIONS), is_permuted=True)


def friedman(scores: ArrayLike) -> Significance:
    """Is one group more lenient than another? Unlike SciPy's test, this takes two groups as well."""
    from scipy.stats import chi2, rankdata

    table, dropped = _complete_rows(scores)
    rows, groups = table.shape
    if min(rows, groups) < 2:
        return Significance(nan, 0, nan, rows, dropped)
    # Rounded, so that means which are equal on paper tie.
    ranks = rankdata(table.round(12), axis=1) - (groups + 1) / 2
    statistic = float(ratio((groups - 1) * (ranks.sum(axis=0) ** 2).sum(), (ranks**2).sum()))
    return Significance(statistic, groups - 1, float(chi2.sf(statistic, groups - 1)), rows, dropped)


def icc(scores: ArrayLike) -> Icc:
    """Do the groups agree on each teacher? The intraclass correlations of Shrout and Fleiss."""
    table, dropped = _complete_rows(scores)
    n, k = table.shape
    if min(n, k) < 2 or np.ptp(table) < 1e-12:
        return Icc(nan, nan, nan, np.full(6, nan), n, dropped)
    within_rows = table - table.mean(axis=1, keepdims=True)
    mean_squares = np.array(
        [
            k * table.mean(axis=1).var(ddof=1),
            n * table.mean(axis=0).var(ddof=1),
            ((within_rows - within_rows.mean(axis=0)) ** 2).sum() / ((n - 1) * (k - 1)),
            table.var(axis=1, ddof=1).mean(),
        ]
    )
    # Rounding error must not stand in for a variance that is zero.
    msr, msc, mse, msw = np.where(mean_squares > 1e-20, mean_squares, 0)
    signal = msr - np.array([msw, mse, mse])
    mean_of_k = np.array([msr, msr + (msc - mse) / n, msr])
    single = np.array([msr + (k - 1) * msw, msr + (k - 1) * mse + k * (msc - mse) / n, msr + (k - 1) * mse])
    forms = np.concatenate([ratio(signal, single), ratio(signal, mean_of_k)])
    agreement = float(forms[1])
    return Icc(agreement, *_agreement_interval(agreement, n, k, msr, msc, mse), forms, n, dropped)


def cronbach_alpha(answers: ArrayLike, *, pairwise: bool = False) -> Alpha:
    """Do the items measure one thing? Reverse-code them first. `pairwise` uses incomplete rows too."""
    table, dropped = (np.asarray(answers, dtype=float), 0) if pairwise else _complete_rows(answers)
    present, filled = np.isfinite(table).astype(float), np.nan_to_num(table)
    alpha = alpha_from_moments(present.T @ present, filled.T @ present, filled.T @ filled)
    return Alpha(float(alpha), len(table), dropped)


def alpha_from_moments(counts: ArrayLike, sums: ArrayLike, products: ArrayLike) -> Floats:
    """Cronbach's alpha from summed products of answers (..., items, items), which add up over classes.

    From complete forms, `counts` is (...) and `sums` is (..., items). Otherwise both are shaped like
    `products`: [i, j] counts the forms that answer both items, and sums their answers to item i.
    """
    n, totals, cross = (np.asarray(moment, dtype=float) for moment in (counts, sums, products))
    if totals.ndim < cross.ndim:
        n, totals = n[..., None, None], totals[..., None]
    covariance = ratio(cross - ratio(totals * totals.mT, n), n - 1)
    total = covariance.sum(axis=(-2, -1))
    total = np.where(total > 1e-12 * ratio(cross, n).trace(axis1=-2, axis2=-1), total, nan)
    return alpha_from_variances(cross.shape[-1], covariance.trace(axis1=-2, axis2=-1), total)


def alpha_from_variances(items: int, summed_variances: ArrayLike, total_variance: ArrayLike) -> Floats:
    """Cronbach's alpha from the sum of the items' variances, and the variance of a form's total."""
    return ratio(items, items - 1) * (1 - ratio(summed_variances, total_variance))


def fleiss_kappa(grades: ArrayLike) -> float:
    """How often the raters give a teacher the very same grade, beyond chance. Near misses do not count."""
    from statsmodels.stats import inter_rater

    table, _ = _complete_rows(grades)
    if min(table.shape) < 2 or np.ptp(table) == 0:
        return nan
    return float(inter_rater.fleiss_kappa((table[..., None] == np.unique(table)).sum(axis=1)))


def _agreement_interval(p: float, n: int, k: int, msr: float, msc: float, mse: float) -> tuple[float, float]:
    from scipy.stats import f

    if p == 1:
        return p, p
    a = k * p / (n * (1 - p))
    between, residual = a * msc, (1 + (n - 1) * a) * mse
    df = ratio((between + residual) ** 2, between**2 / (k - 1) + residual**2 / ((n - 1) * (k - 1)))
    pooled = k * msc + (k * n - k - n) * mse
    # The lower bound's quantile enters as its reciprocal, which stays finite as df nears zero.
    quantiles = f.ppf([0.025, 0.975], df, n - 1)
    low, high = ratio(n * (quantiles * msr - mse), pooled + n * quantiles * msr)
    return float(low), float(high)


def _complete_rows(values: ArrayLike) -> tuple[Floats, int]:
    table = np.asarray(values, dtype=float)
    if table.ndim != 2 or np.isinf(table).any():
        raise ValueError("expected a table of finite numbers, with NaN for those that are missing")
    is_complete = ~np.isnan(table).any(axis=1)
    return table[is_complete], int((~is_complete).sum())
