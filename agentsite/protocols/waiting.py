"""Telling a client what its run waits for, and where a person decides it."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.http import HttpRequest
from django.urls import reverse

from agentsite.auth.accounts import absolute_url
from runs_app.actions.decisions import AWAITED
from runs_app.models import ToolCall
from runs_app.streams.waits import waiting_calls
from sessions_app import payloads


@dataclass(frozen=True)
class Wait:
    """What anybody who may read a session may know of a call that waits in it, or in one of its subagents."""

    call_id: str
    waiting_for: str
    wait_number: int
    name: str
    question: str
    needs_other: bool = False

    @classmethod
    def of(cls, call: ToolCall) -> "Wait":
        return cls(call.id, call.waiting_for, call.wait_number, call.name, _question(call), call.waits_for_other)

    @property
    def sentence(self) -> str:
        if self.waiting_for == ToolCall.Wait.ANSWER:
            return f"The agent asks: {self.question}"
        subject = "The run" if self.waiting_for == ToolCall.Wait.BUDGET else f"The call of {self.name}"
        return f"{subject} waits for {AWAITED[self.waiting_for]}{' by a second person' * self.needs_other}."


def in_session(session_id: str) -> list[Wait]:
    """Return what the session's active run and its subagents wait for, oldest first."""
    return [Wait.of(call) for call in waiting_calls(session_id).select_related("message")]


def link(request: HttpRequest, session_id: str) -> str:
    """Return the address of the session's page. Call it in the view: a streamed body knows no script prefix."""
    return absolute_url(request, reverse("agentsite:session", args=[session_id]))


def notice(waits: Sequence[Wait], url: str) -> str:
    return "\n".join([*(wait.sentence for wait in waits), f"See {url}"])


def _question(call: ToolCall) -> str:
    if call.waiting_for != ToolCall.Wait.ANSWER:
        return ""
    arguments = payloads.arguments(call.raw_arguments)
    return str(arguments.get("question", "")) if isinstance(arguments, dict) else arguments
