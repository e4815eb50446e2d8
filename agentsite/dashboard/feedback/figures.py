"""The feedback on the runs that the overview is about."""

from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.http import QueryDict

from agentsite.dashboard.all_sessions.scope import Scope
from runs_app.models import Feedback, Run


@dataclass(frozen=True)
class Rate:
    """Counts of ratings, and of the runs that got them."""

    good: int
    bad: int
    good_runs: int
    bad_runs: int

    @property
    def total(self) -> int:
        return self.good + self.bad

    @property
    def percent(self) -> int:
        """The share of good ratings. Rounding hides neither a bad one nor a good one."""
        return min(max(round(100 * self.good / self.total), 1 if self.good else 0), 99 if self.bad else 100)


def rate(scope: Scope) -> Rate:
    counts: dict[str, Count] = {}
    for name, score in (("good", Q(score=1)), ("bad", Q(score=-1))):
        counts |= {name: Count("id", filter=score), f"{name}_runs": Count("run", filter=score, distinct=True)}
    return Rate(**_given(scope).aggregate(**counts))


def asked_score(query: QueryDict) -> int:
    return 1 if query.get("score") == "1" else -1


def rated_runs(scope: Scope, score: int) -> QuerySet[Run]:
    """The runs to which somebody gave this score, newest first."""
    return Run.objects.filter(id__in=_given(scope).filter(score=score).values("run")).order_by("-created_at")


def _given(scope: Scope) -> QuerySet[Feedback]:
    """Feedback is younger than its run and far rarer, so the query starts from it."""
    recent = Feedback.objects.filter(at__gte=scope.since)
    return recent.filter(Exists(scope.runs(scope.since, scope.now).filter(id=OuterRef("run"))))
