"""What the period's runs and model calls add up to."""

from collections import Counter
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

from agentsite.dashboard.all_sessions import sums
from agentsite.dashboard.all_sessions.scope import Scope
from runs_app.models import Run

CHARTED = 12
PURPOSES = {"title": "titles", "memory": "memories", "summary": "summaries"}


@dataclass
class Group:
    """A day, a model, an agent, a version, a project or a user. `other` runs were cancelled or have not ended."""

    name: str
    completed: int = 0
    failed: int = 0
    other: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    spent: float = 0
    unpriced: int = 0
    call_ms: int | None = None
    first_ms: int | None = None

    @property
    def runs(self) -> int:
        return self.completed + self.failed + self.other


def context(scope: Scope) -> dict[str, Any]:
    """Build the usage section. Days come in order and without gaps; all else comes most expensive first."""
    found = sums.of(scope)
    total: Counter[str] = Counter()
    for amounts in found.groups.values():
        total.update(amounts)
    if scope.by == "day":
        days = [str(scope.since.date() + timedelta(days=day)) for day in range(int(scope.days))]
        charted = groups = [_group(day, found.groups[day]) for day in days]
    else:
        nameless = "No project" if scope.by == "project" else ""
        groups = [_group(name or nameless, amounts) for name, amounts in found.groups.items()]
        groups.sort(key=lambda group: (-group.spent, -group.runs, group.name))
        charted = groups[:CHARTED]
    failures = sorted(found.failures.items(), key=lambda failure: (-failure[1], failure[0]))
    return {
        "groups": groups,
        "total": _group("Total", total),
        "charted": [asdict(group) for group in charted],
        "purposes": [(words, found.purposes[name]) for name, words in PURPOSES.items() if name in found.purposes],
        "failures": [(Run.Reason(reason), count) for reason, count in failures],
    }


def _group(name: str, amounts: Counter[str]) -> Group:
    plain = ("completed", "failed", "other", "tokens_in", "tokens_out", "spent", "unpriced")
    return Group(
        name,
        **{column: amounts[column] for column in plain},
        call_ms=_mean(amounts["all_call_ms"], amounts["timed"]),
        first_ms=_mean(amounts["all_first_ms"], amounts["begun"]),
    )


def _mean(total: int, count: int) -> int | None:
    return round(total / count) if count else None
