"""The feedback on the runs that the overview is about."""

from dataclasses import dataclass

from django.db.models import Count, Exists, OuterRef, QuerySet
from django.http import QueryDict

from agentsite.dashboard.all_sessions.scope import Scope
from runs_app.models import Feedback, Run


@dataclass(frozen=True)
class Rate:
    good: int
    bad: int

    @property
    def total(self) -> int:
        return self.good + self.bad


def rate(scope: Scope) -> Rate:
    counts = dict(_given(scope).values_list("score").annotate(Count("id")))
    return Rate(counts.get(1, 0), counts.get(-1, 0))


def asked_score(query: QueryDict) -> int:
    return 1 if query.get("score") == "1" else -1


def rated_runs(scope: Scope, score: int) -> QuerySet[Run]:
    """The runs to which somebody gave this score, newest first."""
    return Run.objects.filter(id__in=_given(scope).filter(score=score).values("run")).order_by("-created_at")


def _given(scope: Scope) -> QuerySet[Feedback]:
    """Feedback is younger than its run and far rarer, so the query starts from it."""
    recent = Feedback.objects.filter(at__gte=scope.since)
    return recent.filter(Exists(scope.runs(scope.since, scope.now).filter(id=OuterRef("run"))))
