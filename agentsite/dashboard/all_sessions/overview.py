"""The overview. What goes on now is cheap to read and is read often; the period's sums are read seldom."""

from collections import Counter
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Count, Exists, OuterRef, QuerySet, TextField
from django.db.models.functions import Coalesce, Left
from django.http import HttpResponse
from django.shortcuts import render

from agentsite.dashboard import end_users
from agentsite.dashboard.all_sessions import figures
from agentsite.dashboard.all_sessions.scope import PERIODS, RUN_KEYS, Scope
from agentsite.dashboard.decorators import AuthenticatedRequest, action, page
from agentsite.dashboard.feedback import figures as feedback
from agentsite.dashboard.listing import OPENING
from agentsite.dashboard.paging import page_of
from agentsite.dashboard.teams import switcher
from runs_app import access, usage
from runs_app.access import may_operate
from runs_app.actions import bulk as bulk_actions
from runs_app.engine import claims
from runs_app.models import Agent, LanguageModel, Run
from sessions_app.text import clean
from sessions_app.users import User

PAGE = 50
VERBS = ("cancel", "retry")


@page
def show(request: AuthenticatedRequest) -> HttpResponse:
    scope = _scope(request)
    known: dict[str, QuerySet[Any, str]] = {
        "model": LanguageModel.objects.values_list("name", flat=True),
        "agent": access.readable_agents(request.user, Agent.objects.all()).values_list("name", flat=True),
    }
    if scope.has_colleagues:
        is_site_wide = scope.everyone and not scope.project
        users = (
            User.objects.all() if is_site_wide else User.objects.filter(agent_memberships__project__in=scope.projects)
        )
        known["user"] = users.distinct().order_by("username").values_list("username", flat=True)
    # A name in the address may be that of something deleted, which the turns still carry.
    pickers = [(name, scope.filters.get(name, ""), list(names)) for name, names in known.items()]
    context = {"periods": PERIODS, "pickers": pickers, "project": scope.project} | _now(request, scope) | _period(scope)
    return render(request, "agentsite/all_sessions/overview.html", context)


@page
def now(request: AuthenticatedRequest) -> HttpResponse:
    return render(request, "agentsite/all_sessions/now.html", _now(request, _scope(request)))


@page
def period(request: AuthenticatedRequest) -> HttpResponse:
    return render(request, "agentsite/all_sessions/period.html", _period(_scope(request)))


@action
def bulk(request: AuthenticatedRequest) -> HttpResponse:
    """Cancel or retry the ticked runs, and say what became of them."""
    ids = {clean(run_id) for run_id in request.POST.getlist("run")}
    if (verb := request.POST.get("verb", "")) not in VERBS or not ids:
        raise ValidationError("Select some runs, then cancel or retry them.")
    readable = access.readable(request.user, Run.objects.filter(id__in=ids), "session__owner")
    found = list(readable.select_related("session"))
    allowed = [run for run in found if may_operate(request.user, run.session)]
    outcome = bulk_actions.retry(allowed, request.user) if verb == "retry" else bulk_actions.cancel(allowed)
    refusals = Counter(cause for _, cause in outcome.refusals)
    refusals["It no longer exists."] += len(ids) - len(found)
    refusals["Your role in its session does not allow that."] += len(found) - len(allowed)
    return render(
        request,
        "agentsite/all_sessions/outcome.html",
        {"summary": outcome.summary, "refusals": (+refusals).most_common()},
    )


def _scope(request: AuthenticatedRequest) -> Scope:
    project = switcher.pinned(request)
    return Scope(request.user, request.GET, project)


def _operable(user: User, runs: list[Run]) -> set[str]:
    """Return the ids of those that the user may cancel and retry."""
    ids = [run.id for run in runs]
    if access.may_administer(user):
        return set(ids)
    return set(access.operable(user, Run.objects.filter(id__in=ids), "session__owner").values_list("id", flat=True))


def _now(request: AuthenticatedRequest, scope: Scope) -> dict[str, Any]:
    counts = Counter(dict(scope.unended().values_list("status").annotate(Count("id"))))
    counts["running"] += counts["cancelling"]
    if counts["waiting"]:
        counts["client"] = scope.unended().filter(end_users.awaits_client("run")).count()
        counts["waiting"] = max(0, counts["waiting"] - counts["client"])
    held = dict(Run.objects.filter(worker__isnull=False).values_list("worker").annotate(Count("id")))
    workers = [(worker, held.get(worker.id, 0)) for worker in claims.live_workers().order_by("host", "pid")]
    shown = page_of(listed(scope), request.GET, PAGE)
    spent = usage.of_runs(shown.rows)
    operable = _operable(request.user, shown.rows) if scope.status != Run.Status.COMPLETED else set()
    for run in shown.rows:
        run.spent, run.is_operable = spent[run.id], run.id in operable
    return {
        "scope": scope,
        "counts": counts,
        "workers": workers,
        "page": shown,
        "reason": Run.Reason(scope.reason).label if scope.reason else "",
    }


def _period(scope: Scope) -> dict[str, Any]:
    about = {"scope": scope, "groupings": scope.groups, "period": PERIODS[scope.days], "feedback": feedback.rate(scope)}
    return about | figures.context(scope)


def listed(scope: Scope) -> QuerySet[Run]:
    awaits_client = end_users.awaits_client("run")
    if scope.status in (Run.Status.FAILED, Run.Status.CANCELLED, Run.Status.COMPLETED):
        found = scope.runs(scope.since, scope.now).filter(status=scope.status)
    elif scope.status == "active":
        found = scope.unended()
    elif scope.status == "client":
        found = scope.unended().filter(awaits_client)
    elif scope.status == Run.Status.WAITING:
        found = scope.unended().filter(~awaits_client, status=scope.status)
    else:
        stopping = [Run.Status.CANCELLING] if scope.status == Run.Status.RUNNING else []
        found = scope.unended().filter(status__in=[scope.status, *stopping])
    if scope.reason:
        found = found.filter(end_reason=scope.reason)
    shown = ("status", "end_reason", "detail", "created_at", "goal_reached", "prompt", "depth", "retry_of")
    later = Run.objects.filter(session=OuterRef("session"), seq__gt=OuterRef("seq"))
    return (
        found.select_related("session__owner", "author")
        .only(
            *shown,
            "author__username",
            "session__title",
            "session__end_user",
            "session__project",
            "session__owner__username",
        )
        .annotate(
            opening=Left(Coalesce("prompt__text", "pending_input"), OPENING, output_field=TextField()),
            has_followers=Exists(later.filter(ended_at=None)),
            retried=Exists(later.filter(retry_of=OuterRef("id"))),
            awaits_client=awaits_client,
            model_name=RUN_KEYS["model"],
            agent_name=RUN_KEYS["agent"],
        )
        .order_by("-created_at")
    )
