"""Cuts each feedback file into a parcel for each of its terms, checking on the way all that needs only the file."""

import polars as pl

from termscore.campus import counts, feedback, responses
from termscore.campus.findings import Findings
from termscore.campus.settings import Settings
from termscore.campus.tables import Table

# All other text repeats, and as categories takes a quarter of the memory.
MOSTLY_DISTINCT = ("response", "comment")


def parcels_of(
    table: Table,
    kind: str,
    calendar: pl.DataFrame,
    questionnaire: pl.DataFrame,
    settings: Settings,
    findings: Findings,
) -> dict[str, pl.DataFrame]:
    if kind == "counts":
        rows = feedback.with_term_and_rater(counts.read_counts(table, findings), calendar, findings)
    else:
        rows = responses.read_responses(table, questionnaire, findings)
        rows = feedback.with_term_and_rater(rows, calendar, findings)
        rows = responses.within_term(rows, calendar, settings, findings)
    rows = rows.with_columns(pl.col(pl.String).exclude(MOSTLY_DISTINCT).cast(pl.Categorical))
    return {str(term): part for (term,), part in rows.partition_by("term", as_dict=True).items()}


def unpacked(parcels: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(parcels, how="diagonal", rechunk=True).cast({pl.Categorical: pl.String})
