"""What a session is working on: its active run against its budget, its errands, and what it has spent."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from runs_app import usage
from runs_app.engine import plan, subagents
from runs_app.loop.budget import Budget
from runs_app.models import Errand, Run
from sessions_app.models import Session
from sessions_app.text import dollars

RECENT_EVENTS = 20
PURPOSES = {"turn": "Turns", "summary": "Summaries", "title": "Titles", "memory": "Memories"}


class Gauge(NamedTuple):
    name: str
    spent: float
    limit: float
    words: str


def context(session: Session, queue: Sequence[Run]) -> dict[str, Any]:
    active = next((run for run in queue if run.status != Run.Status.QUEUED), None)
    return {
        "active": active,
        "gauges": list(_gauges(active, plan.for_run(active).budget)) if active else [],
        "limits": Budget.narrowed(session.setup.agent_in_effect.budget),
        "errands": list(session.errands.order_by("kind")),
        "failed_errands": _failed_errands(session),
        **_spending(session),
    }


def _spending(session: Session) -> dict[str, Any]:
    calls = usage.session_calls([session.id])
    by_model, by_purpose = usage.by("model", calls), usage.by("purpose", calls)
    return {
        "spent": sum(by_model.values(), usage.Total()),
        "spent_by_model": sorted(by_model.items()),
        "spent_by_purpose": [(label, by_purpose[name]) for name, label in PURPOSES.items() if name in by_purpose],
    }


def _gauges(run: Run, budget: Budget) -> Iterator[Gauge]:
    """Yield a progress bar for each of the run's limits.

    Subagents' time, tokens and cost count toward the limits. Their turns do not, and are named beside the run's.
    """
    (delegated, seconds), spent = subagents.progress(run), usage.of_run(run)
    turns = f"{run.turns:,} of {budget.max_turns:,} turns"
    yield Gauge(
        "Turns", run.turns, budget.max_turns, f"{turns}, and {delegated:,} by subagents" if delegated else turns
    )
    yield Gauge("Working time", seconds, budget.max_seconds, f"{_span(seconds)} of {_span(budget.max_seconds)}")
    if budget.max_tokens:
        yield Gauge("Tokens", spent.tokens, budget.max_tokens, f"{spent.tokens:,} of {budget.max_tokens:,} tokens")
    if budget.max_cost:
        yield Gauge("Cost", spent.cost, budget.max_cost, f"{dollars(spent.cost)} of {dollars(budget.max_cost)}")


def _span(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def _failed_errands(session: Session) -> list[tuple[str, str]]:
    """List the errands that failed lately. Each shows until the session has moved on, or it is tried again."""
    kinds = ("errand.started", "errand.ended")
    recent = session.events.filter(seq__gt=session.last_seq - RECENT_EVENTS, type__in=kinds).order_by("seq")
    latest = {data["kind"]: data for data in recent.values_list("data", flat=True) if data}
    return [
        (Errand.Kind(kind).label, data["detail"]) for kind, data in latest.items() if data.get("status") == "failed"
    ]
