"""What one user may ask of one web process."""

import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from agentsite.conf import app_settings
from sessions_app.errors import TooMany

if TYPE_CHECKING:
    from rest_framework.views import APIView

_streams: Counter[int] = Counter()


class RequestRate(BaseThrottle):
    """A token bucket. DRF's own throttles rewrite a list of timestamps with every request."""

    _buckets: dict[int, tuple[float, float]] = {}
    _lock = threading.Lock()

    def allow_request(self, request: Request, view: "APIView") -> bool:
        if (user_id := request.user.pk) is None:
            return True
        rate = app_settings.AGENTSITE_MAX_REQUESTS_PER_SECOND
        with self._lock:
            now = time.monotonic()
            tokens, then = self._buckets.get(user_id, (rate, now))
            tokens = min(rate, tokens + (now - then) * rate)
            self._buckets[user_id] = (tokens - 1 if tokens >= 1 else tokens, now)
        return tokens >= 1

    def wait(self) -> float:
        return 1


def require_stream_room(user_id: int) -> None:
    if _streams[user_id] >= app_settings.AGENTSITE_MAX_STREAMS:
        raise TooMany(
            "too_many_streams", f"You have {app_settings.AGENTSITE_MAX_STREAMS:,} streams open. Close one first."
        )


@contextmanager
def open_stream(user_id: int) -> Iterator[None]:
    """Count a stream. Call it on the event loop."""
    _streams[user_id] += 1
    try:
        yield
    finally:
        _streams[user_id] -= 1
