"""Telling a client what its run waits for, and where a person decides it."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.http import HttpRequest
from django.urls import reverse

from agentsite.auth.accounts import absolute_url
from runs_app import access
from runs_app.actions.decisions import AWAITED
from runs_app.models import ToolCall
from runs_app.streams.waits import waiting_calls
from sessions_app import payloads


@dataclass(frozen=True)
class Wait:
    """A waiting call, as far as the caller may see it. `name` is empty for a subagent's tool that they may not."""

    call_id: str
    waiting_for: str
    wait_number: int
    name: str
    question: str


def of_session(caller: access.Caller, session_id: str) -> list[Wait]:
    """Return what the session's active run and its subagents wait for, oldest first. The caller must own it."""
    if not (calls := list(waiting_calls(session_id).select_related("message"))):
        return []
    readable = access.readable_calls(caller, ToolCall.objects.filter(id__in=[call.id for call in calls]))
    seen = set(readable.values_list("id", flat=True))
    return [
        Wait(call.id, call.waiting_for, call.wait_number, call.name if call.id in seen else "", _question(call))
        for call in calls
    ]


def link(request: HttpRequest, session_id: str) -> str:
    """Return the address of the session's page. Call it in the view: a streamed body knows no script prefix."""
    return absolute_url(request, reverse("agentsite:session", args=[session_id]))


def notice(waits: Sequence[Wait], url: str) -> str:
    return "\n".join([*map(_sentence, waits), f"See {url}"])


def _sentence(wait: Wait) -> str:
    if wait.waiting_for == ToolCall.Wait.ANSWER:
        return f"The agent asks: {wait.question}"
    subject = f"The call of {wait.name}" if wait.name else "A subagent's call"
    return f"{subject} waits for {AWAITED[wait.waiting_for]}."


def _question(call: ToolCall) -> str:
    if call.waiting_for != ToolCall.Wait.ANSWER:
        return ""
    arguments = payloads.arguments(call.raw_arguments)
    return str(arguments.get("question", "")) if isinstance(arguments, dict) else arguments
