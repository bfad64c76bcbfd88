"""One HTTP session for every tool: timeouts, bounded retries, a deadline, and errors that quote no reply."""

import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import requests
import urllib3

from termscore.campus import limits
from termscore.errors import PassingError, TermscoreError
from termscore.sources.settings import Api

PASSING_FAULTS = {408, 429, 500, 502, 503, 504}
ADVICE = {401: "the secret was refused", 403: "the secret lacks permission", 404: "check url and the ids"}


class PullError(TermscoreError):
    """A server failed or refused. Nothing from that pull is loaded."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Unreachable(PullError, PassingError):
    """The server did not answer, or not in time."""


class Session(requests.Session):
    def __init__(self, api: Api) -> None:
        super().__init__()
        self.api = api
        self.deadline = time.monotonic() + api.deadline_seconds

    def request(self, method: Any, url: Any, *args: Any, **options: Any) -> requests.Response:
        # requests would carry a token in a custom header or a form to wherever a redirect points.
        options |= {"timeout": self.api.timeout_seconds, "stream": True, "allow_redirects": False}
        where = f"{method} {urlsplit(url).path}"
        for attempt in range(self.api.retries + 1):
            delay = self.api.wait_seconds * 2**attempt
            try:
                reply = super().request(method, url, *args, **options)
                self._read_body(reply, where)
            except requests.exceptions.SSLError:
                raise PullError(
                    f"{where}: the server's certificate is not trusted; see REQUESTS_CA_BUNDLE"
                ) from None
            except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
                fault = f"no complete reply ({type(error).__name__})"
            else:
                status = reply.status_code
                if status < 300:
                    return reply
                fault = f"HTTP {status}"
                # Older Canvas servers throttle with 403.
                if status not in PASSING_FAULTS and not (
                    status == 403 and b"Rate Limit Exceeded" in reply.content
                ):
                    if reply.is_redirect:
                        raise Redirect(f"{where}: {fault}, a redirect; give the final address as url", reply)
                    raise PullError(
                        f"{where}: {fault}; {ADVICE.get(status, 'the request was refused')}", status
                    )
                delay = max(delay, _retry_after(reply))
            if attempt < self.api.retries:
                self.wait(delay)
        raise Unreachable(f"{where}: {fault}, after {self.api.retries + 1} tries")

    def _read_body(self, reply: requests.Response, where: str) -> None:
        body = bytearray()
        with reply:
            # read1 returns what has arrived, so a server that drips cannot outlast the deadline.
            while block := reply.raw.read1(1 << 20, decode_content=True):
                body += block
                limits.refuse_above(limits.FILE_BYTES, len(body), "bytes", where)
                self.wait(0)
        reply._content = bytes(body)

    def wait(self, seconds: float) -> None:
        if time.monotonic() + seconds > self.deadline:
            raise Unreachable(f"not finished within the deadline of {self.api.deadline_seconds:g} seconds")
        time.sleep(seconds)

    def polls(self) -> Iterator[None]:
        """Yields at once, then at growing intervals, until the deadline."""
        delay = self.api.wait_seconds
        while True:
            yield
            self.wait(delay)
            delay = min(1.5 * delay, 10 * self.api.wait_seconds)


class Redirect(PullError):
    def __init__(self, message: str, reply: requests.Response | None = None) -> None:
        super().__init__(message)
        self.location = reply.headers["Location"] if reply is not None else ""


def _retry_after(reply: requests.Response) -> float:
    try:
        return urllib3.Retry().parse_retry_after(reply.headers.get("Retry-After", "0"))
    except urllib3.exceptions.InvalidHeader:
        return 0
