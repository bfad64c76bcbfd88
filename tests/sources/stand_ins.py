"""Servers on loopback that behave as each vendor documents, and fail on request."""

import base64
import io
import json
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.sources.samples import CANVAS, QUALTRICS

SECRET = "s3cr3t/t0ken+value"


class StandIn:
    """`faults` maps the number of a request to another reply, or to "hang", "cut" or "drip"."""

    def __init__(self):
        self.requests, self.faults, self.is_empty, self.job_fails, self.polls = [], {}, False, False, 0
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                fault = stand_in.faults.get(len(stand_in.requests), stand_in.faults.get("all"))
                stand_in.requests.append(self)
                if fault == "hang":
                    return time.sleep(0.6)
                status, body, *headers = fault if isinstance(fault, tuple) else stand_in.reply(self)
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **dict(*headers)}.items():
                    self.send_header(name, value)
                self.end_headers()
                if fault != "drip":
                    return self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)
                for byte in body:
                    self.wfile.write(bytes([byte]))
                    time.sleep(0.05)
                return None

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *_: None
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def reply(self, request):
        return 200, CANVAS.encode()


class Qualtrics(StandIn):
    text = QUALTRICS

    def mapping(self):
        api = {"url": self.url, "surveys": ["SV_1"]}
        return {
            "tool": "qualtrics",
            "api": api,
            "fields": {"section": "Course"},
            "items": {"clarity": "QID1"},
            "comments": "Q3",
        }

    def reply(self, request):
        if request.headers["X-API-TOKEN"] != SECRET:
            return 401, {
                "meta": {"error": {"errorMessage": f"Unrecognized {request.headers['X-API-TOKEN']}"}}
            }
        if request.command == "POST":
            return 200, {"result": {"progressId": "ES_1", "status": "inProgress"}}
        if request.path.endswith("/ES_1"):
            self.polls += 1
            status = "inProgress" if self.polls < 2 else "failed" if self.job_fails else "complete"
            return 200, {
                "result": {
                    "percentComplete": 100,
                    "status": status,
                    **({"fileId": "F1"} if status == "complete" else {}),
                }
            }
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.writestr(
                "Survey.csv", "".join(self.text.splitlines(True)[: 3 if self.is_empty else None])
            )
        return (200, packed.getvalue()) if request.path.endswith("/F1/file") else (404, {})


class Canvas(StandIn):
    file_url = None
    conflicts = 1

    def mapping(self):
        api = {"url": self.url, "account": 1, "title": "Course evaluation"}
        return {
            "tool": "canvas",
            "api": api,
            "fields": {"section": "sis_course_id"},
            "items": {"clarity": "Clear?"},
        }

    def reply(self, request):
        if request.headers["Authorization"] != f"Bearer {SECRET}":
            return 401, {"errors": [{"message": "Invalid access token."}]}
        path = urlsplit(request.path).path.removeprefix("/api/v1/")
        if path == "accounts/1/courses":
            if "page=bookmark:x" in request.path:
                return 200, [{"id": 8, "course_code": "C8", "sis_course_id": "S1"}]
            return 200, [{"id": 7}], {"Link": f'<{self.url}/api/v1/{path}?page=bookmark:x>; rel="next"'}
        if path.endswith("/quizzes"):
            return 200, [{"id": 3, "title": "Course Evaluation" if "/8/" in path else "Week 1"}]
        if path == "courses/8/quizzes/3/reports":
            self.conflicts -= 1
            report = {"id": 5, "progress_url": f"{self.url}/api/v1/progress/9"}
            return (409, {}) if self.conflicts >= 0 else (200, report)
        if path == "progress/9":
            self.polls += 1
            return 200, {
                "workflow_state": "running" if self.polls < 2 else "failed" if self.job_fails else "completed"
            }
        if path == "courses/8/quizzes/3/reports/5":
            return 200, {"id": 5, "file": {"url": f"{self.url}/files/1/download"}}
        if self.file_url:
            return 302, {}, {"Location": self.file_url}
        text = CANVAS.replace("1,2,0,3", "1,4,0,3")
        return 200, (text.splitlines()[0] if self.is_empty else text).encode()


class Moodle(StandIn):
    """Sends one attempt of each kind a page. The best option comes first, so position and weight differ."""

    named, anonymous, missing = ("1",), ("2", "0"), 0

    def mapping(self):
        api = {"url": self.url, "courses": [4], "title": "Evaluation"}
        fields = {"section": {"column": "course_id", "rename": {4: "S1"}}}
        return {"tool": "moodle", "api": api, "fields": fields, "items": {"clarity": "clear"}}

    def reply(self, request):
        form = dict(parse_qsl(request.body))
        if form["wstoken"] != SECRET:
            return 200, {
                "exception": "moodle_exception",
                "errorcode": "invalidtoken",
                "message": form["wstoken"],
            }
        if form["wsfunction"].endswith("by_courses"):
            return 200, {
                "feedbacks": [
                    {"id": 6, "course": 4, "name": "Evaluation"},
                    {"id": 7, "course": 4, "name": "Poll"},
                ],
                "warnings": [],
            }
        if form["wsfunction"].endswith("get_items"):
            rated = {
                "id": 21,
                "name": "<p>Clear?</p>",
                "label": "clear",
                "typ": "multichoicerated",
                "hasvalue": 1,
            }
            return 200, {
                "items": [
                    {"id": 20, "hasvalue": 0},
                    rated | {"presentation": "r>>>>>5####Very\r|4####Fairly\r|1####No<<<<<1"},
                ]
            }
        reply = {}
        for first, kind, values in ((100, "attempts", self.named), (200, "anonattempts", self.anonymous)):
            who = (
                {"fullname": "Priya Raman", "userid": 77, "timemodified": 1733140800}
                if kind == "attempts"
                else {}
            )
            attempts = [
                {
                    "id": first + n,
                    "courseid": 0,
                    **who,
                    "responses": [{"id": 21, "rawval": value, "printval": ""}],
                }
                for n, value in enumerate(() if self.is_empty else values)
            ]
            reply |= {kind: attempts[int(form["page"]) :][:1], f"total{kind}": len(attempts) + self.missing}
        return 200, reply


class LimeSurvey(StandIn):
    is_old = False

    def mapping(self):
        api = {"url": self.url, "user": "reader", "surveys": [123]}
        fields = {"section": {"column": "survey_id", "rename": {123: "S1"}}}
        return {
            "tool": "limesurvey",
            "api": api,
            "fields": fields,
            "items": {"clarity": "Q1"},
            "labels": {"A4": 4, "A5": 5},
        }

    def reply(self, request):
        call = json.loads(request.body)
        if call["method"] == "get_session_key":
            result = "key" if call["params"][1] == SECRET else {"status": "Invalid user name or password"}
        elif call["method"] == "release_session_key":
            result = "OK"
        elif self.is_empty or self.job_fails:
            result = {"status": "No permission" if self.job_fails else "No Data, could not get max id."}
        else:
            rows = [
                {"id": n, "submitdate": "1980-01-01 00:00:00", "Q1": code}
                for n, code in enumerate(["A5", "A4"])
            ]
            rows += [] if "complete" in call["params"] else [{"id": 9, "submitdate": None, "Q1": "A4"}]
            rows = [{row["id"]: row} for row in rows] if self.is_old else rows
            result = base64.b64encode(json.dumps({"responses": rows}).encode()).decode()
        return 200, {"id": call["id"], "result": result, "error": None}
