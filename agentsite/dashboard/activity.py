"""What a session is working on: its active run against its budget, and its errands."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from agentsite.templatetags.dashboard import dollars
from runs_app.engine import plan
from runs_app.loop.budget import Budget
from runs_app.models import Errand, Run
from sessions_app.models import Session

RECENT_EVENTS = 20


class Gauge(NamedTuple):
    name: str
    spent: float
    limit: float
    words: str


def context(session: Session, line: Sequence[Run]) -> dict[str, Any]:
    active = next((run for run in line if run.status != Run.Status.QUEUED), None)
    return {
        "active": active,
        "gauges": list(_gauges(active, plan.for_run(active).budget)) if active else [],
        "limits": Budget.narrowed(session.setup.agent.budget),
        "errands": list(session.errands.order_by("kind")),
        "failed_errands": _failed_errands(session),
    }


def _gauges(run: Run, budget: Budget) -> Iterator[Gauge]:
    seconds, tokens = run.worked_seconds, run.input_tokens + run.output_tokens
    yield Gauge("Turns", run.turns, budget.max_turns, f"{run.turns:,} of {budget.max_turns:,} turns")
    yield Gauge("Working time", seconds, budget.max_seconds, f"{_span(seconds)} of {_span(budget.max_seconds)}")
    if budget.max_tokens:
        yield Gauge("Tokens", tokens, budget.max_tokens, f"{tokens:,} of {budget.max_tokens:,} tokens")
    if budget.max_cost and run.cost is not None:
        yield Gauge("Cost", run.cost, budget.max_cost, f"{dollars(run.cost)} of {dollars(budget.max_cost)}")


def _span(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def _failed_errands(session: Session) -> list[tuple[str, str]]:
    """They stay in view until the session has moved on, or the errand is tried again."""
    kinds = ("errand.started", "errand.ended")
    recent = session.events.filter(seq__gt=session.last_seq - RECENT_EVENTS, type__in=kinds).order_by("seq")
    latest = {data["kind"]: data for data in recent.values_list("data", flat=True) if data}
    return [
        (Errand.Kind(kind).label, data["detail"]) for kind, data in latest.items() if data.get("status") == "failed"
    ]
