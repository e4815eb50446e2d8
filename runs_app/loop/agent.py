"""The loop. Its position lives in the journal, so any worker can go on with any run."""

import asyncio
from collections.abc import Collection, Sequence
from typing import Protocol

from runs_app.loop.asking import Providers, ask
from runs_app.loop.draft import Draft
from runs_app.loop.moves import Answer, Ask, Call, Fail, Move, Rest, Result, ToolSpec, Verdict, Work

CLEANUP_SECONDS = 2


class Journal(Protocol):
    draft: Draft
    news: asyncio.Event

    async def advance(self, answer: Answer | None = None, in_flight: Collection[str] = ()) -> Move:
        """Store the answer and the results noted so far, and say what comes next."""

    def note(self, result: Result) -> None:
        """Keep a result for the next write, whichever that is."""


class Tools(Protocol):
    async def offer(self, move: Ask) -> Sequence[ToolSpec]: ...

    async def judge(self, call: Call, move: Ask) -> Verdict: ...

    async def run(self, call: Call) -> Result | None:
        """None if the call stored its own result."""


async def drive(journal: Journal, providers: Providers, tools: Tools) -> None:
    """Carry a run until it ends or waits. Raises a RunFailure if it cannot go on."""
    move = await journal.advance()
    while True:
        match move:
            case Ask():
                answer = await ask(move, await tools.offer(move), providers, journal.draft)
                for part in answer.calls:
                    call = Call(part["id"], part["id"], part["name"], part["arguments"], move.place, move.options)
                    answer.verdicts.append(await tools.judge(call, move))
                move = await journal.advance(answer)
            case Work():
                move = await _work(move, journal, tools)
            case Fail(failure):
                raise failure
            case Rest():
                return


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
