"""Reads the suites in `expectations/`, and runs them with Great Expectations on many terms at once."""

import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import polars as pl
import yaml

from termscore.workspace import resource

os.environ["GX_ANALYTICS_ENABLED"] = "false"
with warnings.catch_warnings(action="ignore"):
    import great_expectations as gx
    from great_expectations.data_context.types.base import ProgressBarsConfig
    from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

SEVERITIES = {"critical": "block", "warning": "warn"}


@dataclass(frozen=True)
class Suite:
    tables: list[str]
    grain: str
    """What a row of the batch is: one of a table's `rows`, one of its `terms`, or one of a term's `items`."""
    rules: list[dict[str, Any]]


def read_suites() -> list[Suite]:
    files = [yaml.safe_load(path.read_bytes()) for path in sorted(resource("expectations").glob("*.yml"))]
    return [
        Suite(file["tables"], grain, rules)
        for file in files
        for grain, rules in file.items()
        if grain != "tables"
    ]


class Judge:
    def __init__(self, limits: dict[str, Any]) -> None:
        context = gx.get_context(mode="ephemeral")
        context.variables.progress_bars = ProgressBarsConfig(globally=False)
        asset = context.data_sources.add_pandas("features").add_dataframe_asset("terms")
        self.batches = asset.add_batch_definition_whole_dataframe("due")
        self.limits = limits

    def results(
        self, suite: Suite, batches: list[pl.DataFrame], editions: list[int]
    ) -> Iterator[dict[str, Any]]:
        """A result for each rule, table and edition. Only counts and term-wide figures leave, never a row's value.

        `batches` has a frame for each table. They are judged as one, since GX costs most for each call.
        """
        judged = ["edition_id", "subject", *{rule["kwargs"]["column"] for rule in suite.rules}]
        rows = pl.concat(
            (
                batch.select(pl.selectors.by_name(judged, require_all=False), _table=place)
                for place, batch in enumerate(batches)
            ),
            how="vertical_relaxed",
        )
        rules = [ExpectationConfiguration(**rule).to_domain_obj() for rule in suite.rules]
        verdict = self.batches.get_batch({"dataframe": rows.to_pandas()}).validate(
            gx.ExpectationSuite(suite.grain, rules),
            expectation_parameters=self.limits,
            result_format={"result_format": "COMPLETE", "return_unexpected_index_query": False},
        )
        for result in verdict.results:
            rule, found = result.expectation_config, result.result
            assert rule is not None
            failing = found.get("unexpected_index_list") or []
            # A rule that broke must not pass for bad data, nor for good.
            if found.get("unexpected_count") != len(failing):
                raise RuntimeError(
                    f"{suite.tables}: '{rule.description}' could not be run: {result.exception_info}"
                )
            column = rule.kwargs["column"]
            is_failing = pl.col("_is_failing")
            subject = pl.col("subject").filter(is_failing).str.join(", ") if "subject" in rows else pl.lit("")
            by_edition = (
                rows.with_columns(_is_failing=pl.int_range(pl.len()).is_in(failing))
                .group_by("_table", "edition_id")
                .agg(
                    success=~is_failing.any(),
                    observed=is_failing.sum() if suite.grain == "rows" else pl.col(column).max().round(2),
                    subject=subject,
                )
                .rows_by_key(["_table", "edition_id"], named=True, unique=True)
            )
            for (place, table), edition_id in product(enumerate(suite.tables), editions):
                seen = by_edition.get((place, edition_id), {"success": True, "observed": None, "subject": ""})
                yield {
                    **seen,
                    "edition_id": edition_id,
                    "suite": table,
                    "expectation": f"{rule.type}({column})",
                    "subject": seen["subject"] or None,
                    "severity": SEVERITIES[rule.severity.value],
                    "meaning": rule.description,
                    "advice": rule.meta["advice"],
                }
