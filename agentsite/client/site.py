"""A site's REST API, as the commands reach it."""

import json
import os
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any, Self
from urllib.parse import quote

import httpx2

Json = dict[str, Any]

TIMEOUT = httpx2.Timeout(45, connect=10)  # A stream is never silent for more than 15 seconds.
OUTAGE_SECONDS = 120
PASSING_STATUSES = (502, 503, 504)


class Failure(Exception):
    """Why a command cannot go on, in words for the person who ran it."""


class Unavailable(Failure):
    """The site did not answer. The request may have arrived."""


class Refused(Failure):
    """`fields` has the causes for each field that the site found fault with."""

    def __init__(self, status: int, message: str, fields: dict[str, list[str]] | None = None) -> None:
        super().__init__(message)
        self.status, self.fields = status, fields or {}


class Site:
    """`url` may have a path, where a project has mounted the site. `report` is told of outages."""

    def __init__(self, url: str, token: str, report: Callable[[str], None]) -> None:
        self.url, self._report = url.rstrip("/"), report
        headers = {"Authorization": f"Bearer {token}"}
        self._http = httpx2.Client(base_url=f"{self.url}/api/v1/", headers=headers, timeout=TIMEOUT)
        self._has_answered = False
        self._down_since: float | None = None

    @classmethod
    def from_environment(cls, report: Callable[[str], None]) -> Self:
        url, token = (os.environ.get(name, "").strip() for name in ("AGENTSITE_URL", "AGENTSITE_TOKEN"))
        if not url:
            raise Failure("Set AGENTSITE_URL to the site's address, such as http://127.0.0.1:8000.")
        if not _is_address(url):
            raise Failure("AGENTSITE_URL must be an http or https address, such as http://127.0.0.1:8000.")
        if not token:
            raise Failure("Set AGENTSITE_TOKEN. `agentsite token USERNAME` makes one, where the site runs.")
        if not (token.isascii() and token.isprintable()) or " " in token:
            raise Failure("AGENTSITE_TOKEN has characters that no token has.")
        return cls(url, token, report)

    def close(self) -> None:
        self._http.close()

    def page_of(self, session_id: str) -> str:
        return f"{self.url}/sessions/{session_id}/"

    def get(self, path: str) -> Json:
        return self.request("GET", path, repeatable=True)

    def rows(self, path: str, **query: str) -> list[Json]:
        """Return a whole list. Only the cursor is taken from `next`, whose host a proxy may have changed."""
        pages = [self.get(f"{path}?{httpx2.QueryParams(limit=500, **query)}")]
        while following := pages[-1]["next"]:
            pages.append(self.get(f"{path}?{httpx2.URL(following).query.decode()}"))
        return [row for page in pages for row in page["results"]]

    def request(
        self, method: str, path: str, body: Json | None = None, *, key: str = "", repeatable: bool = False
    ) -> Json:
        """Return the answer's JSON. `key` is an Idempotency-Key. A `repeatable` request waits out an outage."""
        while True:
            try:
                return self._request(method, path, body, {"Idempotency-Key": key} if key else {})
            except Unavailable as error:
                if not repeatable:
                    raise
                self._wait_out(error)

    def frames(self, path: str, after: int = 0) -> Generator[Json]:
        """Yield a stream's frames until the caller stops. After a cut, it goes on from the last stored event."""
        while True:
            try:
                with self._http.stream("GET", path, headers={"Last-Event-ID": str(after)}) as response:
                    self._require_success(response)
                    for event in httpx2.EventSource(response, max_event_size=None):
                        if event.data:
                            frame = json.loads(event.data)
                            after = frame.get("seq") or after
                            yield frame
            except Unavailable as error:
                self._wait_out(error)
            except (httpx2.RequestError, httpx2.SSEError, json.JSONDecodeError) as error:
                self._wait_out(self._unreachable(error))
            else:
                time.sleep(0.5)  # The site closed it. The next request learns why.

    def _request(self, method: str, path: str, body: Json | None, headers: dict[str, str]) -> Json:
        try:
            response = self._http.request(method, path, json=body, headers=headers)
        except httpx2.RequestError as error:
            raise self._unreachable(error) from None
        except UnicodeEncodeError:
            raise Failure("What you gave is not text in UTF-8.") from None
        self._require_success(response)
        with suppress(ValueError):
            if isinstance(answer := {} if response.status_code == 204 else response.json(), dict):
                return answer
        raise self._not_a_site(response)

    def _require_success(self, response: httpx2.Response) -> None:
        if response.is_success:
            self._has_answered, self._down_since = True, None
            return
        response.read()
        status, message, fields = response.status_code, "", None
        with suppress(ValueError, LookupError, TypeError):
            error = response.json()["error"]
            message, fields = str(error["message"]), error.get("fields")
        if status in PASSING_STATUSES or (status == 429 and "Retry-After" in response.headers):
            raise Unavailable(f"{self.url} answered {status}. {message}".strip())
        if response.is_redirect:
            raise Failure(f"{self.url} redirects to {response.headers.get('Location')}. Correct AGENTSITE_URL.")
        if not message:
            raise self._not_a_site(response)
        self._has_answered = True
        raise Refused(status, f"The site refused AGENTSITE_TOKEN: {message}" if status == 401 else message, fields)

    def _wait_out(self, error: Unavailable) -> None:
        """Pause before another try. Raises the error if the site has never answered, or not for a long time."""
        if not self._has_answered:
            raise error
        if self._down_since is None:
            self._down_since = time.monotonic()
            self._report(f"{error} Trying again.")
        if (seconds := time.monotonic() - self._down_since) > OUTAGE_SECONDS:
            raise error
        time.sleep(min(0.25 + seconds / 10, 2))

    def _unreachable(self, error: Exception) -> Unavailable:
        return Unavailable(f"Cannot reach {self.url}: {(str(error) or type(error).__name__).rstrip('.')}.")

    def _not_a_site(self, response: httpx2.Response) -> Failure:
        answered = f"{response.url} answered {response.status_code} {response.reason_phrase}"
        return Failure(f"{answered}, and not as Agentsite's API does. Check AGENTSITE_URL.")


def segment(name: str) -> str:
    """Spell a name or an id as one part of a path."""
    return quote(name, safe="", errors="surrogateescape").replace(".", "%2E")


def _is_address(url: str) -> bool:
    try:
        parts = httpx2.URL(url)
    except (httpx2.InvalidURL, UnicodeError):
        return False
    extras = parts.userinfo or parts.query or parts.fragment
    return parts.scheme in ("http", "https") and bool(parts.host) and (parts.port or 0) < 2**16 and not extras
