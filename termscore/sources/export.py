"""One tool's table, before it is mapped: columns that answer to several names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import polars as pl

from termscore.campus.sheets import ROW, Sheet, normalise_header, tidy
from termscore.campus.workbooks import cell_text
from termscore.errors import InputError


@dataclass
class Export:
    """`names` gives each column of `rows` its names, the most stable first and the most readable last."""

    name: str
    rows: pl.DataFrame
    names: dict[str, list[str]]
    # The column that gives a field unless the mapping says otherwise.
    defaults: dict[str, str] = field(default_factory=dict)
    # The tool's own columns, which hold no answers.
    bookkeeping: set[str] = field(default_factory=set)
    time_zone: str | None = None
    notices: list[str] = field(default_factory=list)

    @classmethod
    def of_sheet(cls, sheet: Sheet, name: str) -> "Export":
        names = {str(place): [cell or f"column {place + 1}"] for place, cell in enumerate(sheet.header)}
        return cls(name, sheet.rows, names)

    @classmethod
    def of_records(
        cls, records: Sequence[Sequence[object]], names: Sequence[list[str]], name: str
    ) -> "Export":
        schema = {str(place): pl.String for place in range(len(names))}
        rows = pl.DataFrame(
            [[cell_text(cell) for cell in record] for record in records], schema, orient="row"
        )
        rows = rows.select(tidy(pl.all().str.replace_all("\0", "", literal=True)))
        numbered = rows.with_columns(pl.int_range(1, pl.len() + 1).alias(ROW))
        return cls(name, numbered, dict(zip(schema, names, strict=True)))

    def find_all(self, *wanted: str) -> list[str]:
        keys = set(map(normalise_header, wanted))
        return [
            column
            for column, names in self.names.items()
            if not keys.isdisjoint(map(normalise_header, names))
        ]

    def first(self, *wanted: str) -> str | None:
        return next(iter(self.find_all(*wanted)), None)

    def column(self, wanted: str) -> pl.Series:
        found = self.find_all(wanted)
        if not found:
            raise InputError(f"{self.name}: missing column {wanted!r}")
        if len(found) > 1:
            distinct = dict.fromkeys(self.names[column][0] for column in found)
            remedy = f"map one of {', '.join(distinct)}" if len(distinct) == len(found) else "rename one"
            raise InputError(f"{self.name}: {len(found)} columns are called {wanted!r}; {remedy}")
        return self.rows[found[0]]

    def add_constants(self, constants: Mapping[str, object]) -> "Export":
        for name, value in constants.items():
            self.rows = self.rows.with_columns(pl.lit(cell_text(value) or None, pl.String).alias(name))
            self.names[name] = [name]
        return self

    def leave_out(self, is_unwanted: pl.Expr | pl.Series, what: str) -> None:
        kept = self.rows.filter(~is_unwanted.fill_null(False))
        if count := self.rows.height - kept.height:
            self.notices.append(f"{self.name}: left out {count:,} {what}")
        self.rows = kept
