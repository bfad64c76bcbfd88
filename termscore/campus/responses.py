"""responses/: a row for each rater. Ids and times serve the checks here, and go no further."""

import re
from datetime import timedelta

import polars as pl

from termscore.campus import feedback
from termscore.campus.columns import YES_OR_NO, folded, stacked, without_repeats
from termscore.campus.findings import FILE, Findings
from termscore.campus.questionnaire import MOST_OPTIONS, RESPONSE_COLUMNS
from termscore.campus.settings import Settings
from termscore.campus.tables import ROW, Table
from termscore.campus.values import is_not_applicable, to_numbers, to_times

CONTENT = ("response", "submitted_at", "options", "comment")
NOT_APPLICABLE = 0
ABOUT_THE_RATER = re.compile(
    r"(^|_)(id|no|number|name|email|student|respondent|age|year|gender|sex|ip|latitude|longitude|index)($|_)"
)
# Fewer rows than this may all match another file's by chance.
SMALLEST_EXPORT = 20


def read_responses(table: Table, questionnaire: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """Columns that are neither the contract's nor an item's are left behind."""
    items = set(questionnaire["item_key"])
    _account_for_other_columns(table, items, findings)
    cells = {name: f"item {name}" for name in table.rows.columns if name in items}
    rows = stacked([table], [*RESPONSE_COLUMNS, *cells]).rename(cells)
    return rows.filter(pl.any_horizontal(pl.col("comment", *cells.values()).is_not_null()))


def check_responses(rows: pl.DataFrame, items: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """A term's rows with their answers as a list, `options`, in the order of its items; each rater once."""
    cells = [name for name in rows.columns if name.startswith("item ")]
    for name in sorted(set(cells) - {f"item {key}" for key in items["item_key"]}):
        answered = rows.filter(rows[name].is_not_null() & ~is_not_applicable(rows[name]))
        findings.refuse(answered, name.removeprefix("item "), "items.csv has no such item for {term}")
    options = [_options(rows, item, findings) for item in items.iter_rows(named=True)]
    if not options:
        return rows.clear().drop(cells).with_columns(options=pl.lit([], pl.List(pl.Int16)))
    as_list = pl.DataFrame(options).select(options=pl.concat_arr(pl.all()).arr.to_list())
    return _each_rater_once(rows.drop(cells).hstack(as_list), findings)


def tally(responses: pl.DataFrame, items: pl.DataFrame, key: list[str]) -> pl.DataFrame:
    """The responses in the shape of counts. `items` has `item_no` and `count_options`, and may share `key`s."""
    answers = (
        responses.select(*key, "options", item_no=pl.int_ranges(1, pl.col("options").list.len() + 1))
        .explode("options", "item_no")
        .drop_nulls("options")
        .with_columns(pl.col("item_no").cast(pl.Int16))
    )
    on = [name for name in (*key, "item_no") if name in items.columns]
    most = max(items["count_options"], default=1)
    chosen = [(pl.col("options") == option).sum().cast(pl.Int32) for option in range(most + 1)]
    return (
        answers.group_by(*key, "item_no")
        .agg(count.alias(f"_{option}") for option, count in enumerate(chosen))
        .join(items.select(*on, "count_options"), on=on)
        .select(
            *key,
            "item_no",
            not_applicable=f"_{NOT_APPLICABLE}",
            counts=pl.concat_list(f"_{option}" for option in range(1, most + 1)).list.head("count_options"),
        )
    )


def _account_for_other_columns(table: Table, items: set[str], findings: Findings) -> None:
    others = [name for name in table.rows.columns if name not in {*RESPONSE_COLUMNS, *items, ROW}]
    unread = [name for name in others if table.rows[name].null_count() < table.rows.height]
    for name in unread:
        cells = table.rows[name].drop_nulls().unique()
        values = to_numbers(cells.filter(~is_not_applicable(cells)))
        is_rating = (values.is_between(0, MOST_OPTIONS) & (values == values.floor())).fill_null(False)
        if values.len() and is_rating.all() and not ABOUT_THE_RATER.search(name):
            findings.problems.append(
                f"{table.name}, column {name}: holds ratings, but items.csv has no such item; "
                "declare it (as `context`, if it is not to be scored) or remove the column"
            )
    if unread:
        findings.notices.append(f"{table.name}: not items, so neither read nor stored: {', '.join(unread)}")


def _options(rows: pl.DataFrame, item: dict, findings: Findings) -> pl.Series:
    """Which option each row chose, counting from 1."""
    name = f"item {item['item_key']}"
    if name not in rows.columns:
        return pl.repeat(None, rows.height, dtype=pl.Int16, eager=True).alias(name)
    cells = rows[name].drop_nulls().unique()
    meanings = pl.DataFrame({"cell": cells, "value": to_numbers(cells), "is_na": is_not_applicable(cells)})
    option = pl.col("value") - item["low"] + 1
    is_on_scale = option.is_between(1, item["count_options"]) & (option == option.floor())
    words = {word: 1 + is_yes for word, is_yes in YES_OR_NO.items() if word.isalpha()}
    by_word = folded("cell").replace_strict(words, default=None) if item["count_options"] == 2 else None
    meanings = meanings.with_columns(
        option=pl.when("is_na").then(NOT_APPLICABLE).when(is_on_scale).then(option).otherwise(by_word),
        # Anything but a short number may be a rater's own words or id, and stays out of the message.
        shown=pl.when(pl.col("value").abs() < 10_000).then("cell").otherwise(pl.lit("the cell")),
    )
    if meanings["option"].has_nulls():
        unread = meanings.filter(pl.col("option").is_null()).select("cell", "shown")
        findings.refuse(
            rows.select(FILE, ROW, cell=rows[name]).join(unread, on="cell"),
            item["item"],
            f"{{shown}} is not a whole number from {item['low']} to {item['high']}, nor N/A "
            "(for answers given as labels, map them under `sources` in campus.yml)",
        )
    known = meanings["option"].cast(pl.Int16)
    return rows[name].replace_strict(meanings["cell"], known, default=None, return_dtype=pl.Int16)


def within_term(
    rows: pl.DataFrame, calendar: pl.DataFrame, settings: Settings, findings: Findings
) -> pl.DataFrame:
    """One file's rows with their times read. Each file may put days and months in its own order."""
    cells, times = rows["submitted_at"], pl.repeat(None, rows.height, dtype=pl.Datetime("us"), eager=True)
    if not cells.count():
        return rows.with_columns(submitted_at=times)
    with findings.catching(f"{rows[FILE][0]}, column submitted_at: "):
        times = to_times(cells, settings.time_zone)
        findings.refuse(
            rows.filter(cells.is_not_null() & times.is_null()), "submitted_at", "is not a date or time"
        )
    rows = rows.with_columns(submitted_at=times.cast(pl.Datetime("us")))
    dated = rows.select("term", FILE, ROW, day=pl.col("submitted_at").dt.date()).join(calendar, on="term")
    last_day = pl.max_horizontal("ends_on", "release_on") + timedelta(days=settings.late_days)
    dated = findings.drop(
        dated,
        ~pl.col("day").is_between("starts_on", last_day),
        "submitted_at",
        "{day} is outside {term} ({starts_on} to {ends_on}); was the survey tagged with another term?",
    )
    findings.note(dated.filter(pl.col("day") > pl.col("ends_on")), "submitted after {term} ended; loaded")
    return rows


def note_pulled_and_filed(rows: pl.DataFrame, pulled: list[str], findings: Findings) -> None:
    """A pull keeps no ids, so an export of the same survey cannot be recognised as a repeat."""
    key, is_pulled = ["section_key", "rater"], pl.col(FILE).is_in(pulled)
    groups = rows.select(*key, FILE).unique()
    both = groups.filter(is_pulled).join(groups.remove(is_pulled), on=key)
    for one, other in both.drop(key).unique().sort(pl.all()).rows():
        findings.notices.append(
            f"{one} and {other} rate the same sections; both count, so remove one if they are the same survey"
        )


def _each_rater_once(rows: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    has_id = pl.col("response").is_not_null()
    subject = "a response for section {section}, teacher {teacher} in {term}"
    named = without_repeats(
        rows.filter(has_id), [*feedback.ORIGIN, "response"], ["options"], subject, findings
    )
    unnamed = rows.filter(~has_id)
    if (unnamed.group_by(feedback.ORIGIN).agg(pl.col(FILE).n_unique())[FILE] > 1).any():
        unnamed = _without_repeated_exports(unnamed, findings)
    return pl.concat([named, unnamed])


def _without_repeated_exports(rows: pl.DataFrame, findings: Findings) -> pl.DataFrame:
    """With no ids, equal rows in one file are different raters. Across files they may be the same ones."""
    content = [*feedback.ORIGIN, *CONTENT]
    rows, copies = feedback.split_copies(rows, ["term"], FILE, content)
    findings.note(copies, "repeats another file's responses for {term}; counted once")
    rows = rows.with_columns(_hash=rows.select(content).hash_rows())
    rows = rows.with_columns(_nth=pl.int_range(pl.len()).over(FILE, "_hash"))
    is_repeat = pl.col("submitted_at").is_not_null() & ~pl.struct("_hash", "_nth").is_first_distinct()
    findings.note(rows.filter(is_repeat), "has the time and answers of another file's row; counted once")
    rows = rows.remove(is_repeat)
    sizes = rows.group_by("term", FILE).len("size")
    overlaps = (
        rows.join(rows.select("_hash", "_nth", other=FILE), on=["_hash", "_nth"])
        .filter(pl.col(FILE) != pl.col("other"))
        .group_by("term", FILE, "other")
        .agg(pl.len(), pl.col(ROW).min())
        .join(sizes, on=["term", FILE])
    )
    findings.refuse(
        overlaps.filter(pl.col("len") == pl.col("size"), pl.col("size") >= SMALLEST_EXPORT),
        "response",
        "all of this file's responses for {term} are also in {other}; remove the older export, or add a "
        "`response` column if they are different raters",
    )
    return rows.drop("_hash", "_nth")
