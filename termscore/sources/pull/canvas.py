"""Canvas: find each course's survey by its title, and read its student analysis report."""

import logging
from collections.abc import Iterator
from urllib.parse import urljoin, urlsplit

from canvasapi.account import Account
from canvasapi.course import Course
from canvasapi.quiz import Quiz
from canvasapi.requester import Requester

from termscore.campus.sheets import decode, parse_text
from termscore.campus.values import normalise_label
from termscore.sources.export import Export
from termscore.sources.layouts import LAYOUTS, arrange
from termscore.sources.pull.http import PullError, Redirect, Session
from termscore.sources.settings import Api

# At debug level canvasapi logs whole replies, and the end of the token.
logging.getLogger("canvasapi.requester").disabled = True


def fetch(api: Api, secret: str) -> Iterator[Export]:
    with Session(api) as session:
        requester = Requester(api.url, secret)
        # canvasapi sets no timeout or retry, and has no public way to be given them.
        requester._session = session
        is_found = False
        for course in _courses(api, requester):
            for quiz in course.get_quizzes():
                if normalise_label(quiz.title) != normalise_label(api.title or ""):
                    continue
                is_found = True
                name = str(quiz.id)
                text = decode(_download(_report_url(quiz, requester, session), session, secret), name)
                export = arrange(
                    Export.of_sheet(parse_text(text, LAYOUTS["canvas"].marks, name), name), "canvas"
                )
                details = {key: getattr(course, key, None) for key in ("course_code", "sis_course_id")}
                yield export.add_constants({"course_id": course.id, **details})
        if not is_found:
            raise PullError(f"no course has a classic quiz or survey titled {api.title!r}")


def _courses(api: Api, requester: Requester) -> Iterator[Course]:
    for course_id in api.courses:
        yield Course(requester, requester.request("GET", f"courses/{course_id}").json())
    if api.account:
        term = {"enrollment_term_id": api.enrollment_term} if api.enrollment_term else {}
        listed = Account(requester, {"id": api.account}).get_courses(**term)
        yield from (course for course in listed if course.id not in api.courses)


def _report_url(quiz: Quiz, requester: Requester, session: Session) -> str:
    for _ in session.polls():
        try:
            report = quiz.create_report("student_analysis", include=["file", "progress"])
            break
        except PullError as error:
            # One is being made already. Asking again returns it once it is ready.
            if error.status != 409:
                raise
    if not getattr(report, "file", None):
        # By its id, so that the token goes to no address but the configured one.
        progress_id = int(report.progress_url.rsplit("/", 1)[1])
        for _ in session.polls():
            state = requester.request("GET", f"progress/{progress_id}").json()["workflow_state"]
            if state == "failed":
                raise PullError(f"Canvas could not make the report of quiz {quiz.id}")
            if state == "completed":
                break
        report = quiz.get_quiz_report(report.id, include=["file"])
    return report.file["url"]


def _download(url: str, session: Session, secret: str) -> bytes:
    """Files are served from other hosts, by signed addresses. Only Canvas itself is shown the token."""
    canvas = urlsplit(session.api.url or "")
    for _ in range(5):
        if urlsplit(url).scheme not in ("https", canvas.scheme):
            raise PullError("Canvas offers the report over an unencrypted connection")
        is_canvas = urlsplit(url)[:2] == canvas[:2]
        try:
            return session.get(
                url, headers={"Authorization": f"Bearer {secret}"} if is_canvas else {}
            ).content
        except Redirect as redirect:
            url = urljoin(url, redirect.location)
    raise PullError("the report's address redirects in a circle")
