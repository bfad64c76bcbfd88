"""Moodle's Feedback activity, through its REST web service."""

import html
import re
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from itertools import count
from typing import Any

from termscore.campus import limits
from termscore.campus.values import normalise_label
from termscore.sources.export import Export
from termscore.sources.pull.http import PullError, Session
from termscore.sources.settings import Api

PAGE_SIZE = 500


def fetch(api: Api, secret: str) -> Iterator[Export]:
    with Session(api) as session:

        def call(function: str, **arguments: object) -> Any:
            form = {"wstoken": secret, "wsfunction": f"mod_feedback_{function}", "moodlewsrestformat": "json"}
            reply = session.post(f"{api.url}/webservice/rest/server.php", data=form | arguments).json()
            # Errors arrive with HTTP 200, and a course that may not be read is only a warning.
            if "exception" in reply:
                raise PullError(f"Moodle refused mod_feedback_{function}: {reply.get('errorcode')}")
            if warnings := reply.get("warnings"):
                first = warnings[0]
                raise PullError(
                    f"Moodle withheld {first.get('item')} {first.get('itemid')} from mod_feedback_{function}"
                )
            return reply

        courses: dict[str, int | None] = dict.fromkeys(api.surveys)
        if api.courses:
            listed = call(
                "get_feedbacks_by_courses", **{f"courseids[{n}]": each for n, each in enumerate(api.courses)}
            )
            for feedback in listed["feedbacks"]:
                if normalise_label(_plain(feedback["name"])) == normalise_label(api.title or ""):
                    courses[str(feedback["id"])] = feedback["course"]
        if not courses:
            raise PullError(f"no course has a feedback activity titled {api.title!r}")
        for survey, course in courses.items():
            yield _export(
                survey, course, call("get_items", feedbackid=survey)["items"], _attempts(call, survey)
            )


def _attempts(call: Callable[..., Any], survey: str) -> list[dict[str, Any]]:
    """Named and anonymous attempts share one page number, and the shorter list may repeat its last page."""
    attempts: dict[int, dict[str, Any]] = {}
    for page in count():
        reply = call("get_responses_analysis", feedbackid=survey, page=page, perpage=PAGE_SIZE)
        total, before = reply["totalattempts"] + reply["totalanonattempts"], len(attempts)
        limits.refuse_above(limits.ROWS, total, "rows", survey)
        attempts |= {attempt["id"]: attempt for attempt in [*reply["attempts"], *reply["anonattempts"]]}
        if len(attempts) >= total or len(attempts) == before:
            break
    if len(attempts) != total:
        raise PullError(f"Moodle sent {len(attempts)} of the {total} responses to {survey}; pull again")
    return list(attempts.values())


def _export(survey: str, course: int | None, items: list[Any], attempts: list[Any]) -> Export:
    items = [item for item in items if item["hasvalue"]]
    options = [_options(item) for item in items]
    records = []
    for attempt in attempts:
        raw = {answer["id"]: str(answer["rawval"] or "") for answer in attempt["responses"]}
        answers = [_answer(raw.get(item["id"], ""), each) for item, each in zip(items, options, strict=True)]
        moment = attempt.get("timemodified")
        submitted = datetime.fromtimestamp(moment, UTC) if moment else None
        records.append([attempt["id"], submitted, attempt["courseid"] or course, *answers])
    names = [list(filter(None, [str(item["id"]), item["label"], _plain(item["name"])])) for item in items]
    export = Export.of_records(records, [["attempt_id"], ["timemodified"], ["course_id"], *names], survey)
    export.defaults = {"response": "0", "submitted_at": "1"}
    return export


def _options(item: dict[str, Any]) -> dict[str, str] | None:
    """What each position means, from a string such as r>>>>>5####Agree|1####Disagree. 0 is no choice."""
    if item["typ"] not in ("multichoice", "multichoicerated") or item["presentation"].startswith("c>"):
        return None
    lines = item["presentation"].split(">>>>>")[-1].split("<<<<<")[0].split("|")
    return {"": "", "0": ""} | {
        str(place): _plain(line.split("####")[0]) for place, line in enumerate(lines, 1)
    }


def _answer(raw: str, options: dict[str, str] | None) -> str:
    if options is None:
        return html.unescape(raw)
    if raw not in options:
        raise PullError("an answer points at an option that its question no longer has")
    return options[raw]


def _plain(markup: str) -> str:
    return html.unescape(re.sub(r"<[^>]*>", "", markup)).strip()
