"""The threads and event loops on which users' code runs."""

import asyncio
import logging
import socket
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import Any, ParamSpec, TypeVar

from runs_app.user_code import db_scope

logger = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")


def start_thread(work: Callable[[], T]) -> Future[T]:
    """A daemon thread for each call: one that never returns starves no pool and does not keep the process alive."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)
        finally:
            db_scope.close_all()

    threading.Thread(target=copy_context().run, args=(run,), name="tool", daemon=True).start()
    return future


class _ThreadForEach(ThreadPoolExecutor):
    """Serves `asyncio.to_thread`, which accepts only this base class."""

    def submit(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        return start_thread(partial(work, *args, **kwargs))


class EngineExecutor(ThreadPoolExecutor):
    """The engine loop's default executor. Users choose the names to look up, so a slow lookup gets its own thread."""

    def submit(self, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        call = partial(work, *args, **kwargs)
        return start_thread(call) if work is socket.getaddrinfo else super().submit(call)


class Loop:
    """An event loop on a thread of its own, which goes on whatever its tasks raise.

    With `once`, it closes when the work that it is given has ended, and the tasks that this has started.
    """

    def __init__(self, *, once: bool = False) -> None:
        self.blocked = False
        self._once, self._spent = once, False
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(_ThreadForEach())
        self._tasks: dict[Future[Any], asyncio.Task[None]] = {}
        threading.Thread(target=self._run, name="tool-loop", daemon=True).start()

    def submit(self, work: Callable[[], Coroutine[Any, Any, T]]) -> Future[T]:
        """`work` must not raise. The future can be cancelled until the loop has taken it up."""
        future: Future[T] = Future()
        self._loop.call_soon_threadsafe(self._start, work, future)
        return future

    def interrupt(self, future: Future[Any]) -> None:
        if not future.cancel():
            with suppress(RuntimeError):  # It has ended meanwhile, and its loop has closed.
                self._loop.call_soon_threadsafe(self._interrupt, future)

    def withdraw(self, future: Future[Any]) -> bool:
        """Take back work that has not begun. The loop then counts as blocked until it next runs a callback."""
        if not future.cancel():
            return False
        if not self.blocked:
            logger.warning("An async tool or hook is blocking its event loop. Declare it with `def`, or await instead.")
            self.blocked = True
            self._loop.call_soon_threadsafe(setattr, self, "blocked", False)
        return True

    def _start(self, work: Callable[[], Coroutine[Any, Any, T]], future: Future[T]) -> None:
        async def run() -> None:
            if future.set_running_or_notify_cancel():
                future.set_result(await work())

        self._tasks[future] = task = self._loop.create_task(run())
        task.add_done_callback(lambda _: self._tasks.pop(future))
        if self._once:
            self._stop_when_idle()

    def _stop_when_idle(self) -> None:
        if tasks := asyncio.all_tasks(self._loop):
            tasks.pop().add_done_callback(lambda _: self._stop_when_idle())
        else:
            self._spent = True
            self._loop.stop()

    def _interrupt(self, future: Future[Any]) -> None:
        if task := self._tasks.get(future):
            task.cancel()

    def _run(self) -> None:
        asyncio.set_event_loop(self._loop)
        while not self._spent:
            try:
                self._loop.run_forever()
            except (SystemExit, KeyboardInterrupt) as error:  # Whoever awaits the task that raised it gets it too.
                logger.warning("A task of an async tool or hook raised %r", error)
        self._loop.close()


_loops: list[Loop] = []


def free_loop() -> Loop:
    """The oldest loop that is not blocked. Clients and locks that a module keeps are bound to the first."""
    if (loop := next((loop for loop in _loops if not loop.blocked), None)) is None:
        _loops.append(loop := Loop())
    return loop
