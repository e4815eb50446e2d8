"""The loop. Its position lives in the journal, so any worker can go on with any run."""

import asyncio
import dataclasses
import json
from collections.abc import Collection, Sequence
from typing import Protocol

from runs_app.loop import compaction
from runs_app.loop.asking import Asker
from runs_app.loop.draft import Draft
from runs_app.loop.failures import ContextOverflow
from runs_app.loop.moves import Answer, Ask, Call, Compacted, Fail, Move, Rest, Result, ToolSpec, Verdict, Work

CLEANUP_SECONDS = 2


class Journal(Protocol):
    draft: Draft
    news: asyncio.Event

    async def advance(self, answer: Answer | Compacted | None = None, in_flight: Collection[str] = ()) -> Move:
        """Store the answer and the results noted so far, and say what comes next."""

    async def before_compaction(self, messages: int) -> None: ...

    def note(self, result: Result) -> None:
        """Keep a result for the next write, whichever that is."""


class Tools(Protocol):
    async def offer(self, move: Ask) -> Sequence[ToolSpec]: ...

    async def judge(self, call: Call, move: Ask) -> Verdict: ...

    async def run(self, call: Call) -> Result | None:
        """None if the call stored its own result."""


async def drive(journal: Journal, asker: Asker, tools: Tools) -> None:
    """Carry a run until it ends or waits. Raises a RunFailure if it cannot go on."""
    move = await journal.advance()
    while True:
        match move:
            case Ask(compact_only=True):
                move = await _compact(move, compaction.cut_on_request(move), journal, asker)
            case Ask():
                move = await _take_turn(move, journal, asker, tools)
            case Work():
                move = await _work(move, journal, tools)
            case Fail(failure):
                raise failure
            case Rest():
                return


async def _take_turn(move: Ask, journal: Journal, asker: Asker, tools: Tools) -> Move:
    """Ask the model, compacting first if its window is nearly full, and once more if it says that it overflows."""
    move = await asker.prepare(move)
    offered = await tools.offer(move)
    move = _with_tools_instructions(move, offered)
    listed = [{"name": spec.name, "description": spec.description, "schema": spec.schema} for spec in offered]
    preamble = json.dumps({"instructions": move.instructions, "tools": listed}).encode()
    cut, overflowed = compaction.cut_if_full(move, offered), False
    while True:
        if cut:
            if not isinstance(compacted := await _compact(move, cut, journal, asker), Ask):
                return compacted
            move = _with_tools_instructions(compacted, offered)
        journal.draft.preamble = preamble
        try:
            answer = await asker.ask(move, offered, journal.draft)
            break
        except ContextOverflow:
            if overflowed or not (cut := compaction.cut_after_overflow(move, offered, journal.draft)):
                raise
            overflowed = True
    for part in answer.calls[len(answer.verdicts) :]:
        call = Call(part["id"], part["id"], part["name"], part["arguments"], move.place, move.options)
        answer.verdicts.append(await tools.judge(call, move))
    return await journal.advance(answer)


def _with_tools_instructions(move: Ask, offered: Sequence[ToolSpec]) -> Ask:
    """Add what the tools' servers say of them, once for each server."""
    if not (added := dict.fromkeys(spec.instructions for spec in offered if spec.instructions)):
        return move
    return dataclasses.replace(move, instructions="\n\n".join(filter(None, [move.instructions, *added])))


async def _compact(move: Ask, cut: compaction.Cut | None, journal: Journal, asker: Asker) -> Move:
    if cut is None:
        return await journal.advance(Compacted(None))
    await journal.before_compaction(len(cut.older))
    return await journal.advance(Compacted(await compaction.summarize(move, cut, asker, journal.draft)))


async def _work(move: Move, journal: Journal, tools: Tools) -> Move:
    """Run a turn's calls side by side. A result, or a person's decision, is news that may let more of them start."""
    in_flight: dict[str, asyncio.Task[None]] = {}

    async def run(call: Call) -> None:
        try:
            if result := await tools.run(call):
                journal.note(result)
        finally:
            journal.news.set()

    try:
        while isinstance(move, Work):
            in_flight |= {call.id: asyncio.create_task(run(call)) for call in move.calls}
            await journal.news.wait()
            journal.news.clear()
            for call_id in [call_id for call_id, task in in_flight.items() if task.done()]:
                in_flight.pop(call_id).result()
            move = await journal.advance(in_flight=set(in_flight))
        return move
    finally:
        for task in in_flight.values():
            task.cancel()
        if in_flight:
            await asyncio.wait(in_flight.values(), timeout=CLEANUP_SECONDS)
