"""Sums over the ledger of model calls. Every total that a page shows, and the daily cap, is one of these."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import (
    Case,
    CharField,
    Count,
    DateField,
    Expression,
    F,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
    Sum,
    Value,
    When,
)
from django.db.models.functions import Cast, Coalesce, Concat

from runs_app.models import ModelCall, Run
from sessions_app.models import Label, Project

METADATA = "metadata."


def version_key(agent: Expression | F, number: str) -> Expression:
    """Return an expression such as "support v3", or only the agent's name where the column `number` is null."""
    suffix = Concat(Value(" v"), Cast(number, CharField()))
    return Concat(agent, Case(When(**{f"{number}__isnull": False}, then=suffix)), output_field=CharField())


KEYS: dict[str, Expression | F] = {
    "day": Cast("at", DateField()),
    "model": F("model"),
    "agent": F("agent"),
    "version": version_key(F("agent"), "agent_version"),
    "project": Coalesce(Subquery(Project.objects.filter(pk=OuterRef("project_id")).values("name")), Value("")),
    "user": F("owner__username"),
    "end_user": F("end_user"),
    "purpose": F("purpose"),
    "turn": F("turn_id"),
}

_SESSION_COLUMNS = ("session_id", "parent_session_id", "root_session_id")
_RUN_COLUMNS = ("run_id", "parent_run_id", "root_run_id")
# In the order of Total's fields.
_SUMS = {
    "all_input": Sum("input_tokens", default=0),
    "all_output": Sum("output_tokens", default=0),
    "all_cached": Sum("cached_tokens", default=0),
    "all_cost": Sum("cost", default=0.0),
    "all_unpriced": Count("id", filter=Q(cost=None)),
    "all_calls": Count("id"),
}


@dataclass(frozen=True)
class Total:
    """What some model calls add up to. `cost` is that of the calls with prices, and `unpriced` counts the others."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    cost: float = 0.0
    unpriced: int = 0
    calls: int = 0

    def __add__(self, other: "Total") -> "Total":
        return Total(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens


def total(calls: QuerySet[ModelCall]) -> Total:
    sums = calls.aggregate(**_SUMS)
    return Total(*(sums[name] for name in _SUMS))


def by(key: str, calls: QuerySet[ModelCall]) -> dict[str, Total]:
    """Sum the calls for each value of a key. A day is given as YYYY-MM-DD, and a missing value as ""."""
    rows = calls.annotate(key=_key(key)).values_list("key").annotate(**_SUMS)
    return {str(name or ""): Total(*sums) for name, *sums in rows}


def runs_by(key: str, calls: QuerySet[ModelCall]) -> dict[str, int]:
    """How many runs made the calls of each value of a key."""
    rows = calls.exclude(run_id="").annotate(key=_key(key)).values_list("key").annotate(Count("run_id", distinct=True))
    return {str(name or ""): count for name, count in rows}


def session_calls(session_ids: Collection[str]) -> QuerySet[ModelCall]:
    """The calls of these sessions and of their subagents, with those for titles and memories."""
    return ModelCall.objects.filter(
        Q(session_id__in=session_ids) | Q(parent_session_id__in=session_ids) | Q(root_session_id__in=session_ids)
    )


def run_calls(runs: Collection[Run]) -> QuerySet[ModelCall]:
    """The calls of these runs and of their subagents."""
    ids = [run.id for run in runs]
    own = Q(session_id__in={run.session_id for run in runs}, run_id__in=ids)
    return ModelCall.objects.filter(own | Q(parent_run_id__in=ids) | Q(root_run_id__in=ids))


def of_session(session_id: str) -> Total:
    return total(session_calls([session_id]))


def of_run(run: Run) -> Total:
    return total(run_calls([run]))


def of_sessions(session_ids: Collection[str]) -> dict[str, Total]:
    """Each session's total, with its subagents', in one query."""
    return _for_each(session_ids, session_calls(session_ids), _SESSION_COLUMNS)


def of_runs(runs: Collection[Run]) -> dict[str, Total]:
    """Each run's total by its id, with its subagents', in one query."""
    return _for_each([run.id for run in runs], run_calls(runs), _RUN_COLUMNS)


def _key(name: str) -> Expression | F:
    """One of KEYS, or `metadata.KEY`. A subagent's calls count under the metadata of the session at the top."""
    if not name.startswith(METADATA):
        return KEYS[name]
    session = Coalesce(OuterRef("root_session_id"), OuterRef("session_id"))
    return Coalesce(
        Subquery(Label.objects.filter(session_id=session, key=name.removeprefix(METADATA)).values("value")), Value("")
    )


def _for_each(ids: Iterable[str], calls: QuerySet[ModelCall], columns: tuple[str, ...]) -> dict[str, Total]:
    totals: defaultdict[Any, Total] = defaultdict(Total)
    for row in calls.values_list(*columns).annotate(**_SUMS):
        for key in set(row[: len(columns)]):
            totals[key] += Total(*row[len(columns) :])
    return {key: totals[key] for key in ids}
