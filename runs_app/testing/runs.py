"""Running an agent in the test's own process, with the real engine and no broker."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from unittest import mock

from runs_app import broker, payloads
from runs_app.actions import decisions, runs
from runs_app.engine import claims
from runs_app.hooks import observing
from runs_app.models import Run, ToolCall
from runs_app.testing import sessions
from runs_app.testing.model import ReceivedRequest, ScriptedClients
from runs_app.testing.script import Step
from runs_app.tools.context import Files
from runs_app.worker.runner import Runner
from sessions_app import state as states

WORKER_ID = "test"
OBSERVER_SECONDS = 30


class AgentRun:
    """A run that has ended or waits. Its fields, and the dicts in `calls`, are those of the API."""

    def __init__(self, session_id: str, text: str, script: Sequence[Step], mode: str) -> None:
        self.session_id = session_id
        self._clients = ScriptedClients()
        self._clients.steps.extend(script)
        with self._then_work():
            self.id = runs.send(session_id, runs.RunRequest(text, mode=mode, on_busy="reject")).id

    def __repr__(self) -> str:
        return f"<AgentRun {self.status}: {self.detail or self.output!r}>"

    @property
    def requests(self) -> list[ReceivedRequest]:
        return self._clients.requests

    def approve(self, note: str = "") -> None:
        """Approve the first call that waits, and go on. Where a second person is needed, a new staff user does."""
        self._decide("approve", note)

    def deny(self, reason: str = "") -> None:
        """Deny the first call that waits, and go on."""
        self._decide("deny", reason)

    def answer(self, text: str) -> None:
        """Give the first call that waits its result, and go on."""
        self._decide("answer", text)

    def send(self, text: str, *, script: Sequence[Step], mode: str = "chat") -> "AgentRun":
        """Start the session's next run."""
        return AgentRun(self.session_id, text, script, mode)

    def _decide(self, decision: str, text: str) -> None:
        waiting = ToolCall.objects.filter(run=self.id, status=ToolCall.Status.WAITING).order_by("index")
        if (call := waiting.select_related("session__owner").first()) is None:
            raise AssertionError(f"No call waits: the run is {self.status}.")
        user = sessions.create_user(is_staff=True) if call.waits_for_other else call.session.owner
        with self._then_work():
            decisions.decide(call.id, user, decision, text)

    @contextmanager
    def _then_work(self) -> Iterator[None]:
        """After an action, do a worker's part. No message goes to a broker, where a real worker might listen."""
        with mock.patch.object(broker, "send_on_commit"):
            yield
            while claim := claims.claim(self.id, WORKER_ID):
                asyncio.run(self._execute(claim))
        observing.catch_up(OBSERVER_SECONDS)
        self._refresh()

    async def _execute(self, claim: claims.Claim) -> None:
        await Runner(claim, self._clients).finish()

    def _refresh(self) -> None:
        row = Run.objects.get(id=self.id)
        run = payloads.run(row)
        self.status, self.end_reason, self.detail = run["status"], run["end_reason"], run["detail"]
        self.output, self.goal_reached = run["output"], run["goal_reached"]
        self.output_json = run["output_json"]
        self.calls = [payloads.call(call) for call in row.calls.order_by("created_at")]
        place = sessions.place(self.session_id)
        self.files = dict(Files(place.files_id))
        self.state: dict[str, Any] = states.read(place.state_id)
