"""teachers.csv: names, other ids for the same person, and profiles."""

from dataclasses import dataclass

import polars as pl

from termscore.campus.columns import folded, numbers, require, stacked, without_repeats
from termscore.campus.findings import Findings
from termscore.campus.identity import principals
from termscore.campus.tables import Table

REQUIRED = ("teacher",)
PROFILE = ("experience_years", "education", "workload", "leadership")


@dataclass(frozen=True)
class Staff:
    people: pl.DataFrame
    """A row for each person: `teacher_key`, `name`, the profile and the group columns."""
    aliases: dict[str, str]
    """From a folded id to the id of the person behind it, as the file spells that."""

    def person(self, column: str) -> pl.Expr:
        if not self.aliases:
            return pl.col(column)
        return folded(column).replace_strict(self.aliases, default=pl.col(column), return_dtype=pl.String)


def read_staff(tables: list[Table], group_columns: list[str], findings: Findings) -> Staff:
    details = list(dict.fromkeys(["name", *PROFILE, *group_columns]))
    rows = require(stacked(tables, ["teacher", "same_as", *details]), REQUIRED, findings)
    rows = rows.with_columns(
        *(numbers(rows, column, findings) for column in ("experience_years", "workload")),
        teacher_key=folded("teacher"),
        same_as_key=folded("same_as"),
    )
    rows = without_repeats(rows, ["teacher_key"], ["same_as_key", *details], "teacher {teacher}", findings)
    spellings = dict(rows.select("same_as_key", "same_as").iter_rows())
    spellings |= dict(rows.select("teacher_key", "teacher").iter_rows())
    heads: dict[str, str] = principals(rows.select("teacher_key", "same_as_key").drop_nulls().iter_rows())
    people = (
        rows.with_columns(_head=pl.col("teacher_key").replace(heads))
        .sort(pl.col("teacher_key") != pl.col("_head"), maintain_order=True)
        .group_by(teacher_key="_head")
        .agg(pl.col(details).drop_nulls().first())
    )
    return Staff(people, {key: spellings[head] for key, head in heads.items()})
