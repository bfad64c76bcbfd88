"""A campus as the models see it: a row for each class, in term order, with visible answers only."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from termscore_ml.methods.arrays import Floats, ratio

Ints = NDArray[np.integer]
Flags = NDArray[np.bool_]

KEY = ["term", "section", "teacher"]
LOWEST, HIGHEST = 1.0, 5.0
POINTS = np.arange(1.0, 6.0)
GRADE_CUTS = np.array([1.5, 2.5, 3.5, 4.5])
COUNT_COLUMNS = [f"count_{grade}" for grade in range(1, 6)]
ITEM_COLUMNS = ["item", "dimension", "part"]
DIMENSIONS = ("te", "ss", "cf", "cr", "cs")
PARTS = ("classroom", "extracurricular")

# A column's prefix says when it may be used.
KNOWN = "known:"  # known before the term starts
OUTCOME = "outcome:"  # known after it, and no formula of a declared overall item
GROUP = "group:"  # splits a model card's errors; never a feature


def grades(scores: Floats) -> Ints:
    """1 to 5; a tie goes up. Rounding keeps 4.5 from arriving as 4.4999999."""
    return np.digitize(np.round(scores, 6), GRADE_CUTS) + 1


@dataclass(frozen=True)
class Panel:
    """`classes` has term, term_index, starts_on, section, teacher, course, series, department, enrolled,
    overall, answers (for each overall item), spread (of single answers), and any prefixed columns.
    """

    classes: pl.DataFrame
    items: pl.DataFrame  # item, dimension, part: the students' questions
    counts: Floats  # (classes, items, 5 grades); zero where not asked or hidden
    means: Floats  # (classes, items); NaN there

    @classmethod
    def of_term(cls, classes: pl.DataFrame, items: pl.DataFrame, results: pl.DataFrame) -> "Panel":
        """`results` has class_no, as `classes` does, item_place (a row of `items`), mean and the five grade counts."""
        classes = classes.sort("section", "teacher")
        placed = results.join(classes.select("class_no").with_row_index("row"), on="class_no")
        cell = placed["row"].to_numpy(), placed["item_place"].to_numpy()
        counts = np.zeros((len(classes), len(items), len(POINTS)), np.float32)
        means = np.full(counts.shape[:2], np.nan)
        counts[cell] = placed.select(COUNT_COLUMNS).to_numpy()
        means[cell] = placed["mean"].to_numpy()
        return cls(classes, items, counts, means)

    @classmethod
    def stacked(cls, terms: Sequence["Panel"]) -> "Panel":
        """Terms in order, whose items and prefixed columns may differ."""
        classes = pl.concat([term.classes for term in terms], how="diagonal", rechunk=True)
        items = pl.concat([term.items for term in terms]).unique().sort(ITEM_COLUMNS)
        places = {item: place for place, item in enumerate(items.rows())}
        counts = np.zeros((len(classes), len(items), len(POINTS)), np.float32)
        means = np.full(counts.shape[:2], np.nan)
        for term, end in zip(terms, np.cumsum(list(map(len, terms))), strict=True):
            cells = slice(end - len(term), end), [places[item] for item in term.items.rows()]
            counts[cells], means[cells] = term.counts, term.means
        return cls(classes, items, counts, means)

    def __len__(self) -> int:
        return len(self.classes)

    def take(self, rows: Flags) -> "Panel":
        return Panel(self.classes.filter(rows), self.items, self.counts[rows], self.means[rows])

    def aimed_at(self, items: Flags) -> "Panel":
        """The same campus, with the pooled score of `items` standing as `overall`."""
        level, answers = self.pooled(items)
        shares = self.shares(items)
        variance = np.maximum(shares @ POINTS**2 - (shares @ POINTS) ** 2, 0)
        columns = {"overall": level, "answers": answers, "spread": np.sqrt(variance)}
        aimed = self.classes.with_columns(pl.Series(name, v, nan_to_null=True) for name, v in columns.items())
        return replace(self, classes=aimed)

    def pooled(self, items: Flags | slice = slice(None), less: Floats | float = 0) -> tuple[Floats, Floats]:
        """Each class's mean over the answers to `items`, each `less` so much, and its answers for each item."""
        answers = self.item_answers[:, items]
        total = answers.sum(axis=1)
        level = ratio((np.nan_to_num(self.means[:, items] - less) * answers).sum(axis=1), total)
        return level, ratio(total, (answers > 0).sum(axis=1))

    def shares(self, items: Flags) -> Floats:
        """The share of the answers to `items` at each grade: (classes, 5)."""
        pooled = np.einsum("cig,i->cg", self.counts, items.astype(np.float32)).astype(float)
        return ratio(pooled, pooled.sum(axis=1, keepdims=True))

    def numbers(self, column: str) -> Floats:
        return self.classes[column].cast(pl.Float64).fill_null(np.nan).to_numpy()

    def prefixed(self, prefix: str) -> dict[str, Floats]:
        names = sorted(name for name in self.classes.columns if name.startswith(prefix))
        return {name.removeprefix(prefix): self.numbers(name) for name in names}

    def codes(self, *columns: str) -> Ints:
        """A number for each distinct value, in order of first appearance: later terms change none."""
        if columns not in self._codes:
            numbered = self.classes.select(pl.int_range(pl.len()).alias("row"), *columns)
            first = numbered.select(pl.col("row").min().over(columns))["row"].to_numpy()
            self._codes[columns] = (np.cumsum(first == np.arange(len(self))) - 1)[first]
        return self._codes[columns]

    @cached_property
    def _codes(self) -> dict[tuple[str, ...], Ints]:
        return {}

    def item_flags(self, column: str, value: str) -> Flags:
        return (self.items[column].cast(pl.String).str.to_lowercase() == value).fill_null(False).to_numpy()

    def fingerprint(self, through: int) -> str:
        """A hash of all that a model could learn from the terms up to that one."""
        return hashlib.sha256(b"".join(self._term_hashes[: through + 1])).hexdigest()

    @cached_property
    def _term_hashes(self) -> list[bytes]:
        columns = {
            **{name: self.numbers(name) for name in ("overall", "answers", "spread", "enrolled")},
            **{name: getattr(self, name) for name in ("calendar_years", "teacher", "course", "department")},
            "section": self.codes("term", "section"),
            **self.prefixed(KNOWN),
            **self.prefixed(OUTCOME),
        }
        hashes = []
        for rows in self.term_rows:
            # Items and columns that only other terms have leave this one's hash as it is.
            asked = np.flatnonzero(self.item_answers[rows].any(axis=0))
            parts = {name: values[rows] for name, values in sorted(columns.items())}
            parts |= {self.item_names[i]: np.c_[self.means[rows, i], self.counts[rows, i]] for i in asked}
            digest = hashlib.sha256()
            for name, values in parts.items():
                if not (is_missing := np.isnan(values)).all():
                    digest.update(
                        name.encode() + np.where(is_missing, -1, values).astype(np.float32).tobytes()
                    )
            hashes.append(digest.digest())
        return hashes

    @cached_property
    def overall_items(self) -> Flags:
        return self.item_flags("dimension", "overall")

    @cached_property
    def asked_overall(self) -> Floats:
        """The overall score where it comes from an overall item, and so is no formula of the other items."""
        return np.where(self.item_answers[:, self.overall_items].any(axis=1), self.overall, np.nan)

    @cached_property
    def item_names(self) -> list[str]:
        return ["/".join(filter(None, row)) for row in self.items.iter_rows()]

    @cached_property
    def item_answers(self) -> Floats:
        return np.einsum("cig->ci", self.counts).astype(float)

    @cached_property
    def overall(self) -> Floats:
        return self.numbers("overall")

    @cached_property
    def answers(self) -> Floats:
        return np.where(self.is_scored, self.numbers("answers"), np.nan)

    @cached_property
    def is_scored(self) -> Flags:
        return ~np.isnan(self.overall)

    @cached_property
    def term(self) -> Ints:
        """Each class's term, counted from 0 among the terms present."""
        return self.codes("term")

    @cached_property
    def term_names(self) -> list[str]:
        return self.classes["term"].unique(maintain_order=True).to_list()

    @cached_property
    def term_rows(self) -> list[slice]:
        edges = np.searchsorted(self.term, np.arange(len(self.term_names) + 1)).tolist()
        return list(map(slice, edges[:-1], edges[1:]))

    @cached_property
    def calendar_years(self) -> Floats:
        return self.classes["starts_on"].cast(pl.Int64).to_numpy() / 365.25

    @cached_property
    def years(self) -> Floats:
        """Time since the first term. A gap counts as five years at most, so history fades but never vanishes."""
        return np.cumsum(np.clip(np.diff(self.calendar_years, prepend=self.calendar_years[:1]), 0, 5))

    @cached_property
    def teacher(self) -> Ints:
        return self.codes("teacher")

    @cached_property
    def course(self) -> Ints:
        return self.codes("series")

    @cached_property
    def department(self) -> Ints:
        return self.codes("department")

    @cached_property
    def pairing(self) -> Ints:
        """A teacher in one course."""
        return self.codes("teacher", "series")
