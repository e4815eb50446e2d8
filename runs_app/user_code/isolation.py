"""Running code that users wrote, so that nothing it does can break a run or the worker.

It shares neither the engine's event loop nor its database connections.
"""

import asyncio
import inspect
import math
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from typing import Any, NamedTuple

from asgiref.sync import ThreadSensitiveContext, sync_to_async

from runs_app.user_code import db_scope, executors
from runs_app.user_code.db_scope import Scope

CLEANUP_SECONDS = 1.5
BLOCKED_SECONDS = 0.5

Outcome = tuple[Any] | BaseException


class _Job(NamedTuple):
    """`withdraw` takes back a job that has not begun, and says whether it could."""

    outcome: asyncio.Future[Outcome]
    interrupt: Callable[[], object] | None = None
    withdraw: Callable[[], bool] | None = None


class TimedOut(Exception):
    pass


def is_built_in(function: Callable[..., Any]) -> bool:
    """Whether it is Agentsite's own, and so may use what is bound to the engine's event loop."""
    while isinstance(function, partial):
        function = function.func
    return (getattr(function, "__module__", None) or "").startswith("runs_app.")


async def attempt(work: Callable[[], Any], seconds: float, scope: Scope | None = None) -> Outcome:
    """Run code, sync or async, and return its value in a tuple or else whatever it raised.

    Pass a `scope` where `work` is our own wrapper around a user's function.
    """
    if scope is None and not is_built_in(work):
        scope = Scope()
    loop, withdrawals = asyncio.get_running_loop(), 0
    while True:  # Withdrawn calls move on together, and those that block would block each next loop in turn.
        deadline, job = loop.time() + seconds, _start(work, scope, alone=withdrawals > 1)
        try:
            await asyncio.wait([job.outcome], timeout=min(seconds, BLOCKED_SECONDS))
            if not job.outcome.done():
                if job.withdraw and job.withdraw():
                    job.outcome.cancel()
                    withdrawals += 1
                    continue
                await asyncio.wait([job.outcome], timeout=max(deadline - loop.time(), 0))
            return job.outcome.result() if job.outcome.done() else TimedOut()
        finally:
            await _abandon(job, scope, deadline)


def _start(work: Callable[[], Any], scope: Scope | None, *, alone: bool) -> _Job:
    if not inspect.iscoroutinefunction(work):
        context = copy_context()
        context.run(db_scope.current.set, scope)
        return _Job(asyncio.wrap_future(context.run(executors.start_thread, partial(_call, work))))
    if scope is None:
        task = asyncio.create_task(_await(work))
        return _Job(task, task.cancel)
    loop = executors.Loop(once=True) if alone else executors.free_loop()
    future = loop.submit(partial(_await_in, scope, work))
    withdraw = None if alone else partial(loop.withdraw, future)
    return _Job(asyncio.wrap_future(future), partial(loop.interrupt, future), withdraw)


async def _abandon(job: _Job, scope: Scope | None, deadline: float) -> None:
    """Interrupt a job that has not ended. What cannot be interrupted keeps its connections until its deadline."""
    if job.outcome.done():
        return
    if scope and deadline < math.inf:
        timer = asyncio.get_running_loop().call_at(deadline, scope.revoke)
        job.outcome.add_done_callback(lambda _: timer.cancel())
    if job.interrupt:
        job.interrupt()
        await asyncio.wait([job.outcome], timeout=CLEANUP_SECONDS)


def _call(work: Callable[[], Any]) -> Outcome:
    try:
        return (work(),)
    except BaseException as error:
        return error


async def _await(work: Callable[[], Any]) -> Outcome:
    try:
        return (await work(),)
    except BaseException as error:
        return error


async def _await_in(scope: Scope, work: Callable[[], Any]) -> Outcome:
    """Django's async queries get a thread for this call alone. They would otherwise share one with all other calls."""

    async def scoped() -> Any:
        async with ThreadSensitiveContext():
            try:
                return await work()
            finally:
                if scope.used:
                    await sync_to_async(db_scope.close_all)()

    db_scope.current.set(scope)
    return await _await(scoped)
