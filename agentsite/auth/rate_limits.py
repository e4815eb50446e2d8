"""What one user, or one end user, may ask of one web process."""

import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from agentsite.conf import app_settings
from runs_app import access
from sessions_app.errors import TooMany

if TYPE_CHECKING:
    from rest_framework.views import APIView

_streams: Counter[tuple[int, str]] = Counter()


class RequestRate(BaseThrottle):
    """A token bucket. DRF's own throttles rewrite a list of timestamps with every request."""

    _buckets: OrderedDict[tuple[int, str], tuple[float, float]] = OrderedDict()  # The longest unused comes first.
    _lock = threading.Lock()

    def allow_request(self, request: Request, view: "APIView") -> bool:
        if not request.user.is_authenticated:
            return True
        key, rate = access.identity(cast(access.Caller, request.user)), app_settings.AGENTSITE_MAX_REQUESTS_PER_SECOND
        with self._lock:
            now = time.monotonic()
            tokens, then = self._buckets.pop(key, (rate, now))
            tokens = min(rate, tokens + (now - then) * rate)
            self._buckets[key] = (tokens - 1 if tokens >= 1 else tokens, now)
            while next(iter(self._buckets.values()))[1] < now - 1:  # After a second, a bucket is as full as a new one.
                self._buckets.popitem(last=False)
        return tokens >= 1

    def wait(self) -> float:
        return 1


def require_stream_room(caller: access.Caller) -> None:
    if _streams[access.identity(caller)] >= app_settings.AGENTSITE_MAX_STREAMS:
        raise TooMany(
            "too_many_streams", f"You have {app_settings.AGENTSITE_MAX_STREAMS:,} streams open. Close one first."
        )


@contextmanager
def open_stream(caller: access.Caller) -> Iterator[None]:
    """Count a stream. Call it on the event loop."""
    _streams[key := access.identity(caller)] += 1
    try:
        yield
    finally:
        _streams[key] -= 1
        if not _streams[key]:
            del _streams[key]
