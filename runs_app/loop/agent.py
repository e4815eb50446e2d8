"""The loop. Its position lives in the journal, so any worker can go on with any run."""

import asyncio
import dataclasses
from collections.abc import Collection, Sequence
from typing import Any, Protocol

from runs_app.loop import compaction, output
from runs_app.loop.draft import Draft
from runs_app.loop.failures import ContextOverflow
from runs_app.loop.llm.retry import ModelCaller
from runs_app.loop.types import (
    Answer,
    CallModel,
    Checked,
    CheckOutput,
    Compacted,
    Fail,
    NextStep,
    Result,
    RunTools,
    Stop,
    ToolInvocation,
    ToolSpec,
    Verdict,
)

CLEANUP_SECONDS = 2


class Journal(Protocol):
    draft: Draft
    news: asyncio.Event

    async def advance(
        self, answer: Answer | Compacted | None = None, in_flight: Collection[str] = (), checked: Checked | None = None
    ) -> NextStep:
        """Store the answer and the results noted so far, and say what comes next."""

    async def before_compaction(self, messages: int) -> None: ...

    def note(self, result: Result) -> None:
        """Keep a result for the next write, whichever that is."""


class Tools(Protocol):
    async def offer(self, step: CallModel) -> Sequence[ToolSpec]: ...

    async def judge(self, call: ToolInvocation, step: CallModel) -> Verdict: ...

    async def run(self, call: ToolInvocation) -> Result | None:
        """None if the call stored its own result."""


async def drive(journal: Journal, caller: ModelCaller, tools: Tools) -> None:
    """Execute a run until it ends or waits. Raises a RunFailure if it cannot go on."""
    step = await journal.advance()
    while True:
        match step:
            case CallModel(compact_only=True):
                step = await _compact(step, compaction.cut_on_request(step), journal, caller)
            case CallModel():
                step = await _take_turn(step, journal, caller, tools)
            case RunTools():
                step = await _run_tools(step, journal, tools)
            case CheckOutput(text, schema):
                step = await journal.advance(checked=await output.check(text, schema))
            case Fail(failure):
                raise failure
            case Stop():
                return


async def _take_turn(step: CallModel, journal: Journal, caller: ModelCaller, tools: Tools) -> NextStep:
    """Ask the model, compacting first if its window is nearly full, and once more if it says that it overflows."""
    step = await caller.prepare(step)
    offered = await tools.offer(step)
    step = _with_tools_instructions(step, offered)
    cut, overflowed = compaction.cut_if_full(step, offered), False
    while True:
        if cut:
            if not isinstance(compacted := await _compact(step, cut, journal, caller), CallModel):
                return compacted
            step = _with_tools_instructions(compacted, offered)
        journal.draft.preamble = _preamble(step, offered)
        try:
            answer = await caller.ask(step, offered, journal.draft)
            break
        except ContextOverflow:
            if overflowed or not (cut := compaction.cut_after_overflow(step, offered, journal.draft)):
                raise
            overflowed = True
    for part in answer.calls[len(answer.verdicts) :]:
        call = ToolInvocation(part["id"], part["id"], part["name"], part["arguments"], step.place, step.options)
        answer.verdicts.append(verdict := await tools.judge(call, step))
        if verdict.action == "client":
            part |= {"client": True, "arguments": verdict.text}
    if step.output_schema is not None and answer.text.strip() and not answer.calls:
        answer.checked = await output.check(answer.text, step.output_schema)
    return await journal.advance(answer)


def _preamble(step: CallModel, offered: Sequence[ToolSpec]) -> dict[str, Any]:
    listed = [{"name": spec.name, "description": spec.description, "schema": spec.schema} for spec in offered]
    preamble: dict[str, Any] = {"instructions": step.instructions, "tools": listed}
    if step.run_settings:
        preamble["settings"] = step.run_settings
    if step.output_schema is not None:
        preamble["output_schema"] = step.output_schema
    return preamble


def _with_tools_instructions(step: CallModel, offered: Sequence[ToolSpec]) -> CallModel:
    """Add what the tools' servers say of them, once for each server."""
    if not (added := dict.fromkeys(spec.instructions for spec in offered if spec.instructions)):
        return step
    return dataclasses.replace(step, instructions="\n\n".join(filter(None, [step.instructions, *added])))


async def _compact(step: CallModel, cut: compaction.Cut | None, journal: Journal, caller: ModelCaller) -> NextStep:
    if cut is None:
        return await journal.advance(Compacted(None))
    await journal.before_compaction(len(cut.older))
    return await journal.advance(Compacted(await compaction.summarize(step, cut, caller, journal.draft)))


async def _run_tools(step: NextStep, journal: Journal, tools: Tools) -> NextStep:
    """Run a turn's calls side by side. A result, or a person's decision, is news that may let more of them start."""
    in_flight: dict[str, asyncio.Task[None]] = {}

    async def run(call: ToolInvocation) -> None:
        try:
            if result := await tools.run(call):
                journal.note(result)
        finally:
            journal.news.set()

    try:
        while isinstance(step, RunTools):
            in_flight |= {call.id: asyncio.create_task(run(call)) for call in step.calls}
            await journal.news.wait()
            journal.news.clear()
            for call_id in [call_id for call_id, task in in_flight.items() if task.done()]:
                in_flight.pop(call_id).result()
            step = await journal.advance(in_flight=set(in_flight))
        return step
    finally:
        for task in in_flight.values():
            task.cancel()
        if in_flight:
            await asyncio.wait(in_flight.values(), timeout=CLEANUP_SECONDS)
