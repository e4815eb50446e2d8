"""Judging and running the tool calls of one run."""

import inspect
import threading
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from django.db import connection, transaction

from runs_app.engine import claims, steps
from runs_app.loop.moves import Ask, Call, Result, ToolSpec, Verdict
from runs_app.tools import ToolContext, ToolError, results
from runs_app.tools.builtin.control import ASK_USER
from runs_app.tools.registry import TOOLS, Tool
from runs_app.worker import guard
from runs_app.worker.journal import OUTAGE
from sessions_app.changes import writing
from sessions_app.text import clip, parse_arguments


class Toolbox:
    def __init__(self, claim: claims.Claim) -> None:
        self._claim = claim

    async def offer(self, move: Ask) -> Sequence[ToolSpec]:
        return [TOOLS[name].spec for name in move.tools if name in TOOLS]

    async def judge(self, call: Call, move: Ask) -> Verdict:
        tool = TOOLS.get(call.name) if call.name in move.tools else None
        if tool is None:
            choices = f"The tools are: {', '.join(move.tools)}." if move.tools else "No tools are available."
            return Verdict("invalid", f"There is no tool named {call.name!r}. {choices}")
        context = self._context(call)
        try:
            arguments = parse_arguments(call.arguments)
            tool.bind(arguments, context)
        except Exception as error:
            text = f"Invalid arguments for {call.name}: {error}\nYou wrote: {clip(call.arguments, 1000)}"
            return Verdict("invalid", results.storable(text))
        verdict = partial(Verdict, effect=tool.effect, serial=tool.serial, polls=tool.polls)
        rule = move.approvals.get(call.name, tool.approval)
        if call.name == ASK_USER:
            return verdict("answer")
        if callable(rule):
            # A predicate that fails or hangs must not wave a call through.
            needed = await guard.attempt(partial(rule, context, arguments), tool.timeout)
            return verdict("ask" if isinstance(needed, BaseException) or needed[0] else "run")
        return verdict("run" if rule == "never" else "once" if rule == "once" else "ask")

    async def run(self, call: Call) -> Result | None:
        if (tool := TOOLS.get(call.name)) is None:
            return Result(call.id, "failed", f"The tool {call.name!r} is not installed on this worker.")
        context = self._context(call)
        abandoned = threading.Event()
        work: Callable[[], Any]
        if tool.effect == "transactional":
            work = partial(self._transact, tool, call, context, abandoned)
        elif inspect.iscoroutinefunction(tool.function):
            work = partial(_call_async, tool, call, context)
        else:
            work = partial(_call, tool, call, context)
        try:
            outcome = await guard.attempt(work, tool.timeout)
        finally:
            abandoned.set()
        if isinstance(outcome, guard.TimedOut):
            return Result(call.id, "failed", f"The call timed out after {tool.timeout:g} s. It may have taken effect.")
        result: Result | None = results.raised(call.id, outcome) if isinstance(outcome, BaseException) else outcome[0]
        return result

    def _transact(self, tool: Tool, call: Call, context: ToolContext, abandoned: threading.Event) -> None:
        """Commit the tool's writes with its result. Where that fails, the call is found unfinished and run again."""
        own_fault = False
        try:
            with writing():
                try:
                    with transaction.atomic():
                        result = _call(tool, call, context)
                except OUTAGE:
                    own_fault = not connection.needs_rollback  # With the connection gone, the savepoint is too.
                    raise
                with claims.fenced(self._claim) as (change, run):
                    steps.store_results(change, run, [result])
                    stored = run.calls.filter(id=call.id).values_list("status", "result__text").get()
                if abandoned.is_set() or stored != (result.status, result.text):
                    raise _NotKept(stored[1] or "The call was abandoned.")
        except OUTAGE:
            if own_fault:
                raise
        except claims.Fenced:
            pass

    def _context(self, call: Call) -> ToolContext:
        return ToolContext(call.key, self._claim.session_id, self._claim.run_id, self._claim.user, call.place)


class _NotKept(ToolError):
    """Rolls back a transactional tool whose result could not be stored as it was."""


def _call(tool: Tool, call: Call, context: ToolContext) -> Result:
    return results.returned(call.id, tool.function(**tool.bind(parse_arguments(call.arguments), context)), context)


async def _call_async(tool: Tool, call: Call, context: ToolContext) -> Result:
    value = await tool.function(**tool.bind(parse_arguments(call.arguments), context))
    return results.returned(call.id, value, context)
