"""Running one call of a tool."""

import asyncio
import inspect
import math
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from django.db import Error, connection, transaction

from runs_app.engine import claims, state_machine
from runs_app.loop.failures import ObservationRejected
from runs_app.loop.types import Result, ToolInvocation
from runs_app.tools import OutcomeUnknown, ToolContext, ToolError, results
from runs_app.tools.registry import Tool
from runs_app.user_code import isolation
from runs_app.user_code.db_scope import Scope
from sessions_app.db import threads
from sessions_app.db.retries import Retries
from sessions_app.text import parse_arguments

Review = Callable[[Result], Coroutine[Any, Any, Result]]

# A transactional call whose commit failed is found unfinished and runs again. These count how often, by its id.
_retries: WeakKeyDictionary[claims.Claim, dict[str, Retries]] = WeakKeyDictionary()


async def check_arguments(tool: Tool, call: ToolInvocation, context: ToolContext) -> None:
    """Raise ValueError unless the tool takes the call's arguments. Its validators are users' code too."""
    bind = partial(tool.bind, parse_arguments(call.arguments), context)
    if isolation.is_built_in(tool.function) or not tool.may_validate:
        bind()
        return
    match await isolation.attempt(bind, tool.timeout, Scope()):
        case isolation.TimedOut():
            raise ValueError(f"checking them took over {tool.timeout:g} s")
        case ValueError() as error:
            raise error
        case BaseException() as error:
            raise ValueError(results.describe(error))


async def execute(
    tool: Tool, call: ToolInvocation, context: ToolContext, claim: claims.Claim, review: Review
) -> Result | None:
    """The call's result after `review`, or None from a transactional tool, which stores its own."""
    abandoned, loop = threading.Event(), asyncio.get_running_loop()

    def reviewed() -> Result:
        return asyncio.run_coroutine_threadsafe(review(_call(tool, call, context)), loop).result()

    work: Callable[[], Any]
    if tool.effect == "transactional":
        scope, retries = Scope(), _retries.setdefault(claim, {}).setdefault(call.id, Retries())
        work = partial(_transact, reviewed, tool.timeout, claim, scope, abandoned, retries)
        try:
            outcome = await isolation.attempt(work, tool.timeout, scope)
        finally:
            abandoned.set()
            scope.revoke()
    else:
        is_async = inspect.iscoroutinefunction(tool.function)
        if is_async and tool.takes_context and context.state_id:
            # On the tool's loop this read could not wait out an outage, and the call would count as begun too early.
            read = await isolation.attempt(lambda: context.state, math.inf)
            if isinstance(read, BaseException):
                return Result(call.id, "failed", results.storable(f"The call did not run. {results.describe(read)}"))
        work = partial(_call_async if is_async else _call, tool, call, context)
        outcome = await isolation.attempt(work, tool.timeout, None if isolation.is_built_in(tool.function) else Scope())
    match outcome:
        case ObservationRejected():
            raise outcome
        case OutcomeUnknown():
            return Result(call.id, "unknown", "")
        case isolation.TimedOut():
            return Result(call.id, "failed", f"The call timed out after {tool.timeout:g} s. It may have taken effect.")
        case BaseException():
            return await review(results.raised(call.id, outcome))
    return await review(outcome[0]) if outcome[0] else None


def _call(tool: Tool, call: ToolInvocation, context: ToolContext) -> Result:
    return results.returned(call.id, tool.function(**tool.bind(parse_arguments(call.arguments), context)), context)


async def _call_async(tool: Tool, call: ToolInvocation, context: ToolContext) -> Result:
    value = await tool.function(**tool.bind(parse_arguments(call.arguments), context))
    return results.returned(call.id, value, context)


def _transact(
    work: Callable[[], Result],
    seconds: float,
    claim: claims.Claim,
    scope: Scope,
    abandoned: threading.Event,
    retries: Retries,
) -> None:
    """Commit the tool's writes with its result. Until the tool returns, revoking the scope rolls them back."""
    own_fault = False
    try:
        with threads.write_lock() as release:
            scope.on_revoke(release)
            with transaction.atomic():
                try:
                    with transaction.atomic(), _longer_idle_timeout(seconds):
                        result = work()
                except Error:
                    own_fault = not connection.needs_rollback  # With the connection gone, the savepoint is too.
                    raise
                scope.keep()
                with claims.fenced(claim) as (change, run):
                    state_machine.store_results(change, run, [result])
                    stored = run.calls.values_list("result__text", flat=True).get(id=result.call)
                if abandoned.is_set() or stored not in (result.text, None):
                    raise ToolError(stored)  # Rolls back a tool whose result could not be stored as it was.
    except Error as error:
        if own_fault or not retries.allow(error):
            raise
    except claims.Fenced:
        pass


@contextmanager
def _longer_idle_timeout(seconds: float) -> Iterator[None]:
    """PostgreSQL ends a transaction that idles for a lease. Holding none of our locks, a tool gets its timeout."""
    database: Any = connection
    if not hasattr(database, "limit_idling"):
        yield
        return
    database.limit_idling(min(seconds + 5, 86_400))
    yield
    database.limit_idling(database.idle_seconds)
