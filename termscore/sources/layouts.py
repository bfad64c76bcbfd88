"""What each survey tool does to a table: extra header rows, test responses, its own ids, times and blanks."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from zoneinfo import available_timezones

import polars as pl

from termscore.campus.sheets import ROW, normalise_header
from termscore.sources.export import Export
from termscore.sources.settings import Tool

# Status is a bit field: preview 1, test 2, spam 8, synthetic 256. Exported as text, it may be translated.
QUALTRICS_UNREAL_BITS = 1 | 2 | 8 | 256
QUALTRICS_UNREAL = r"(?i)preview|test|spam|synthetic|vorschau|vista previa|aperçu|预览"
CANVAS_QUESTION = re.compile(r"(\d+): (.*)", re.DOTALL)


@dataclass(frozen=True)
class Layout:
    """`marks` are header names that the tool writes, by which its header and the tool itself are known."""

    marks: Collection[str]
    arrange: Callable[[Export], None]


def _adopt(export: Export, field: str, *names: str) -> str | None:
    if column := export.first(*names):
        export.defaults[field] = column
    return column


def _also_named(export: Export, pattern: str) -> None:
    for names in export.names.values():
        if match := re.fullmatch(pattern, names[0], re.DOTALL):
            names.extend(part.strip() for part in match.groups() if part)


def _blank(export: Export, *spellings: str) -> None:
    export.rows = export.rows.with_columns(pl.exclude(ROW).replace(list(spellings), None))


def _qualtrics(export: Export) -> None:
    top = export.rows.head(2).rows(named=True)
    is_import_row = [any("ImportId" in str(cell)[:12] for cell in row.values()) for row in top]
    start = export.first("StartDate", "EndDate", "V8")
    has_text_row = is_import_row == [False, True] or bool(
        top and start and not is_import_row[0] and re.fullmatch(r"\D+", top[0][start] or "")
    )
    if has_text_row:
        for column, names in export.names.items():
            names.extend(filter(None, [top[0][column]]))
    if any(is_import_row):
        for column, names in export.names.items():
            details = dict(
                re.findall(r"""["'](\w+)["']: ?["']([^"']*)""", top[is_import_row.index(True)][column] or "")
            )
            if "ImportId" in details:
                names.insert(0, "#".join(filter(None, [details["ImportId"], details.get("choiceId")])))
            if zone := details.get("timeZone"):
                export.time_zone = zone if zone in available_timezones() else "UTC"
    export.rows = export.rows.slice(has_text_row + any(is_import_row))
    _adopt(export, "response", "_recordId", "ResponseId", "V1")
    # Not the recorded date: a partial response is recorded days after its last answer.
    _adopt(export, "submitted_at", "EndDate", "V9")
    for column in filter(None, [export.first("Status", "V7"), export.first("DistributionChannel")]):
        status = pl.col(column)
        is_flagged = (status.cast(pl.Int64, strict=False) & QUALTRICS_UNREAL_BITS) > 0
        export.leave_out(is_flagged | status.str.contains(QUALTRICS_UNREAL), "previews, tests or spam")
    # The code for a question that was seen and left unanswered.
    _blank(export, "-99")
    own = (
        "StartDate",
        "Status",
        "Progress",
        "Duration (in seconds)",
        "Finished",
        "RecordedDate",
        "UserLanguage",
    )
    export.bookkeeping.update(export.find_all(*own, "DistributionChannel", *(f"V{n}" for n in range(1, 11))))


def _google_forms(export: Export) -> None:
    _also_named(export, r".*\[(.+)\]")
    _adopt(export, "submitted_at", *GOOGLE_TIMESTAMP)


def _microsoft_forms(export: Export) -> None:
    _adopt(export, "response", "ID")
    _adopt(export, "submitted_at", "Completion time")
    export.bookkeeping.update(export.find_all("Start time", "Last modified time", "Total points", "Language"))


def _moodle(export: Export) -> None:
    _also_named(export, r"Q\d+_.*?->(.+)|\((\S+)\) (.+)")
    _adopt(export, "response", "Response")
    _adopt(export, "submitted_at", "Submitted on:", "Date")
    if complete := export.first("Complete"):
        export.leave_out(pl.col(complete) == "n", "unfinished responses")
    # Feedback writes "(weight) label". Questionnaire writes "position : label", and a position is no rating.
    export.rows = export.rows.with_columns(
        pl.exclude(ROW).str.replace(r"^\((-?\d+)\) [^\n]{0,60}$", "$1").str.replace(r"^\d+ : ", "")
    )
    export.bookkeeping.update(export.find_all("Response number", "Complete", "Institution", "Department"))


