"""When a failed request to one model is sent again."""

import random
import time

FIRST_PAUSE = 0.25
LONGEST_PAUSE = 15
# A pause is long above these seconds: the first if the provider asked for it, the second if it is our own.
LONG_RETRY_AFTER = 2
LONG_BACKOFF = 5


class Backoff:
    def __init__(self, retry_seconds: float, retried_seconds: float = 0) -> None:
        """`retried_seconds` of the `retry_seconds` have passed before the run was parked."""
        self._retry_seconds, self._earlier = retry_seconds, retried_seconds
        self._began: float | None = None

    @property
    def retried_seconds(self) -> float:
        """Since the first failure."""
        self._began = self._began or time.monotonic()
        return self._earlier + time.monotonic() - self._began

    def pause(self, tries: int, retry_after: float | None) -> float | None:
        """How long to wait before the next attempt, or None if there is no time for one."""
        if (seconds_left := self._retry_seconds - self.retried_seconds) <= (retry_after or 0):
            return None
        doubled: float = FIRST_PAUSE * 2 ** min(tries - 1, 10)
        backoff = min(max(doubled, self._earlier), LONGEST_PAUSE) * random.uniform(0.75, 1.25)
        return max(retry_after or 0, min(backoff, seconds_left))


def is_long(pause: float, retry_after: float | None) -> bool:
    return (retry_after or 0) > LONG_RETRY_AFTER or pause > LONG_BACKOFF
