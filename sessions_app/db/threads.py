"""Database work for async code, on a few long-lived threads: never one connection for each run or watcher."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from typing import ParamSpec, TypeVar

from django.db import InterfaceError, OperationalError, close_old_connections, connection

P = ParamSpec("P")
T = TypeVar("T")

LOCK_SECONDS = 5
BUSY_SECONDS = 20

# How long the current request waited for a thread. That much less is left for it to wait for the database.
queued_seconds: ContextVar[float] = ContextVar("queued_seconds", default=0)


class Unavailable(OperationalError):
    """No connection, or not SQLite's write lock, could be had in time. Nothing was tried, so nothing is at fault."""


class _Pool:
    """A thread pool that knows when each of its running jobs began."""

    def __init__(self, size: int, name: str) -> None:
        self.size = size
        self.began: dict[int, float] = {}
        self._executor = ThreadPoolExecutor(size, name)

    def submit(self, job: Callable[[], T]) -> Future[T]:
        return self._executor.submit(self._run, job)

    def stalled_seconds(self) -> float:
        began = self.began.copy()
        return time.monotonic() - max(began.values()) if len(began) == self.size else 0

    def _run(self, job: Callable[[], T]) -> T:
        self.began[thread := threading.get_ident()] = time.monotonic()
        try:
            return closing_connections(job)
        finally:
            del self.began[thread]


_readers = _Pool(3, "db-read")
_writers = _Pool(1 if connection.vendor == "sqlite" else 4, "db-write")

# A write to SQLite is mostly Python, and lets go of the GIL for each column. A loop that ran beside it would only trade
# the GIL back and forth, at a fifth more CPU time, so the loop stands still for it this long at most.
_BLOCK_LOOP_SECONDS = 0.01 if connection.vendor == "sqlite" else 0

_sqlite_writer = threading.Lock()
_holder: set[int] = set()  # The one thread that holds `_sqlite_writer`.
_written_at = 0.0  # When a holder last came to its end without an error.


async def read(job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    return await asyncio.wrap_future(_readers.submit(partial(job, *args, **kwargs)))


async def write(job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Apart from the readers, so that a writer who waits for a lock holds up no stream."""
    stuck = _BLOCK_LOOP_SECONDS and _writers.stalled_seconds() > 10 * _BLOCK_LOOP_SECONDS
    future = _writers.submit(partial(job, *args, **kwargs))
    if _BLOCK_LOOP_SECONDS and not stuck and wait([future], _BLOCK_LOOP_SECONDS).done:
        return future.result()
    return await asyncio.wrap_future(future)


def read_now(job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """For plain functions that may be called on the event loop, where Django forbids queries."""
    return _readers.submit(partial(job, *args, **kwargs)).result()


def read_within(seconds: float | None, job: Callable[[], T]) -> T:
    """Like `read_now`, but raise Unavailable once the seconds are up, which include the wait for a thread."""
    future = _readers.submit(job)
    if not wait([future], seconds).done:
        future.cancel()
        raise Unavailable("The database did not answer in time.")
    return future.result()


def stalled_seconds() -> float:
    """How long all the readers, or all the writers, have been busy without finishing a job."""
    return max(_readers.stalled_seconds(), _writers.stalled_seconds())


def closing_connections(job: Callable[[], T]) -> T:
    """Run a job, then return the thread's connection to the pool, or drop it if it broke."""
    try:
        return job()
    finally:
        close_old_connections()


def leave_pool() -> None:
    """Give this thread a connection of its own, for which it never queues and which it can reopen at once."""
    options = {name: value for name, value in connection.settings_dict["OPTIONS"].items() if name != "pool"}
    connection.settings_dict = connection.settings_dict | {"OPTIONS": options}


def is_outage(error: BaseException) -> bool:
    """Whether the database could not be had at all, so that the work is not at fault and can wait for it."""
    busy = getattr(error.__cause__, "sqlite_errorname", "").startswith("SQLITE_BUSY")
    return busy or isinstance(error, Unavailable)


def is_cut_off(error: BaseException) -> bool:
    """Whether a connection to PostgreSQL was lost, with no word from the server against the transaction."""
    state = getattr(error.__cause__, "sqlstate", "")
    lost = state is None or state.startswith(("08", "57P"))
    return isinstance(error, InterfaceError) or (isinstance(error, OperationalError) and lost)


def is_transient(error: BaseException) -> bool:
    return is_outage(error) or is_cut_off(error)


def time_left(seconds: float) -> float:
    """What remains of a wait for the database, after the time that the current request has spent in the queue."""
    return max(seconds - queued_seconds.get(), 0.1)


@contextmanager
def write_lock() -> Iterator[Callable[[], None]]:
    """Queue this process's writers to SQLite, whose own lock is polled with ever longer sleeps. Raises Unavailable.

    A request waits on while the writers ahead of it succeed, up to BUSY_SECONDS for each transaction.
    Yields a function with which any thread can release the lock early.
    """
    global _written_at
    thread = threading.get_ident()
    if connection.vendor != "sqlite" or connection.in_atomic_block or thread in _holder:
        yield lambda: None
        return
    seconds, queued = time_left(LOCK_SECONDS), queued_seconds.get()
    latest = time.monotonic() + (BUSY_SECONDS - queued if queued else 0)
    while not _sqlite_writer.acquire(timeout=seconds):
        if (seconds := min(_written_at + LOCK_SECONDS, latest) - time.monotonic()) <= 0:
            raise Unavailable("Another transaction holds SQLite's write lock.")
    _holder.add(thread)
    once = threading.Lock()

    def release() -> None:
        if once.acquire(blocking=False):
            _holder.remove(thread)
            _sqlite_writer.release()

    try:
        yield release
        _written_at = time.monotonic()
    finally:
        release()
