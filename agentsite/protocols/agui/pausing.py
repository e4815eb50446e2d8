"""Finding out whether a waiting run needs its client, also on behalf of a subagent, whose waits make no frame here."""

import asyncio
from dataclasses import dataclass, field

from ag_ui import core as ag
from django.db.models import F, Q

from agentsite.protocols.agui import interrupts
from runs_app import access
from runs_app.models import Run, ToolCall
from runs_app.streams.runs import wait_until_settled
from runs_app.streams.waits import waiting_calls

RECHECK_SECONDS = 2
WATCHED = 20

Outcome = ag.RunFinishedSuccessOutcome | ag.RunFinishedInterruptOutcome


@dataclass(frozen=True)
class Standing:
    """The outcome with which to end the stream, or else the subagents at work, each with its session's last event."""

    outcome: Outcome | None = None
    subagents: list[tuple[Run, int]] = field(default_factory=list)


def read(caller: access.Caller, run: Run, seen: int, url: str) -> Standing:
    """Return an empty standing if the run goes on, or if the stream has yet to pass on some of its events."""
    at_rest = waiting_calls(run.session_id).filter(run__status=Run.Status.WAITING).select_related("message", "run")
    calls = list(at_rest)
    unseen = run.session.events.filter(seq__gt=seen, run_id=run.id, type__in=("run.waiting", "tool.ended"))
    if not Run.objects.filter(id=run.id, status=Run.Status.WAITING).exists() or unseen.exists():
        return Standing()
    if asked := [interrupts.describe(caller, call, url) for call in calls if call.waiting_for != ToolCall.Wait.CLIENT]:
        return Standing(ag.RunFinishedInterruptOutcome(interrupts=asked))
    if pending := [call_id for call in calls if (call_id := interrupts.tool_call_id(call))]:
        return Standing(ag.RunFinishedSuccessOutcome(pending_tool_call_ids=pending))
    below = Q(parent_call__run=run) | Q(parent_call__run__parent_call__run=run)
    working = Run.objects.filter(below, ended_at=None, depth__gt=0).exclude(status=Run.Status.WAITING)
    return Standing(None, [(each, each.last) for each in working.annotate(last=F("session__last_seq"))[:WATCHED]])


async def wait_for_any(subagents: list[tuple[Run, int]]) -> None:
    """Return once one of them waits or ends, or after a few seconds."""
    waits = [asyncio.create_task(wait_until_settled(run, after, RECHECK_SECONDS)) for run, after in subagents]
    try:
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
        await asyncio.gather(*waits, return_exceptions=True)
