"""The contract's scores, computed from a campus's files in plain pandas, sharing no code with the product."""

import numpy as np
import pandas as pd

CLASS = ["term", "section", "teacher"]
GROUP_WEIGHTS = pd.Series({"student": 0.5, "peer": 0.2, "expert": 0.2})
DIMENSIONS = ["TE", "SS", "CF", "CR"]


def read_all(folder):
    tables = [pd.read_csv(path) for path in sorted(folder.glob("*"))]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def classes_of(campus):
    rows = read_all(campus / "sections")
    if "role" in rows:
        rows = rows[(rows.role != "coordinator") & rows.same_as.isna()]
    ranks = rows.groupby(["term", "department"]).enrolled
    return rows.assign(cs=1 + 4 * (ranks.rank() - 0.5) / ranks.transform("count"))


def item_totals(campus):
    """Answers and points on the 1-5 scale, for each class, rater group, item and stage."""
    items = pd.read_csv(campus / "items.csv").reindex(columns=["item", "dimension", "low", "high", "reverse"])
    key = [*CLASS, "rater", "stage"]
    counts, responses = read_all(campus / "counts"), read_all(campus / "responses")
    counts["stage"] = counts.get("stage", "final")
    answers = counts.melt([*key, "item"], list(counts.filter(regex=r"^n\d+$")), "option", "n").dropna()
    answers["value"] = answers.option.str[1:].astype(int)
    if len(responses):
        singles = responses.melt(key, [item for item in items.item if item in responses], "item").dropna()
        answers = pd.concat([answers, singles.assign(n=1)])
    answers = answers.merge(items, on="item")
    place = (answers.value - answers.low) / (answers.high - answers.low)
    answers["points"] = answers.n * (1 + 4 * np.where(answers.reverse.eq(True), 1 - place, place))
    totals = answers.groupby([*key, "item", "dimension"], as_index=False)[["n", "points"]].sum()
    totals = totals[totals.n > 0].merge(classes_of(campus)[[*CLASS, "department"]], on=CLASS)
    return totals.assign(is_visible=(totals.rater != "student") | (totals.n >= 5))


def pooled(rows, by):
    sums = rows.groupby(by)[["points", "n"]].sum()
    return sums.points / sums.n


def scores(campus, totals, unit):
    final = totals[totals.stage == "final"]
    visible, students = final[final.is_visible], final[final.rater == "student"]
    result = classes_of(campus).groupby(unit)[["cs"]].mean()
    by_class = students.groupby([*CLASS, "department"]).agg(n=("n", "max"), is_visible=("is_visible", "any"))
    counted = by_class if unit == CLASS else by_class[by_class.is_visible]
    result["responses"] = counted.groupby(unit).n.sum().reindex(result.index, fill_value=0)
    overall = ["overall"] if "overall" in set(totals.dimension) else DIMENSIONS
    result["overall"] = pooled(students[students.is_visible & students.dimension.isin(overall)], unit)
    for dimension in DIMENSIONS:
        groups = pooled(visible[visible.dimension == dimension], [*unit, "rater"]).unstack()
        groups = groups.reindex(columns=[*GROUP_WEIGHTS.index, "self"])
        others = groups[GROUP_WEIGHTS.index]
        mean = (others * GROUP_WEIGHTS).sum(axis=1, min_count=1) / (others.notna() * GROUP_WEIGHTS).sum(
            axis=1
        )
        result[dimension.lower()] = 0.9 * mean + 0.1 * groups["self"].fillna(mean)
    result["tae"] = result[[name.lower() for name in DIMENSIONS]].mean(axis=1).fillna(result.overall)
    result["grade"] = (1 + np.digitize(result.tae.round(9), [1.5, 2.5, 3.5, 4.5])).astype(float)
    result.loc[result.tae.isna(), "grade"] = np.nan
    return result


def assert_published_as_computed(workspace, campus):
    totals = item_totals(campus)
    terms = workspace.view("terms").query("state == 'published'").term
    assert len(terms)
    units = {"class": CLASS, "teacher": ["term", "teacher"], "department": ["term", "department"]}
    for level, unit in units.items():
        expected = scores(campus, totals, unit).loc[lambda rows: rows.index.isin(terms, level="term")]
        published = workspace.view(f"{level}_scores", *unit)[expected.columns].astype(float)
        pd.testing.assert_frame_equal(
            published, expected, check_dtype=False, check_index_type=False, rtol=0, atol=1e-8
        )
    key = [*CLASS, "rater", "item", "stage"]
    expected = (
        totals[totals.is_visible & (totals.term.isin(terms) | (totals.stage != "final"))]
        .set_index(key)
        .sort_index()
    )
    published = (
        workspace.query(f"select {', '.join(key)}, answers, mean from scores.item_results")
        .set_index(key)
        .sort_index()
    )
    assert published.index.equals(expected.index)
    np.testing.assert_array_equal(published.answers, expected.n)
    np.testing.assert_allclose(published["mean"], expected.points / expected.n, rtol=0, atol=1e-8)
