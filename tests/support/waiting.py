"""Awaiting a condition, in place of a fixed sleep."""

import time

import httpx2

PATIENCE = 30


def wait_until(condition, what=None, *, seconds=PATIENCE):
    """Return the condition's first true value. A server that is not listening yet counts as false."""
    __tracebackhide__ = True
    deadline, pause = time.monotonic() + seconds, 0.02
    while True:
        try:
            if last := condition():
                return last
        except httpx2.TransportError as error:
            last = error
        if time.monotonic() > deadline:
            raise AssertionError(f"Waited {seconds} s for {what or condition.__qualname__}; last saw {last!r}")
        time.sleep(pause := min(pause * 1.3, 0.1))
