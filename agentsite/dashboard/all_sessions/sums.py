"""Counting a period's runs, turns and model calls, which takes as long as they are many."""

from collections import Counter, defaultdict
from datetime import datetime
from hashlib import sha256
from typing import Any

from django.core.cache import cache
from django.db.models import Count, Sum

from agentsite.dashboard.all_sessions.scope import RUN_KEYS, TURN_KEYS, Scope
from runs_app import usage
from runs_app.models import ModelCall, Run

KEPT_FROM_RUNS = 500
KEPT_SECONDS = 300

LATENCY = {
    "timed": Count("model_ms"),
    "all_call_ms": Sum("model_ms", default=0),
    "begun": Count("first_token_ms"),
    "all_first_ms": Sum("first_token_ms", default=0),
}


class Sums:
    """Amounts by the name of their group, failed runs by their reason, and spend by its purpose."""

    def __init__(self) -> None:
        self.groups: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.failures: Counter[str] = Counter()
        self.purposes: defaultdict[str, usage.Total] = defaultdict(usage.Total)
        self.runs = 0

    def add(self, scope: Scope, start: datetime, end: datetime) -> None:
        runs = scope.runs(start, end).values_list(RUN_KEYS[scope.by], "status", "end_reason")
        for name, status, reason, count in runs.annotate(Count("seq")):
            column = status if status in (Run.Status.COMPLETED, Run.Status.FAILED) else "other"
            self.groups[str(name or "")][column] += count
            self.runs += count
            if status == Run.Status.FAILED:
                self.failures[reason] += count
        for row in scope.turns(start, end).values(name=TURN_KEYS[scope.by]).annotate(**LATENCY):
            amounts: dict[str, Any] = dict(row)
            self.groups[str(amounts.pop("name") or "")].update(amounts)
        calls = scope.model_calls(start, end)
        for name, total in usage.by(scope.by, calls).items():
            amounts = {"tokens_in": total.input_tokens, "tokens_out": total.output_tokens, "spent": total.cost}
            self.groups[name].update(amounts | {"unpriced": total.unpriced})
        for purpose, total in usage.by("purpose", calls.exclude(purpose=ModelCall.Purpose.TURN)).items():
            self.purposes[purpose] += total


def of(scope: Scope) -> Sums:
    """Sum the period.

    Today's are always fresh. Those of the days before hardly change, and a busy site keeps them for a while.
    """
    whose = (scope.everyone or f"user {scope.user.pk}", scope.project is None, scope.projects)
    asked = (whose, scope.since, scope.today, scope.by, scope.filters)
    key = f"overview:{sha256(ascii(asked).encode()).hexdigest()}"
    sums: Sums | None = cache.get(key)
    if sums is None:
        sums = Sums()
        sums.add(scope, scope.since, scope.today)
        if sums.runs >= KEPT_FROM_RUNS:
            cache.set(key, sums, KEPT_SECONDS)  # It keeps a copy.
    sums.add(scope, scope.today, scope.now)
    return sums
