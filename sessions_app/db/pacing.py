"""Lets long work, such as an import, give way to the short transactions of its process.

They share the GIL, and on SQLite the write lock. A short one that has to win them back after every statement takes
several times as long.
"""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

QUIET_SECONDS = 0.015  # One transaction is usually followed by another, as a run's claim follows its input.
SHORTEST_WORK = 0.003
LONGEST_PAUSE = 0.2
PAUSE_FACTOR = 4  # So long work keeps about a fifth of the time on a site that is never quiet.


class _Thread(threading.local):
    in_long_work = False


_this = _Thread()
_short: set[object] = set()
_quiet_at = 0.0


@contextmanager
def transaction() -> Iterator[None]:
    """Count a transaction, from when it asks for its lock, unless it is a part of long work."""
    global _quiet_at
    if _this.in_long_work:
        yield
        return
    _short.add(token := object())
    try:
        yield
    finally:
        _quiet_at = time.monotonic() + QUIET_SECONDS
        _short.remove(token)


@contextmanager
def long_work() -> Iterator[None]:
    before, _this.in_long_work = _this.in_long_work, True
    try:
        yield
    finally:
        _this.in_long_work = before


def is_busy() -> bool:
    """Whether a short transaction is waiting or running, or has just ended."""
    return bool(_short) or time.monotonic() < _quiet_at


def give_way(worked: float, at_least: float = 0) -> None:
    """After so many CPU seconds of work, pause in proportion while the process is busy. Hold no lock meanwhile."""
    deadline = time.monotonic() + min(PAUSE_FACTOR * worked, LONGEST_PAUSE)
    time.sleep(min(at_least, LONGEST_PAUSE))
    while is_busy() and time.monotonic() < deadline:
        time.sleep(SHORTEST_WORK)


def paced(items: Iterable[T]) -> Iterator[T]:
    """Yield the items, and give way between them."""
    began = time.thread_time()
    for item in items:
        yield item
        if (worked := time.thread_time() - began) >= SHORTEST_WORK:
            give_way(worked)
            began = time.thread_time()
