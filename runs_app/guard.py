"""Running code that users wrote, so that nothing it does can break a run or the worker."""

import asyncio
import inspect
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from typing import Any, TypeVar

from django.db import connections

T = TypeVar("T")

CLEANUP_SECONDS = 1.5


class TimedOut(Exception):
    pass


async def attempt(work: Callable[[], Any], seconds: float) -> tuple[Any] | BaseException:
    """Run a user's code, sync or async, and return its value in a tuple or else whatever it raised."""

    async def guarded() -> tuple[Any] | BaseException:
        try:
            return (await work(),) if inspect.iscoroutinefunction(work) else await _in_thread(work)
        except BaseException as error:  # Left to itself, SystemExit would stop the event loop.
            return error

    task = asyncio.create_task(guarded())
    try:
        await asyncio.wait([task], timeout=seconds)
        return task.result() if task.done() else TimedOut()
    finally:
        if task.cancel():
            await asyncio.wait([task], timeout=CLEANUP_SECONDS)


async def _in_thread(work: Callable[[], T]) -> tuple[T] | BaseException:
    """A daemon thread for each call: one that never returns starves no pool and does not keep the process alive."""
    future: Future[tuple[T] | BaseException] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result((work(),))
        except BaseException as error:
            future.set_result(error)
        finally:
            connections.close_all()

    threading.Thread(target=copy_context().run, args=(run,), name="tool", daemon=True).start()
    return await asyncio.wrap_future(future)
