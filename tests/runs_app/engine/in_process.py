"""Driving runs and their subagents in the test's process, with the real engine."""

import asyncio

import pytest

from runs_app import broker
from runs_app.actions import runs, sessions
from runs_app.engine import claims
from runs_app.hooks import observing
from runs_app.hooks.registry import HOOKS
from runs_app.models import Run
from runs_app.testing.model import ScriptedClients
from runs_app.testing.sessions import create_agent
from runs_app.worker.runner import Runner


class Engine:
    def __init__(self, owner, monkeypatch):
        self.owner, self._monkeypatch = owner, monkeypatch

    def agent(self, *tools, **fields):
        return create_agent(tools=list(tools), **fields)

    def session(self, agent, **fields):
        return sessions.create(self.owner, "api", agent=agent, title="Test", **fields)

    def hook(self, moment, function):
        self._monkeypatch.setitem(HOOKS, moment, [function])

    def ask(self, session, *steps, by=None, **fields):
        return self.work(runs.send(session.id, runs.RunRequest("Go.", **fields).sent_by(by or session.owner)), *steps)

    def work(self, run, *steps):
        """Work until no run is ready, and return this one as it is then. The model's answers are these steps."""
        clients = ScriptedClients()
        clients.steps.extend(steps)

        async def execute(claim):
            await Runner(claim, clients).finish()

        while ready := Run.objects.filter(ready=True).order_by("created_at").first():
            if claim := claims.claim(ready.id, "test"):
                asyncio.run(execute(claim))
        observing.catch_up(10)
        return Run.objects.get(id=run.id)


@pytest.fixture
def engine(transactional_db, django_user_model, monkeypatch):
    monkeypatch.setattr(broker, "send_on_commit", lambda *ids: None)
    return Engine(django_user_model.objects.create(username="ada", is_staff=True), monkeypatch)


@pytest.fixture
def charged(register):
    """The amounts that the unsafe tool `charge` has been run with."""
    amounts = []

    @register
    def charge(cents: int) -> str:
        amounts.append(cents)
        return f"Receipt {len(amounts)}"

    return amounts


def calls_of(run):
    return list(run.calls.order_by("created_at"))


def outcomes(run):
    return [(call.name, call.status, call.caveat) for call in calls_of(run)]
