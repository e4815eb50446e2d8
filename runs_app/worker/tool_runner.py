"""Offering, judging and running the tools of one run."""

import asyncio
import dataclasses
import json
import logging
import math
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Literal, cast

from django.db import Error as DatabaseError

from runs_app import hooks
from runs_app.builtin_tools import repositories
from runs_app.builtin_tools.control import ASK_USER, TASK
from runs_app.hooks import deciding
from runs_app.hooks.registry import HOOKS
from runs_app.loop.types import CallModel, Result, ToolInvocation, ToolSpec, Verdict
from runs_app.models import Run
from runs_app.sandbox import environments
from runs_app.tools import ToolContext, approvals, results, staging
from runs_app.tools.registry import TOOLS, Approval, Terms, Tool
from runs_app.tools.unquoting import unquote
from runs_app.user_code import isolation
from runs_app.worker import tool_calls, tool_sources
from runs_app.worker.client_tools import ClientTool
from runs_app.worker.journal import Journal
from sessions_app.db import threads
from sessions_app.text import clean, clip, parse_arguments

logger = logging.getLogger(__name__)

BY_STRICTNESS = ("run", "once", "ask")


class ToolRunner:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._claim = journal.claim
        self._offered: dict[str, tuple[Tool, Terms]] = {}
        self._clients: dict[str, ClientTool] = {}
        self._unavailable: dict[str, str] = {}
        self._warned: set[str] = set()
        self._window: int | None = None  # Zero for a model whose window nobody knows.

    async def offer(self, step: CallModel) -> Sequence[ToolSpec]:
        """The run goes on without a tool that cannot be had, and says so once."""
        found = await tool_sources.find(step.tools)
        self._offered, self._unavailable = {}, {}
        self._window = step.endpoints[0].context_window or 0
        for name, tool in found.tools.items():
            terms = await asyncio.to_thread(tool.terms, step.options) if tool.terms else Terms(tool.effect)
            if terms.unavailable:
                self._unavailable[name] = f"The tool {name} is unavailable: {terms.unavailable}"
            else:
                self._offered[name] = (tool, terms)
        for warning in (*found.warnings, *self._unavailable.values()):
            if warning not in self._warned:
                self._warned.add(warning)
                await self._journal.emit("run.warning", {"message": clean(warning)})
        # The agent's own tool wins, should the session have changed agents since the client named its tools.
        given = [spec for spec in step.client_tools if spec.name not in found.tools]
        if [spec.name for spec in given] != list(self._clients):
            self._clients = await asyncio.to_thread(lambda: {spec.name: ClientTool.of(spec) for spec in given})
        return [*(tool.spec for tool, _ in self._offered.values()), *(tool.spec for tool in self._clients.values())]

    async def judge(self, call: ToolInvocation, step: CallModel) -> Verdict:
        if call.name in self._clients:
            return await self._judge_for_client(call, step)
        if call.name not in self._offered:
            names = [*self._offered, *self._clients]
            choices = f"The tools are: {', '.join(names)}." if names else "No tools are available."
            return Verdict(
                "invalid", self._unavailable.get(call.name, f"There is no tool named {call.name!r}. {choices}")
            )
        tool, terms = self._offered[call.name]
        try:
            call = _unquoted(call, tool)
            await tool_calls.check_arguments(tool, call, self._context(call))
        except Exception as error:
            return self._invalid(call, error)
        verdict = Verdict(
            "run", "", terms.effect, tool.serial, tool.polls, call.options.network, call.options.environment
        )
        if isinstance(ruling := await self._ask_hooks(call), hooks.Block):
            return _blocked(verdict, ruling)
        action: Any = "run"
        binding = approvals.binding(call.name, tool.approval, step.approvals, step.inherited_approvals)
        if call.name == ASK_USER:
            action = "answer"
        elif "other" in binding:
            action, verdict = "ask", dataclasses.replace(verdict, needs_other=True)
        elif terms.always_ask or isinstance(ruling, hooks.Ask):
            action = "ask"
        elif ruling is None:
            action = max([await self._by_rule(rule, tool, call) for rule in binding], key=BY_STRICTNESS.index)
        return dataclasses.replace(verdict, action=action, pins_files=terms.pins_files, reach=_reach(tool, terms))

    async def run(self, call: ToolInvocation) -> Result | None:
        if mode := self._claim.git_mode:
            found = tool_sources.Found({call.name: repositories.of_mode(mode)})
        else:
            found = await tool_sources.find([call.name])
        if (tool := found.tools.get(call.name)) is None:
            return Result(call.id, "failed", results.storable(" ".join(["The call did not run.", *found.warnings])))
        if self._window is None:  # The run was taken up in the middle of a turn.
            with suppress(DatabaseError):
                self._window = await threads.read(_window_of, self._claim.run_id)
        call = _unquoted(call, tool)
        if self._claim.scope.isolated:
            call = dataclasses.replace(call, options=dataclasses.replace(call.options, isolated=True))
        self._journal.outputs.open(call.id)
        result = await tool_calls.execute(tool, call, self._context(call), self._claim, partial(self._review, call))
        if result and staging.is_large(result):
            result = await self._staged(result)
        self._journal.outputs.close(call.id)  # An interrupted call's output stays, to be stored with it.
        return result

    async def _judge_for_client(self, call: ToolInvocation, step: CallModel) -> Verdict:
        """Nothing runs here, so nothing is approved. A hook can still keep the call from the client.

        A client cannot stand in for a tool that needs a second person, which would be to give that tool's result.
        """
        own = TOOLS[call.name].approval if call.name in TOOLS else "never"
        if "other" in approvals.binding(call.name, own, step.approvals, step.inherited_approvals):
            return Verdict("deny", f"A call of {call.name} needs a second person's approval, so no client may run it.")
        try:
            verdict = Verdict("client", await self._clients[call.name].check(call.arguments))
        except ValueError as error:
            return self._invalid(call, error)
        ruling = await self._ask_hooks(dataclasses.replace(call, arguments=verdict.text))
        return _blocked(verdict, ruling) if isinstance(ruling, hooks.Block) else verdict

    def _invalid(self, call: ToolInvocation, error: Exception) -> Verdict:
        text = f"Invalid arguments for {call.name}: {error}\nYou wrote: {clip(call.arguments, 1000)}"
        return Verdict("invalid", results.storable(text, self._window))

    async def _ask_hooks(self, call: ToolInvocation) -> deciding.Ruling:
        return await deciding.rule("before_tool", self._event(call)) if HOOKS["before_tool"] else None

    async def _staged(self, result: Result) -> Result:
        """Store its contents now. Contents that the database cannot take fail the call, not the run."""
        cancel = threading.Event()
        try:
            outcome = await isolation.attempt(
                partial(staging.stage_result, self._claim.session_id, result, cancel), math.inf
            )
        finally:
            cancel.set()
        if not isinstance(outcome, BaseException):
            return cast(Result, outcome[0])
        logger.error("The files of the call %s could not be stored", result.call, exc_info=outcome)
        cause = results.describe(outcome)
        text = f"The call's changes to files and state were not kept. {cause}\n\nIt returned: {result.text}"
        return Result(result.call, "failed", text, caveat="edits_dropped", held=result.held)

    async def _by_rule(self, rule: Approval | str, tool: Tool, call: ToolInvocation) -> str:
        if not callable(rule):
            return {"never": "run", "once": "once"}.get(rule, "ask")
        # A predicate that fails or hangs must not wave a call through.
        needed = await isolation.attempt(
            partial(rule, self._context(call), parse_arguments(call.arguments)), tool.timeout
        )
        return "ask" if isinstance(needed, BaseException) or needed[0] else "run"

    async def _review(self, call: ToolInvocation, result: Result) -> Result:
        if result.traceback:
            logger.error("The tool %s raised an exception in the call %s: %s", call.name, call.id, result.raised_at)
        if call.options.environment is not None:
            text = await asyncio.to_thread(environments.mask, call.options.environment, result.text)
            result = dataclasses.replace(result, text=text)
        if result.status == "failed":
            redact = self._claim.scope.redact
            result = dataclasses.replace(result, text=redact(result.text), traceback=redact(result.traceback))
        if result.status == "failed" and results.room(result.text, self._window) < results.room(result.text, None):
            result = dataclasses.replace(result, text=results.storable(result.text, self._window))
        if not HOOKS["after_tool"] or self._claim.git_mode:
            return result
        event = dataclasses.replace(self._event(call), result=result.text, failed=result.status == "failed")
        match await deciding.rule("after_tool", event):
            case hooks.Block(reason):
                text = results.storable(f"The call ran, and its result was withheld: {reason}")
                return dataclasses.replace(result, status="denied", text=text, media=(), caveat="withheld")
            case hooks.Ask():
                return dataclasses.replace(result, held=True)
        return result

    def _context(self, call: ToolInvocation) -> ToolContext:
        claim, show = self._claim, partial(self._journal.outputs.add, call.id)
        return ToolContext(call, claim.session_id, claim.run_id, claim.user, show, self._window, claim.scope)

    def _event(self, call: ToolInvocation) -> hooks.ToolEvent:
        claim, arguments = self._claim, parse_arguments(call.arguments)
        scope: dict[str, Any] = claim.scope.for_hook() | {"isolated": claim.scope.isolated}
        return hooks.ToolEvent(claim.session_id, claim.run_id, call.key, claim.user, call.name, arguments, **scope)


def _reach(tool: Tool, terms: Terms) -> Literal["workspace", "read_only", "outside"]:
    """A subagent counts as the workspace, since its own calls are judged in their turn."""
    if terms.contained or tool.spec.name == TASK:
        return "workspace"
    return "read_only" if tool.read_only else "outside"


def _blocked(verdict: Verdict, ruling: hooks.Block) -> Verdict:
    return dataclasses.replace(verdict, action="deny", text=results.storable(f"The call was blocked: {ruling.reason}"))


def _unquoted(call: ToolInvocation, tool: Tool) -> ToolInvocation:
    """The call as the model meant it. Hooks and approval rules must judge the very arguments that the tool gets."""
    arguments = parse_arguments(call.arguments)
    mended = unquote(arguments, tool.spec.schema)
    return call if mended == arguments else dataclasses.replace(call, arguments=json.dumps(mended, ensure_ascii=False))


def _window_of(run_id: str) -> int:
    run = Run.objects.select_related("model").filter(id=run_id).first()
    return (run and run.model and run.model.window) or 0
