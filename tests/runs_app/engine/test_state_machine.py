"""The state machine on its own: reports go in and moves come out, with no worker and no model."""

import json

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from runs_app.actions import decisions, runs
from runs_app.engine import claims, state_machine
from runs_app.loop.draft import Draft
from runs_app.loop.types import Answer, CallModel, Fail, Result, RunTools, Stop, Verdict
from runs_app.models import Run, ToolCall
from sessions_app.ids import new_id
from tests.agentsite.admin.rows import make_session

pytestmark = pytest.mark.django_db

RUN, SERIAL, UNSAFE = Verdict("run"), Verdict("run", serial=True), Verdict("run", effect="unsafe")


class Stepper:
    """Stands where a worker would: it claims a new run, and reports on it."""

    def __init__(self, **order):
        self.id = runs.send(make_session().id, runs.RunRequest("Go", **order)).id
        self.claim()

    @property
    def run(self):
        return Run.objects.get(id=self.id)

    @property
    def calls(self):
        return list(ToolCall.objects.filter(run=self.id).order_by("created_at"))

    def claim(self):
        self.held = claims.claim(self.id, "worker")
        return self.advance()

    def advance(self, seconds=0, **report):
        with claims.fenced(self.held) as (change, run):
            self.move = state_machine.advance(change, run, state_machine.Report(seconds, **report))
        return self.move

    def answer(self, *verdicts, text="", name="tool", **arguments):
        """Report an answer to the latest Ask, with one call for each verdict."""
        draft = Draft(lambda delta: None)
        draft.restart(self.move.endpoints[0])
        parts = [{"type": "call", "id": new_id(), "name": name, "arguments": json.dumps(arguments)} for _ in verdicts]
        self.report = {"asked": self.move, "draft": draft, "answer": Answer(text, "", parts, verdicts=list(verdicts))}
        return self.advance(**self.report)

    def finish(self, call, text="ok", **report):
        return self.advance(results=[Result(call.id, "succeeded", text)], **report)


def test_a_plain_answer_ends_a_chat():
    step = Stepper()
    assert step.answer(text="Hello") == Stop()
    assert (step.run.end_reason, step.run.output) == ("answered", "Hello")


def test_a_goal_goes_on_after_a_plain_answer_until_done():
    step = Stepper(mode="goal")
    assert isinstance(step.answer(text="Thinking"), CallModel)
    (done,) = step.answer(RUN, name="done", reason="No way.", reached=False).calls
    assert step.finish(done, "No way.") == Stop()
    assert (step.run.goal_reached, step.run.outcome, step.run.turns) == (False, "The agent gave up", 2)


def test_calls_start_together_and_the_last_result_opens_the_next_turn():
    step = Stepper()
    first, second = step.answer(RUN, RUN).calls
    assert step.finish(second, in_flight={first.id}) == RunTools([])
    assert isinstance(step.finish(first), CallModel)


def test_serial_calls_start_one_at_a_time_in_their_order():
    step = Stepper()
    move, started = step.answer(*[SERIAL] * 4), []
    while isinstance(move, RunTools):
        (call,) = move.calls
        started.append(call.id)
        move = step.finish(call)
    assert started == [call.id for call in step.calls]


def test_a_result_costs_the_same_queries_however_many_calls_wait_behind_it(django_assert_num_queries):
    few, many = Stepper(), Stepper()
    of_few, of_many = few.answer(*[SERIAL] * 6).calls[0], many.answer(*[SERIAL] * 60).calls[0]
    with CaptureQueriesContext(connection) as queries:
        few.finish(of_few)
    with django_assert_num_queries(len(queries)):
        many.finish(of_many)


def test_a_report_that_is_given_twice_is_stored_once():
    step = Stepper()
    (call,) = step.answer(RUN).calls
    assert [again.id for again in step.advance(**step.report).calls] == [call.id]
    assert step.finish(call).turn == step.finish(call).turn
    assert (len(step.calls), step.run.turns) == (1, 2)


def test_of_calls_that_nobody_runs_only_the_repeatable_one_starts_again():
    step = Stepper()
    repeatable, _ = step.answer(RUN, UNSAFE).calls
    assert [call.id for call in step.advance().calls] == [repeatable.id]
    assert step.finish(repeatable) == Stop()
    assert (step.run.status, step.calls[1].waiting_for) == ("waiting", "unknown_outcome")


def test_a_run_waits_without_a_worker_and_its_approved_call_starts_with_the_next_claim():
    step = Stepper()
    assert step.answer(Verdict("ask")) == Stop()
    with pytest.raises(claims.Fenced):
        step.advance()
    decisions.decide(step.calls[0].id, step.run.session.owner, "approve")
    assert [call.id for call in step.claim().calls] == [step.calls[0].id]


@pytest.mark.parametrize(("limit", "seconds"), [("max_turns", 0), ("max_seconds", 1)])
def test_a_used_up_budget_fails_the_run_after_its_results_are_stored(limit, seconds):
    step = Stepper(budget={limit: 1})
    move = step.finish(step.answer(RUN).calls[0], seconds=seconds)
    assert (type(move), move.failure.detail, step.calls[0].status) == (Fail, limit, "succeeded")


def test_a_cancel_keeps_results_and_output_and_says_what_became_of_each_call():
    step = Stepper()
    finished, running = step.answer(RUN, SERIAL, SERIAL).calls
    runs.cancel(step.id)
    assert step.finish(finished, outputs={running.id: "So far"}) == Stop()
    assert [(call.outcome, call.output) for call in step.calls] == [
        ("Succeeded", ""),
        ("Interrupted, may have run", "So far"),
        ("Never ran", ""),
    ]


def test_no_turn_opens_once_the_owner_is_disabled():
    step = Stepper()
    (call,) = step.answer(RUN).calls
    User.objects.filter(pk=step.run.session.owner_id).update(is_active=False)
    assert step.finish(call) == Stop()
    assert (step.run.end_reason, step.run.turns) == ("disabled", 1)
