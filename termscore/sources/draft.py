"""Drafts a source's mapping and its items from one export. Every guess is for the user to confirm."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from termscore.campus.sheets import normalise_header
from termscore.campus.values import distinct
from termscore.sources.export import Export
from termscore.sources.scales import Scale, guess_scale
from termscore.sources.settings import RESPONSE_FIELDS, Tool

FIELD_NAMES = {
    "term": ("term", "semester", "term code", "学期"),
    "section": ("section_sis_id", "section", "section id", "crn", "class", "class name",
                "course", "course code", "course name", "module", "教学班", "课程", "课程名称"),
    "teacher": ("teacher", "instructor", "instr", "lecturer", "teacher id", "instructor id",
                "instructor name", "teacher name", "教师", "任课教师", "授课教师"),
    "rater": ("rater",),
    "stage": ("stage",),
    "response": ("response", "response id"),
    "submitted_at": ("submitted_at",),
}  # fmt: skip
PERSONAL = re.compile(
    r"(?i)name\b|e-?mail|address|phone|latitude|longitude|location|external|token|\b(id|ip|age|gender|sex)\b"
    r"|student.?(number|no|id)|birth|姓名|学号|手机|邮箱|性别|年龄|来自IP"
)
# The first that matches wins. What matches none is context: shown, and never scored.
DIMENSIONS = {
    "overall": r"overall|in general|总体|整体|综合",
    "context": r"\broom|\beffort|attendance|difficulty|at (the )?start|required",
    "CF": r"feedback|availab|helpful|respect|particip|question|discussion|反馈|互动|答疑|辅导",
    "CR": r"objective|syllabus|outline|prepar|material|planned|content|workload|备课|内容|教材|目标",
    "SS": r"satisf|enjoy|interest|recommend|expectation|满意|兴趣|收获",
    "TE": r"explain|clear|teach|instructor|lectur|learn|effective|讲|教学|老师|教师",
}
STOP_WORDS = {
    "a",
    "an",
    "the",
    "is",
    "are",
    "was",
    "were",
    "of",
    "to",
    "and",
    "i",
    "am",
    "my",
    "this",
    "you",
    "in",
}


@dataclass
class Draft:
    source: dict[str, Any]
    items: list[dict[str, object]] = field(default_factory=list)
    to_confirm: list[str] = field(default_factory=list)


def draft_mapping(export: Export, tool: Tool) -> Draft:
    fields: dict[str, Any] = {}
    used = {*export.defaults.values(), *export.bookkeeping}
    for name, spellings in FIELD_NAMES.items():
        candidates = (column for spelling in spellings for column in export.find_all(spelling))
        column = next((each for each in candidates if export.rows[each].count()), None)
        if column and name not in export.defaults:
            fields[name] = _shortest_name(export, column)
            used.add(column)
    draft = Draft({"tool": tool, "fields": fields})
    for name in ("term", "section"):
        if name not in fields:
            fields[name] = {"value": f"{name}-1"}
            draft.to_confirm.append(f"no column names the {name}: all rows are put in {name}-1")
    if "teacher" not in fields:
        draft.to_confirm.append("no column names the teacher: answers apply to each teacher of their section")

    items: dict[str, Any] = {}
    scales: dict[str, dict[str, int]] = {}
    comments, left_out = [], []
    for column, names in export.names.items():
        if column in used:
            continue
        answers = distinct(export.rows[column])
        is_personal = any(PERSONAL.search(each) and len(each.split()) <= 5 for each in names)
        name = _shortest_name(export, column)
        if is_personal or not answers:
            left_out.append(name)
        elif scale := guess_scale(answers) if len(answers) <= 102 else None:
            item = _item_name(names[-1], {*items, *RESPONSE_FIELDS, "comment"})
            items[item] = {"column": name, "labels": _declare(scale, scales)} if scale.name else name
            dimension = next(
                (key for key, words in DIMENSIONS.items() if re.search(words, names[-1], re.I)), "context"
            )
            draft.items.append(
                {
                    "item": item,
                    "dimension": dimension,
                    "low": scale.low,
                    "high": scale.high,
                    "text": names[-1],
                }
            )
        elif _is_prose(names, answers, export.rows[column].count()):
            comments.append(name)
        else:
            left_out.append(name)
    draft.source |= {
        key: value for key, value in (("items", items), ("comments", comments), ("scales", scales)) if value
    }
    draft.to_confirm.append(
        "items.csv: each dimension and scale is a guess; mark negatively worded items reverse"
    )
    if any(isinstance(item, str) or "_codes_" in item["labels"] for item in items.values()):
        draft.to_confirm.append("some answers are codes: check that the highest code is the best answer")
    if all(item["dimension"] == "context" for item in draft.items):
        draft.to_confirm.append(
            "items.csv: nothing is scored until an item has a dimension other than context"
        )
    if left_out:
        draft.to_confirm.append(f"these columns are not loaded: {'; '.join(left_out)}")
    return draft


def _shortest_name(export: Export, column: str) -> str:
    names = export.names[column]
    unique = [name for name in names if export.find_all(name) == [column]] or names
    # A bare number is an id that differs from course to course.
    return min(unique, key=lambda name: (name.isdigit(), len(name)))


def _item_name(text: str, taken: set[str]) -> str:
    text = re.sub(r"^[A-Z] - \d+\. ", "", text)
    words = [word for word in re.findall(r"[^\W_]+", normalise_header(text)) if word not in STOP_WORDS]
    stem = "_".join(words[:4])[:48] or "item"
    return next(
        name for n in range(1, len(taken) + 2) if (name := stem if n == 1 else f"{stem}_{n}") not in taken
    )


def _declare(scale: Scale, scales: dict[str, dict[str, int]]) -> str:
    labels = scales.setdefault(scale.name or "", {})
    for label, value in scale.labels:
        same = next((known for known in labels if known.casefold() == label.casefold()), None)
        labels[same or label] = value
    return scale.name or ""


def _is_prose(names: list[str], answers: list[str], count: int) -> bool:
    if sum("@" in answer or not re.search(r"[^\W\d]", answer) for answer in answers) > len(answers) / 2:
        return False
    asks = re.search(
        r"(?i)comment|suggest|improve|_TEXT$|\bwrite\b|^what\b|意见|建议", " ".join(names) + " " + names[0]
    )
    lengths = Counter(len(answer.encode()) > 30 for answer in answers)
    return bool(asks) or (len(answers) > count / 2 and lengths[True] >= lengths[False])
