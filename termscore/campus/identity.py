"""Settles which ids name the same person, section, course or department."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import TypeVar

import polars as pl

from termscore.campus.columns import folded
from termscore.campus.findings import Findings

Id = TypeVar("Id", bound=Hashable)


def principals(links: Iterable[tuple[Id, Id]]) -> dict[Id, Id]:
    """For each id in a `same_as` link, the one that stands for its whole group.

    Links may run one way, both ways or in a chain. The group is named by an id that points to no other.
    """
    pairs = [(source, target) for source, target in links if source != target]
    groups: dict[Id, set[Id]] = defaultdict(set)
    for source, target in pairs:
        merged = groups[source] | groups[target] | {source, target}
        groups.update(dict.fromkeys(merged, merged))
    pointing = {source for source, _ in pairs}
    return {name: min(group, key=lambda one: (one in pointing, str(one))) for name, group in groups.items()}


def with_one_spelling(
    rows: pl.DataFrame, column: str, findings: Findings, within: tuple[str, ...] = ()
) -> pl.DataFrame:
    """Ids that differ only in case or spacing take the earliest term's commonest spelling."""
    distinct = rows.select(pl.col(column).unique())
    if distinct.select(folded(column).n_unique()).item() == distinct.height:
        return rows
    spellings = (
        rows.group_by(*within, column)
        .agg(_first=pl.col("term_index").min(), _count=pl.len())
        .sort("_first", "_count", column, descending=[False, True, False])
        .select(*within, column, _usual=pl.col(column).first().over(*within, folded(column)))
        .filter(pl.col(column) != pl.col("_usual"))
    )
    if spellings.is_empty():
        return rows
    rows = rows.join(spellings, on=[*within, column], how="left", maintain_order="left")
    findings.note(rows.drop_nulls("_usual"), f"{column} '{{{column}}}' is taken to be '{{_usual}}'")
    return rows.with_columns(pl.coalesce("_usual", column).alias(column)).drop("_usual")
