"""The things that are scored: each class, teacher and department of a term, numbered as `unit`."""

from dataclasses import dataclass

import polars as pl

KEYS = ("level", "section", "teacher", "department")


@dataclass(frozen=True)
class Units:
    rows: pl.DataFrame
    """A row for each unit: its KEYS, and what the roster alone says of it."""
    members: pl.DataFrame
    """Each `unit` with each `class_no` in it."""

    def of_level(self, level: str) -> pl.DataFrame:
        return self.rows.filter(level=level)

    def spread(self, pools: pl.DataFrame) -> pl.DataFrame:
        """Each pool, once for each unit that its class is in."""
        return self.members.join(pools, on="class_no", maintain_order="left_right")


def units_of(classes: pl.DataFrame) -> Units:
    is_shown, has_enrolment = ~pl.col("is_hidden"), pl.col("enrolled") > 0
    totals = {
        "class_nos": pl.col("class_no"),
        "count_classes": pl.len(),
        "count_visible_classes": is_shown.sum(),
        "count_excluded_classes": pl.col("is_excluded").sum(),
        "responses": pl.col("responses").filter(is_shown).sum(),
        "enrolled": pl.when(pl.col("enrolled").count() > 0).then(pl.col("enrolled").sum()),
        "response_rate": pl.col("responses").filter(has_enrolment).sum() / pl.col("enrolled").sum(),
        "cs": pl.col("cs").mean(),
    }
    # A teacher belongs to the department in which they have the most classes.
    home = pl.col("department").mode().min()
    levels = {
        "class": classes.with_columns(class_nos=pl.concat_list("class_no")),
        "teacher": classes.group_by("teacher", maintain_order=True).agg(department=home, **totals),
        "department": classes.group_by("department", maintain_order=True).agg(**totals),
    }
    rows = pl.concat(
        [of_level.with_columns(level=pl.lit(level)) for level, of_level in levels.items()],
        how="diagonal_relaxed",
    ).with_row_index("unit")
    members = rows.select("unit", class_no="class_nos").explode("class_no")
    return Units(rows.drop("class_nos", "class_no"), members)