def _canvas(export: Export) -> None:
    columns = list(export.names)
    questions = [column for column in columns if CANVAS_QUESTION.fullmatch(export.names[column][0])]
    leading = columns[: columns.index(questions[0])] if questions else columns
    # The rest are the points for each question, and their totals.
    export.names = {column: export.names[column] for column in [*leading, *questions]}
    _also_named(export, CANVAS_QUESTION.pattern)
    # These headers are translated, but their order is fixed: who, which section, then when.
    timed = [column for column in leading if export.rows[column].str.contains(r"^\d{4}-.* UTC$").any()]
    if timed and not export.first("submitted"):
        place = leading.index(timed[0])
        who = ["name", "id", "sis_id"] if place >= 6 else []
        english = dict(zip(leading, who, strict=False))
        english |= zip(
            leading[max(place - 3, 0) :],
            ["section", "section_id", "section_sis_id", "submitted"],
            strict=False,
        )
        for column, name in english.items():
            export.names[column].insert(0, name)
    export.bookkeeping.update(leading)
    submitted = _adopt(export, "submitted_at", "submitted")
    if (student := _adopt(export, "response", "id")) and submitted:
        is_earlier = pl.col(submitted) < pl.col(submitted).max().over(student)
        export.leave_out(is_earlier & pl.col(student).is_not_null(), "earlier attempts")


def _limesurvey(export: Export) -> None:
    _also_named(export, r"([\w\[\]]+)\. (.+)")
    _adopt(export, "response", "id", "Response ID")
    if submitted := _adopt(export, "submitted_at", "submitdate", "Date submitted"):
        export.leave_out(pl.col(submitted).is_null(), "unfinished responses")
        # An anonymous survey dates every response 1 January 1980.
        export.rows = export.rows.with_columns(
            pl.when(~pl.col(submitted).str.contains("1980")).then(submitted)
        )
    own = (
        "lastpage",
        "Last page",
        "startlanguage",
        "Start language",
        "seed",
        "startdate",
        "datestamp",
        "refurl",
    )
    export.bookkeeping.update(export.find_all(*own))


def _wenjuanxing(export: Export) -> None:
    _also_named(export, r"\d+[、.](?:.*—)?(.+)")
    _adopt(export, "response", "序号")
    _adopt(export, "submitted_at", "提交答卷时间")
    _blank(export, "(空)", "(跳过)")
    # The codes for the same two, unless the column is a scale that runs below zero.
    cells = pl.exclude(ROW)
    is_code = cells.is_in(["-2", "-3"]) & ~(cells == "-1").any()
    export.rows = export.rows.with_columns(pl.when(~is_code).then(cells))
    export.bookkeeping.update(export.find_all("所用时间", "来源", "来源详情", "总分"))


GOOGLE_TIMESTAMP = (
    "timestamp",
    "zeitstempel",
    "horodateur",
    "marca_temporal",
    "carimbo_de_data/hora",
    "时间戳记",
)
LAYOUTS: dict[Tool, Layout] = {
    "qualtrics": Layout(("startdate", "responseid", "recordeddate", "v1", "v10"), _qualtrics),
    "limesurvey": Layout(
        ("submitdate", "lastpage", "startlanguage", "date_submitted", "last_page"), _limesurvey
    ),
    "microsoft_forms": Layout(("completion_time",), _microsoft_forms),
    "moodle": Layout(("submitted_on:", "response_number", "user_full_name"), _moodle),
    "canvas": Layout(("section_sis_id", "n_correct"), _canvas),
    "wenjuanxing": Layout(("提交答卷时间", "所用时间"), _wenjuanxing),
    "google_forms": Layout(GOOGLE_TIMESTAMP, _google_forms),
}


def arrange(export: Export, tool: Tool) -> Export:
    if tool in LAYOUTS:
        LAYOUTS[tool].arrange(export)
    return export


def recognise(header: list[str]) -> Tool:
    names = set(map(normalise_header, header))
    tool = max(LAYOUTS, key=lambda each: len(names.intersection(LAYOUTS[each].marks)))
    if names.intersection(LAYOUTS[tool].marks):
        return tool
    return "canvas" if any(re.match(r"\d{3,}: ", cell) for cell in header) else "table"
