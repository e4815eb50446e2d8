"""The loop on its own, with a journal, a model and tools that are plain objects."""

import asyncio

import pytest

from runs_app.loop.agent import drive
from runs_app.loop.budget import Budget
from runs_app.loop.draft import Draft
from runs_app.loop.endpoints import ModelEndpoint
from runs_app.loop.failures import BudgetExhausted, ContextOverflow
from runs_app.loop.types import (
    Answer,
    CallModel,
    Fail,
    Result,
    RunTools,
    Stop,
    ToolInvocation,
    ToolOptions,
    ToolSpec,
    Verdict,
    WorkspaceRef,
)

pytestmark = pytest.mark.anyio

PLACE = WorkspaceRef(None, None)
ASK = CallModel(
    "turn", [ModelEndpoint("model", "openai", "id", "", "")], "Be brief.", ["add"], {}, Budget(), PLACE, ToolOptions()
)


def work(*ids):
    return RunTools([ToolInvocation(each, each, "add", "{}", PLACE, ToolOptions()) for each in ids])


class Journal:
    """Gives its moves in order, and keeps what came with each `advance`."""

    def __init__(self, *moves):
        self.moves, self.reports, self.noted = list(moves), [], []
        self.draft, self.news = Draft(lambda delta: None), asyncio.Event()

    async def advance(self, answer=None, in_flight=()):
        self.reports.append((answer, set(in_flight), [result.call for result in self.noted]))
        return self.moves.pop(0)

    def note(self, result):
        self.noted.append(result)


class Model:
    def __init__(self, reply=None):
        self.reply, self.asked = reply, []

    async def prepare(self, move):
        return move

    async def ask(self, move, tools, draft):
        self.asked.append(move)
        if isinstance(self.reply, Exception):
            raise self.reply
        return self.reply


class Tools:
    """The call "stuck" never ends, and "broken" raises."""

    def __init__(self):
        self.cancelled = []

    async def offer(self, move):
        return [ToolSpec(name, "", {}, instructions="Use whole numbers.") for name in ("add", "subtract")]

    async def judge(self, call, move):
        return Verdict("run" if call.name == "add" else "ask")

    async def run(self, call):
        if call.id == "broken":
            raise LookupError
        if call.id == "stuck":
            try:
                await asyncio.Event().wait()
            finally:
                self.cancelled.append(call.id)
        return Result(call.id, "succeeded", "3")


async def test_an_answer_is_reported_with_a_verdict_for_each_call():
    parts = [{"type": "call", "id": name, "name": name, "arguments": "{}"} for name in ("add", "subtract")]
    journal, model = Journal(ASK, Stop()), Model(Answer("", "", parts))
    await drive(journal, model, Tools())
    assert [verdict.action for verdict in journal.reports[1][0].verdicts] == ["run", "ask"]
    assert [move.instructions for move in model.asked] == ["Be brief.\n\nUse whole numbers."]


async def test_a_result_is_reported_while_another_call_runs_and_a_stop_cancels_that_one():
    journal, tools = Journal(work("quick", "stuck"), Stop()), Tools()
    await drive(journal, Model(), tools)
    assert (journal.reports[1], tools.cancelled) == ((None, {"stuck"}, ["quick"]), ["stuck"])


async def test_a_decision_lets_a_call_start_while_another_runs():
    journal = Journal(work("stuck"), work("approved"), Stop())
    journal.news.set()
    await drive(journal, Model(), Tools())
    assert journal.reports[1:] == [(None, {"stuck"}, []), (None, {"stuck"}, ["approved"])]


async def test_an_exception_in_running_one_call_cancels_the_others():
    tools = Tools()
    with pytest.raises(LookupError):
        await drive(Journal(work("stuck", "broken")), Model(), tools)
    assert tools.cancelled == ["stuck"]


async def test_the_journals_failure_is_raised():
    with pytest.raises(BudgetExhausted, match="max_turns"):
        await drive(Journal(Fail(BudgetExhausted("max_turns"))), Model(), Tools())


async def test_an_overflow_with_nothing_to_compact_is_not_asked_again():
    model = Model(ContextOverflow("Too long."))
    with pytest.raises(ContextOverflow):
        await drive(Journal(ASK), model, Tools())
    assert len(model.asked) == 1
