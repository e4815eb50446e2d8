"""Sends, cancels, decisions, rewinds and forks in any order, against a model of what each history must hold."""

from dataclasses import dataclass, field

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from tests.runs_app.worker.checks import assert_sound, waiting_call
from tests.support.probes import Probe
from tests.support.scripts import call, hold, say, script

pytestmark = pytest.mark.slow

CHOICE = st.integers(0, 50)


@dataclass
class Input:
    kind: str
    probe: Probe
    text: str
    run: dict


@dataclass
class Expected:
    """A session: the inputs on its branch, its unended runs, and the inputs at each snapshot that it may go back to."""

    id: str
    said: list[str]
    places: dict[str, list[str]]
    line: list[Input] = field(default_factory=list)


class Sessions(RuleBasedStateMachine):
    def __init__(self, api):
        super().__init__()
        session = api.new_session()
        self.api, self.effects = api, {}
        self.sessions = [Expected(session["id"], [], {session["head"]: []})]

    @rule(which=CHOICE, kind=st.sampled_from(["answers", "asks", "streams"]), interrupt=st.booleans())
    def send(self, which, kind, interrupt):
        session, probe = pick(self.sessions, which), Probe()
        step = {"answers": "Yes.", "asks": call("ask_always", probe=probe), "streams": say("Half", hold(probe))}[kind]
        run = self.api.send(session.id, text := script(step), on_busy="interrupt" if interrupt else "queue")
        if interrupt:
            self.expect_cancelled(session, 0, "superseded")
        if kind == "asks":
            self.effects[probe] = 0
        session.line.append(Input(kind, probe, text, run))
        if len(session.line) == 1:
            self.move_up(session)

    @precondition(lambda self: self.busy())
    @rule(which=CHOICE, place=CHOICE)
    def cancel(self, which, place):
        session = pick(self.busy(), which)
        self.api.cancel(pick(session.line, place).run)
        self.expect_cancelled(session, place % len(session.line), "user")

    @precondition(lambda self: self.busy("asks"))
    @rule(which=CHOICE, decision=st.sampled_from(["approve", "deny", "answer"]))
    def decide(self, which, decision):
        session = pick(self.busy("asks"), which)
        front = session.line[0]
        waiting = waiting_call(self.api, front.run)
        self.api.decide(waiting, decision, text="" if decision == "approve" else "Because.")
        self.api.refused(409, "POST", f"tool-calls/{waiting['id']}/decide/", {"decision": "approve"})
        self.effects[front.probe] += decision == "approve"
        self.expect_end(session, session.line.pop(0), "answered")
        self.move_up(session)

    @rule(which=CHOICE, place=CHOICE)
    def rewind(self, which, place):
        session = pick(self.sessions, which)
        snapshot = pick(list(session.places), place)
        if session.line:
            self.api.refused(409, "POST", f"sessions/{session.id}/rewind/", {"snapshot": snapshot})
        else:
            assert self.api.rewind(session.id, snapshot)["head"] == snapshot
            session.said = list(session.places[snapshot])

    @precondition(lambda self: len(self.sessions) < 3)
    @rule(which=CHOICE, place=CHOICE)
    def fork(self, which, place):
        session = pick(self.sessions, which)
        snapshot = pick(list(session.places), place)
        said = session.places[snapshot]
        self.sessions.append(Expected(self.api.fork(session.id, snapshot=snapshot)["id"], list(said), {snapshot: said}))

    @invariant()
    def each_history_holds_its_inputs_and_only_approved_calls_ran(self):
        for session in self.sessions:
            assert self.api.texts(session.id, "user") == session.said
            status = {"asks": "waiting", "streams": "running"}[session.line[0].kind] if session.line else "idle"
            assert self.api.session(session.id)["status"] == status
        assert {probe: len(probe.trace) for probe in self.effects} == self.effects

    def teardown(self):
        for session in self.sessions:
            assert self.api.ask(session.id, script("Still here."), on_busy="interrupt")["output"] == "Still here."
            assert_sound(self.api, session.id)

    def busy(self, kind=None):
        return [session for session in self.sessions if session.line and kind in (None, session.line[0].kind)]

    def move_up(self, session):
        """Follow the line until it is empty, or its front waits or stands still in mid-answer."""
        while session.line:
            front = session.line[0]
            session.said.append(front.text)
            if front.kind == "asks":
                self.api.wait_for(front.run, "waiting")
                return
            if front.kind == "streams":
                front.probe.wait_reached()
                return
            self.expect_end(session, session.line.pop(0), "answered")

    def expect_cancelled(self, session, place, reason):
        for number, dropped in enumerate(session.line[place:]):
            self.expect_end(session, dropped, "predecessor" if number else reason)
        del session.line[place:]

    def expect_end(self, session, ending, reason):
        run = self.api.wait_for(ending.run)
        assert run["end_reason"] == reason
        if run["started_at"]:
            session.places[run["snapshot"]] = list(session.said)


def pick(choices, number):
    return choices[number % len(choices)]


def test_any_order_of_actions_keeps_every_history_right(api):
    options = settings(
        max_examples=5,
        stateful_step_count=20,
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(lambda: Sessions(api), settings=options)
