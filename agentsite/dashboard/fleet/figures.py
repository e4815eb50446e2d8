"""What the period's runs and turns add up to."""

from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Avg, Count, Q, Sum

from agentsite.dashboard.fleet.scope import RUN_KEYS, TURN_KEYS, Scope
from runs_app.models import Run

CHARTED = 12


@dataclass
class Group:
    """A day, a model, an agent or a user. `other` runs were cancelled or have not ended."""

    name: str
    completed: int = 0
    failed: int = 0
    other: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    spent: float = 0
    unpriced: int = 0
    timed: int = 0
    call_ms: int | None = None
    first_ms: int | None = None

    @property
    def runs(self) -> int:
        return self.completed + self.failed + self.other


def context(scope: Scope) -> dict[str, Any]:
    groups = _groups(scope)
    summed = ("completed", "failed", "other", "tokens_in", "tokens_out", "spent", "unpriced", "timed")
    total = Group("Total", **{name: sum(getattr(group, name) for group in groups) for name in summed})
    if total.timed:
        total.call_ms = round(sum((group.call_ms or 0) * group.timed for group in groups) / total.timed)
    charted = groups if scope.by == "day" else groups[:CHARTED]
    return {
        "groups": groups,
        "total": total,
        "charted": [asdict(group) for group in charted],
        "failures": _failures(scope),
    }


def _groups(scope: Scope) -> list[Group]:
    """Days come in order and without gaps; all else comes dearest first."""
    runs = scope.runs().values(name=RUN_KEYS[scope.by])
    turns = scope.turns().values(name=TURN_KEYS[scope.by])
    ended = (Run.Status.COMPLETED, Run.Status.FAILED)
    counts = {str(status): Count("status", filter=Q(status=status)) for status in ended}
    usage = {
        "tokens_in": Sum("input_tokens"),
        "tokens_out": Sum("output_tokens"),
        "spent": Sum("cost", default=0),
        "unpriced": Count("started_at", filter=Q(cost=None)),
        "timed": Count("model_ms"),
        "call_ms": Avg("model_ms"),
        "first_ms": Avg("first_token_ms"),
    }
    found: dict[str, dict[str, Any]] = {}
    if scope.by == "day":
        found = {str(scope.since.date() + timedelta(days=day)): {} for day in range(int(scope.days))}
    counts["other"] = Count("status", filter=~Q(status__in=ended))
    rows: list[Any] = [*runs.annotate(**counts), *turns.annotate(**usage)]
    for row in rows:
        values = found.setdefault(str(row.pop("name") or ""), {})
        values |= {name: value if name == "spent" else round(value) for name, value in row.items() if value is not None}
    groups = [Group(name, **values) for name, values in found.items()]
    return groups if scope.by == "day" else sorted(groups, key=lambda group: (-group.spent, -group.runs, group.name))


def _failures(scope: Scope) -> list[tuple[Run.Reason, int]]:
    failed = scope.runs().filter(status=Run.Status.FAILED).values_list("end_reason").annotate(count=Count("*"))
    return [(Run.Reason(reason), count) for reason, count in failed.order_by("-count", "end_reason")]
