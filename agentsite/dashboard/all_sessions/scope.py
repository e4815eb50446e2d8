"""Which runs, turns and model calls the overview is about: what the user may see, narrowed by the address."""

from collections.abc import Collection
from datetime import datetime, timedelta

from django.db.models import DateField, Expression, ExpressionWrapper, F, IntegerField, QuerySet
from django.db.models.functions import Cast, Coalesce
from django.db.models.lookups import Exact
from django.http import QueryDict
from django.utils import timezone

from agentsite.dashboard import end_users
from runs_app import access, usage
from runs_app.models import ModelCall, Run
from sessions_app.models import Turn
from sessions_app.text import clean
from sessions_app.users import User

PERIODS = {"1": "Today", "7": "Last 7 days", "30": "Last 30 days", "90": "Last 90 days"}
GROUPS = ("day", "model", "agent", "user")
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
    "user": F("session__owner__username"),
    "end_user": F("session__end_user"),
}
TURN_KEYS: dict[str, Expression | F] = {
    "day": Cast("started_at", DateField()),
    "model": F("model"),
    "agent": F("agent"),
    "user": F("snapshot__session__owner__username"),
    "end_user": F("snapshot__session__end_user"),
}


class Scope:
    """The overview's period and filters. A choice that the address gets wrong falls back to its default."""

    def __init__(self, user: User, query: QueryDict) -> None:
        self.user, self.everyone = user, access.may_review(user)
        self.days = _pick(query, "days", PERIODS, "7")
        self.by = _pick(query, "by", GROUPS, "day")
        self.reason = _pick(query, "reason", Run.Reason.values, "")
        self.status = _pick(query, "status", LISTS, "active")
        names = ("model", "agent", "user") if self.everyone else ("model", "agent")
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
        return turns if self.everyone else turns.filter(_is("snapshot__session__owner", self.user))

    def model_calls(self, start: datetime, end: datetime) -> QuerySet[ModelCall]:
        calls = ModelCall.objects.filter(at__gte=start, at__lt=end)
        for name, value in self.filters.items():
            calls = calls.alias(**{f"its_{name}": usage.KEYS[name]}).filter(**{f"its_{name}": value})
        return calls if self.everyone else calls.filter(owner=self.user)

    def _time(self, column: str) -> Expression | F:
        """The column, hidden from its index where an end user's sessions are the place to start from.

        PostgreSQL, while it has no statistics, would scan that index over the whole period for each of those sessions.
        """
        return Coalesce(column, column) if "end_user" in self.filters else F(column)

    def _runs(self) -> QuerySet[Run]:
        runs = Run.objects.all()
        for name, value in self.filters.items():
            runs = runs.alias(**{f"its_{name}": RUN_KEYS[name]}).filter(**{f"its_{name}": value})
        return runs if self.everyone else runs.filter(_is("session__owner", self.user))


def _is(owner: str, user: User) -> "Exact[int]":
    """The sum hides the index on owners from SQLite, which would start from all of a user's sessions, of any age."""
    return Exact(ExpressionWrapper(F(owner) + 0, IntegerField()), user.pk)


def _pick(query: QueryDict, name: str, choices: Collection[str], default: str) -> str:
    return value if (value := query.get(name, "")) in choices else default
