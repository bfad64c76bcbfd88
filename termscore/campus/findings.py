"""What the validator has to say: problems, which refuse the input, and notices, which do not."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import polars as pl

from termscore.campus.tables import ROW
from termscore.errors import InputError

FILE = "_file"
ROWS_SHOWN = 20
LONGEST_VALUE_SHOWN = 80


@dataclass
class Findings:
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    def refuse(self, rows: pl.DataFrame, column: str, cause: str) -> None:
        """A problem for each of `rows`. `{name}` in the cause stands for that cell of the row."""
        for row in rows.sort(FILE, ROW).head(ROWS_SHOWN).iter_rows(named=True):
            self.problems.append(f"{row[FILE]}, row {row[ROW]}, column {column}: {_fill(cause, row)}")
        if rows.height > ROWS_SHOWN:
            self.problems.append(f"... and {rows.height - ROWS_SHOWN:,} more rows like that")

    def drop(self, rows: pl.DataFrame, is_bad: pl.Expr, column: str, cause: str) -> pl.DataFrame:
        """Refuse the bad rows and return the rest, so that checking can go on."""
        bad = rows.filter(is_bad)
        self.refuse(bad, column, cause)
        return rows.remove(is_bad) if bad.height else rows

    def note(self, rows: pl.DataFrame, what: str) -> None:
        """One notice for all of `rows`, naming the first."""
        if rows.height:
            row = rows.sort(FILE, ROW).row(0, named=True)
            others = f" (and {rows.height - 1:,} more)" if rows.height > 1 else ""
            self.notices.append(f"{row[FILE]}, row {row[ROW]}{others}: {_fill(what, row)}")

    @contextmanager
    def catching(self, where: str = "") -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.problems.extend(f"{where}{line}" for line in str(error).splitlines())

    def refusal(self) -> InputError:
        return InputError("\n  ".join(["The input was refused, and nothing was changed:", *self.problems]))


def _fill(text: str, row: dict[str, object]) -> str:
    return text.format_map({name: _printable(value) for name, value in row.items()})


def _printable(value: object) -> str:
    text = "(empty)" if value is None else str(value)[:LONGEST_VALUE_SHOWN]
    return "".join(character if character.isprintable() else " " for character in text)
