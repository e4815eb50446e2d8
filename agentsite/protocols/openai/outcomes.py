"""How an exchange's answer ended, and what it used, in OpenAI's terms."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from django.db.models import Q, Sum
from django.utils import timezone

from agentsite.models import Exchange
from agentsite.protocols.openai import matching
from agentsite.protocols.openai.errors import Failure
from runs_app import access
from runs_app.models import ModelCall, Run

Reason = Run.Reason

_INCOMPLETE: dict[str, str] = {Reason.OUTPUT_TRUNCATED: "max_output_tokens", Reason.REFUSED: "content_filter"}
_STATUSES: dict[str, int] = {
    **dict.fromkeys((Reason.CONNECTION_LOST, Reason.MODEL_ERROR, Reason.AUTH_ERROR, Reason.INVALID_OUTPUT), 502),
    Reason.CONTEXT_OVERFLOW: 400,
    Reason.BUDGET_EXHAUSTED: 429,
}


@dataclass(frozen=True)
class Tokens:
    input: int
    output: int
    cached: int


@dataclass(frozen=True)
class Outcome:
    """`failure` is set for a failed or cancelled run, and `incomplete` names why an answer was cut short."""

    status: Literal["completed", "incomplete", "failed", "cancelled"]
    tokens: Tokens
    at: datetime
    failure: Failure | None = None
    incomplete: str = ""


def of(caller: access.Caller, exchange: Exchange, ended: Run | None) -> Outcome:
    """An answer at which its run only waits is a completed one."""
    later = matching.successor(exchange)
    tokens = _tokens(exchange, later)
    at = later.created_at if later else ended.ended_at if ended and ended.ended_at else timezone.now()
    if ended is None or ended.status == Run.Status.COMPLETED:
        return Outcome("completed", tokens, at)
    if ended.status == Run.Status.CANCELLED:
        return Outcome("cancelled", tokens, at, Failure(409, "cancelled", f"{ended.outcome}."))
    if ended.end_reason in _INCOMPLETE:
        return Outcome("incomplete", tokens, at, incomplete=_INCOMPLETE[ended.end_reason])
    message = f"{ended.outcome}. {'' if isinstance(caller, access.EndUser) else ended.detail}".strip()
    code = "context_length_exceeded" if ended.end_reason == Reason.CONTEXT_OVERFLOW else ended.end_reason
    return Outcome("failed", tokens, at, Failure(_STATUSES.get(ended.end_reason, 500), code, message))


def _tokens(exchange: Exchange, later: Exchange | None) -> Tokens:
    """Sum what its run and their subagents spent until the next exchange, so that a run's shares add up to it."""
    run = exchange.run_id
    calls = ModelCall.objects.filter(
        Q(session_id=exchange.session_id, run_id=run) | Q(parent_run_id=run) | Q(root_run_id=run)
    )
    if exchange.resumed_in:
        calls = calls.filter(at__gte=exchange.created_at)
    if later:
        calls = calls.filter(at__lt=later.created_at)
    return Tokens(
        **calls.aggregate(**{name: Sum(f"{name}_tokens", default=0) for name in ("input", "output", "cached")})
    )
