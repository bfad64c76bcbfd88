"""What the validator has to say: problems, which refuse the input, and notices, which do not."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from termscore.campus.tables import ROW
from termscore.errors import InputError

FILE = "_file"
ROWS_SHOWN = 20
LONGEST_VALUE_SHOWN = 80


class Alike(NamedTuple):
    """Rows that have one thing to be said of them."""

    first: list[tuple[str, int, str]]
    """The file, row and words of the earliest few."""
    count_rows: int


@dataclass
class Findings:
    problems: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    refused: dict[tuple[str, str], Alike] = field(default_factory=dict)
    noted: dict[tuple[str, str], Alike] = field(default_factory=dict)

    @property
    def has_problems(self) -> bool:
        return bool(self.problems or self.refused)

    def refuse(self, rows: pl.DataFrame, column: str, cause: str) -> None:
        """A problem for each of `rows`. `{name}` in the cause stands for that cell of the row."""
        if rows.height:
            _add(self.refused, (column, cause), _alike(rows, cause))

    def drop(self, rows: pl.DataFrame, is_bad: pl.Expr, column: str, cause: str) -> pl.DataFrame:
        """Refuse the bad rows and return the rest, so that checking can go on."""
        if not rows.select(is_bad.any()).item():
            return rows
        self.refuse(rows.filter(is_bad), column, cause)
        return rows.remove(is_bad)

    def note(self, rows: pl.DataFrame, what: str) -> None:
        """One notice for all of `rows`, naming the first."""
        if rows.height:
            _add(self.noted, ("", what), _alike(rows, what))

    def absorb(self, other: "Findings") -> None:
        """Files and terms are checked apart, and reported as one."""
        self.problems += other.problems
        self.notices += other.notices
        for ours, theirs in ((self.refused, other.refused), (self.noted, other.noted)):
            for key, alike in theirs.items():
                _add(ours, key, alike)

    @contextmanager
    def catching(self, where: str = "") -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.problems.extend(f"{where}{line}" for line in str(error).splitlines())

    def problem_lines(self) -> list[str]:
        lines = [*self.problems]
        for (column, _), (first, count) in self.refused.items():
            lines += [f"{file}, row {row}, column {column}: {words}" for file, row, words in first]
            if count > len(first):
                lines.append(f"... and {count - len(first):,} more rows like that")
        return lines

    def notice_lines(self) -> list[str]:
        lines = list(dict.fromkeys(self.notices))
        for first, count in self.noted.values():
            file, row, words = first[0]
            others = f" (and {count - 1:,} more)" if count > 1 else ""
            lines.append(f"{file}, row {row}{others}: {words}")
        return lines

    def refusal(self) -> InputError:
        return InputError(
            "\n  ".join(["The input was refused, and nothing was changed:", *self.problem_lines()])
        )


def _alike(rows: pl.DataFrame, text: str) -> Alike:
    first = rows.sort(FILE, ROW).head(ROWS_SHOWN).iter_rows(named=True)
    return Alike([(row[FILE], row[ROW], _fill(text, row)) for row in first], rows.height)


def _add(found: dict[tuple[str, str], Alike], key: tuple[str, str], more: Alike) -> None:
    known = found.get(key, Alike([], 0))
    found[key] = Alike(sorted(known.first + more.first)[:ROWS_SHOWN], known.count_rows + more.count_rows)


def _fill(text: str, row: dict[str, object]) -> str:
    return text.format_map({name: _printable(value) for name, value in row.items()})


def _printable(value: object) -> str:
    text = "(empty)" if value is None else str(value)[:LONGEST_VALUE_SHOWN]
    return "".join(character if character.isprintable() else " " for character in text)
