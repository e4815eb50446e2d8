"""Database work for async code, on a few long-lived threads: never one connection for each run or watcher."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial
from typing import ParamSpec, TypeVar

from django.db import close_old_connections, connection

P = ParamSpec("P")
T = TypeVar("T")

_readers = ThreadPoolExecutor(3, "db-read")
_writers = ThreadPoolExecutor(1 if connection.vendor == "sqlite" else 4, "db-write")

# A write to SQLite is mostly Python, and lets go of the GIL for each column. A loop that ran beside it would only trade
# the GIL back and forth, at a fifth more CPU time, so the loop stands still for it this long at most.
_STAND_STILL = 0.01 if connection.vendor == "sqlite" else 0


async def read(job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    return await asyncio.wrap_future(_readers.submit(tidily, partial(job, *args, **kwargs)))


async def write(job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Apart from the readers, so that a writer who waits for a lock holds up no stream."""
    future = _writers.submit(tidily, partial(job, *args, **kwargs))
    if _STAND_STILL and wait([future], _STAND_STILL).done:
        return future.result()
    return await asyncio.wrap_future(future)


def read_now(job: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """For plain functions that may be called on the event loop, where Django forbids queries."""
    return _readers.submit(tidily, partial(job, *args, **kwargs)).result()


def tidily(job: Callable[[], T]) -> T:
    """Run a job, then return the thread's connection to the pool, or drop it if it broke."""
    try:
        return job()
    finally:
        close_old_connections()


def leave_pool() -> None:
    """Give this thread a connection of its own, for which it never queues and which it can reopen at once."""
    options = {name: value for name, value in connection.settings_dict["OPTIONS"].items() if name != "pool"}
    connection.settings_dict = connection.settings_dict | {"OPTIONS": options}
