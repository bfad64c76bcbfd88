"""The figures that the suites judge. Each term is compared only with earlier terms that are not blocked."""

import polars as pl

from termscore.campus.settings import GateLimits
from termscore.warehouse.frames import Reader

RECENT_TERMS = 3

TERMS = """
    select
        edition_id, term_index, state, deliveries.count_classes as source_classes,
        audit.count_classes, count_over_enrolled, share_hidden, share_without_feedback, response_rate,
        count_missing_items,
        case when edition_id not in (select edition_id from raw.held_counts)
            then deliveries.count_answers - coalesce(audit.count_answers, 0) end as answers_unaccounted
    from ledger.run_terms
    inner join ledger.editions using (edition_id)
    inner join ledger.deliveries using (delivery_id)
    left join build.audit_terms as audit using (edition_id)
    where run_terms.run_id = {run_id} and state in ('published', 'due')
    order by term_index
"""
ITEMS = """
    select edition_id, item || ' (' || rater || ')' as subject, count_classes, answers, mean
    from build.int_item_norms where department is null
"""
LEVELS = """
    select edition_id, 'feature_' || lower(dimension) as table_name, sum(points) / nullif(sum(evidence), 0) as level
    from build.int_teacher_dimensions group by edition_id, dimension
"""


class Batches:
    def __init__(self, read: Reader, run_id: int, limits: GateLimits) -> None:
        self.read, self.limits = read, limits
        self.terms = read(TERMS, run_id=run_id)
        self.due = self.terms.filter(state="due")["edition_id"].to_list()
        self.items, self.levels = read(ITEMS), read(LEVELS)
        self.tallies: dict[str, pl.DataFrame] = {}

    def of(self, table: str, grain: str, blocked: set[int]) -> pl.DataFrame:
        """A table's `rows` must be asked for before its `terms`."""
        if grain == "rows":
            return self._rows(table)
        terms = self.terms.with_columns(is_history=~pl.col("edition_id").is_in(list(blocked)))
        if grain == "items":
            figures = self._item_shifts(terms)
        elif table == "audit_terms":
            figures = _with_recent(terms, "response_rate")
            figures = figures.with_columns(response_rate_fall=pl.col("recent") - pl.col("response_rate"))
        else:
            figures = self._feature_terms(terms, table)
        return figures.filter(state="due")

    def _rows(self, table: str) -> pl.DataFrame:
        query = f"select edition_id, level, spread from build.{table} where edition_id = any({{due}})"
        rows = self.read(query, due=self.due)
        self.tallies[table] = rows.group_by("edition_id").agg(
            count_rows=pl.len(), count_scored=pl.count("level")
        )
        return rows

    def _feature_terms(self, terms: pl.DataFrame, table: str) -> pl.DataFrame:
        levels = self.levels.filter(table_name=table)
        figures = _with_recent(
            terms.join(levels, on="edition_id", how="left", maintain_order="left"), "level"
        )
        shown = pl.col("count_classes") * (1 - pl.col("share_hidden"))
        is_asked = (pl.col("count_scored") > 0) | (table == "feature_cs")
        return figures.join(self.tallies[table], on="edition_id", how="left").with_columns(
            rows_unaccounted=pl.col("source_classes") - pl.col("count_rows").fill_null(0),
            share_complete=pl.when(is_asked, shown > 0).then((pl.col("count_scored") / shown).clip(0, 1)),
            level_shift=(pl.col("level") - pl.col("recent")).abs(),
        )

    def _item_shifts(self, terms: pl.DataFrame) -> pl.DataFrame:
        items = self.items.join(
            terms.select("edition_id", "term_index", "state", "is_history"), on="edition_id"
        )
        history = (
            _earlier(items, ["subject"])
            .group_by("edition_id", "subject")
            .agg(
                history=(pl.col("mean_then") * pl.col("answers_then")).sum() / pl.col("answers_then").sum(),
                history_classes=pl.col("count_classes_then").sum(),
            )
        )
        shift = (pl.col("mean") - pl.col("history")).abs().round(9)
        is_established = (
            pl.min_horizontal("count_classes", "history_classes") >= self.limits.min_classes_for_shift
        )
        return (
            items.join(history, on=["edition_id", "subject"])
            .with_columns(shift=shift, established_shift=pl.when(is_established).then(shift))
            .sort("subject")
        )


def _earlier(rows: pl.DataFrame, on: list[str]) -> pl.DataFrame:
    """Each due row beside each row of an earlier term that counts as history, whose columns end in `_then`."""
    now, then = rows.filter(state="due"), rows.filter("is_history")
    pairs = now.join(then, on=on, suffix="_then") if on else now.join(then, how="cross", suffix="_then")
    return pairs.filter(pl.col("term_index_then") < pl.col("term_index"))


def _with_recent(terms: pl.DataFrame, column: str) -> pl.DataFrame:
    recent = pl.col(f"{column}_then").sort_by("term_index_then").drop_nulls().tail(RECENT_TERMS).mean()
    means = _earlier(terms, []).group_by("edition_id").agg(recent=recent)
    return terms.join(means, on="edition_id", how="left")
