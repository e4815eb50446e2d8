"""Which runs, turns and model calls the overview is about: what the user may see, narrowed by the address."""

from collections.abc import Collection
from datetime import datetime, timedelta
from typing import TypeVar

from django.db.models import (
    DateField,
    Expression,
    ExpressionWrapper,
    F,
    IntegerField,
    Model,
    OuterRef,
    Q,
    QuerySet,
    Subquery,
)
from django.db.models.functions import Cast, Coalesce
from django.db.models.lookups import Exact, In, IsNull
from django.http import QueryDict
from django.utils import timezone

from agentsite.dashboard import end_users
from runs_app import access, usage
from runs_app.models import ModelCall, Run
from sessions_app.models import Project, Session, Turn
from sessions_app.text import clean
from sessions_app.users import User

M = TypeVar("M", bound=Model)

PERIODS = {"1": "Today", "7": "Last 7 days", "30": "Last 30 days", "90": "Last 90 days"}
GROUPS = ("day", "model", "agent", "version", "user")
LISTS = ("active", "running", "queued", "waiting", "client", "failed", "cancelled", "completed")

# A run counts for the model and the agent of its latest turn, or before its first for those that it will get.
RUN_KEYS: dict[str, Expression | F] = {
    "day": Cast("created_at", DateField()),
    "model": Coalesce(
        "turn__model",
        "model__name",
        "agent__model__name",
        "session__setup__model__name",
        "session__setup__agent__model__name",
    ),
    "agent": Coalesce("turn__agent", "agent__name", "session__setup__agent__name"),
    "project": F("session__project__name"),
    "user": Coalesce("author__username", "session__owner__username"),
    "end_user": F("session__end_user"),
}
RUN_KEYS["version"] = usage.version_key(RUN_KEYS["agent"], "turn__agent_version")
TURN_KEYS: dict[str, Expression | F] = {
    "day": Cast("started_at", DateField()),
    "model": F("model"),
    "agent": F("agent"),
    "version": usage.version_key(F("agent"), "agent_version"),
    "project": F("snapshot__session__project__name"),
    "user": Coalesce(
        Subquery(Run.objects.filter(id=OuterRef("run_id")).values("author__username")),
        "snapshot__session__owner__username",
    ),
    "end_user": F("snapshot__session__end_user"),
}


class Scope:
    """The overview's period and filters. A choice that the address gets wrong falls back to its default.

    A member has their own sessions and those of their `projects`. What evaluations run and spend is left out.
    """

    def __init__(self, user: User, query: QueryDict, project: Project | None = None) -> None:
        self.user, self.everyone, self.project = user, access.may_review(user), project
        self.projects = [project.pk] if project else list(access.readable_projects(user).values_list("pk", flat=True))
        self.has_colleagues = self.everyone or bool(self.projects)
        self.groups = (*GROUPS, "project") if self.projects and not project else GROUPS
        self.days = _pick(query, "days", PERIODS, "7")
        self.by = _pick(query, "by", self.groups, "day")
        self.reason = _pick(query, "reason", Run.Reason.values, "")
        self.status = _pick(query, "status", LISTS, "active")
        names = ("model", "agent", "user") if self.has_colleagues else ("model", "agent")
        self.filters = {name: value for name in names if (value := clean(query.get(name, ""))[:150])}
        if end_user := end_users.asked(query):
            self.filters["end_user"] = end_user
        self.now = timezone.now()
        self.today = self.now.replace(hour=0, minute=0, second=0, microsecond=0)
        self.since = self.today - timedelta(days=int(self.days) - 1)

    def unended(self) -> QuerySet[Run]:
        """Of any age. The subquery keeps the planner on the small index of these runs, whatever is asked of them."""
        return self._runs().filter(id__in=Run.objects.filter(ended_at=None).values("id"))

    def runs(self, start: datetime, end: datetime) -> QuerySet[Run]:
        return self._runs().alias(at=self._time("created_at")).filter(at__gte=start, at__lt=end)

    def turns(self, start: datetime, end: datetime) -> QuerySet[Turn]:
        """The turns that this site made in the period, which give the latencies."""
        turns = Turn.objects.alias(at=self._time("started_at")).filter(at__gte=start, at__lt=end).exclude(run_id="")
        for name, value in self.filters.items():
            turns = turns.alias(**{f"its_{name}": TURN_KEYS[name]}).filter(**{f"its_{name}": value})
        return self._narrowed(turns, "snapshot__session")

    def model_calls(self, start: datetime, end: datetime) -> QuerySet[ModelCall]:
        calls = ModelCall.objects.filter(at__gte=start, at__lt=end).exclude(session_purpose=Session.Purpose.EVALUATION)
        for name, value in self.filters.items():
            calls = calls.alias(**{f"its_{name}": usage.KEYS[name]}).filter(**{f"its_{name}": value})
        if self.project:
            return calls.filter(project_id=self.project.pk)
        return access.readable_spend(self.user, calls) if self.has_colleagues else calls.filter(owner=self.user)

    def _time(self, column: str) -> Expression | F:
        """The column, hidden from its index where an end user's sessions are the place to start from.

        PostgreSQL, while it has no statistics, would scan that index over the whole period for each of those sessions.
        """
        return Coalesce(column, column) if "end_user" in self.filters else F(column)

    def _runs(self) -> QuerySet[Run]:
        runs = Run.objects.all()
        for name, value in self.filters.items():
            runs = runs.alias(**{f"its_{name}": RUN_KEYS[name]}).filter(**{f"its_{name}": value})
        return self._narrowed(runs, "session")

    def _narrowed(self, rows: QuerySet[M], session: str) -> QuerySet[M]:
        """Keep the rows whose session, by that path, is in the scope."""
        rows = rows.exclude(**{f"{session}__purpose": Session.Purpose.EVALUATION})
        if self.everyone and not self.project:
            return rows
        owner, project = _unindexed(f"{session}__owner"), _unindexed(f"{session}__project")
        private = Q(Exact(owner, self.user.pk), IsNull(project, True))
        in_projects = Q(In(project, self.projects))
        return rows.filter(in_projects if self.project else in_projects | private)


def _unindexed(column: str) -> Expression:
    """The sum hides the index from SQLite, which would start from all of a user's or a project's sessions."""
    return ExpressionWrapper(F(column) + 0, IntegerField())


def _pick(query: QueryDict, name: str, choices: Collection[str], default: str) -> str:
    return value if (value := query.get(name, "")) in choices else default
