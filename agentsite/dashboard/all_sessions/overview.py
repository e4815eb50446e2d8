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
from agentsite.dashboard.all_sessions.scope import GROUPS, PERIODS, RUN_KEYS, Scope
from agentsite.dashboard.decorators import AuthenticatedRequest, action, page
from agentsite.dashboard.listing import OPENING
from agentsite.dashboard.paging import page_of
from runs_app import access, usage
from runs_app.access import may_manage
from runs_app.actions import bulk as bulk_actions
from runs_app.engine import claims
from runs_app.models import Agent, LanguageModel, Run
from sessions_app.text import clean
from sessions_app.users import User

PAGE = 50
VERBS = {"cancel": bulk_actions.cancel, "retry": bulk_actions.retry}


@page
def show(request: AuthenticatedRequest) -> HttpResponse:
    scope = Scope(request.user, request.GET)
    known: dict[str, QuerySet[Any, str]] = {
        "model": LanguageModel.objects.values_list("name", flat=True),
        "agent": Agent.objects.values_list("name", flat=True),
    }
    if scope.everyone:
        known["user"] = User.objects.order_by("username").values_list("username", flat=True)
    # A name in the address may be that of something deleted, which the turns still carry.
    pickers = [(name, scope.filters.get(name, ""), list(names)) for name, names in known.items()]
    context = {"periods": PERIODS, "pickers": pickers} | _now(request, scope) | _period(scope)
    return render(request, "agentsite/all_sessions/overview.html", context)


@page
def now(request: AuthenticatedRequest) -> HttpResponse:
    return render(request, "agentsite/all_sessions/now.html", _now(request, Scope(request.user, request.GET)))


@page
def period(request: AuthenticatedRequest) -> HttpResponse:
    return render(request, "agentsite/all_sessions/period.html", _period(Scope(request.user, request.GET)))


@action
def bulk(request: AuthenticatedRequest) -> HttpResponse:
    """Cancel or retry the ticked runs, and say what became of them."""
    ids = {clean(run_id) for run_id in request.POST.getlist("run")}
    if (verb := request.POST.get("verb", "")) not in VERBS or not ids:
        raise ValidationError("Select some runs, then cancel or retry them.")
    readable = Run.objects.filter(id__in=ids, session__in=access.readable_sessions(request.user))
    found = list(readable.select_related("session"))
    allowed = [run for run in found if may_manage(request.user, run.session)]
    outcome = VERBS[verb](allowed)
    refusals = Counter(cause for _, cause in outcome.refusals)
    refusals["It no longer exists."] += len(ids) - len(found)
    refusals["Only its owner and staff can do that."] += len(found) - len(allowed)
    return render(
        request,
        "agentsite/all_sessions/outcome.html",
        {"summary": outcome.summary, "refusals": (+refusals).most_common()},
    )


def _now(request: AuthenticatedRequest, scope: Scope) -> dict[str, Any]:
    counts = Counter(dict(scope.unended().values_list("status").annotate(Count("id"))))
    counts["running"] += counts["cancelling"]
    if counts["waiting"]:
        counts["client"] = scope.unended().filter(end_users.awaits_client("run")).count()
        counts["waiting"] = max(0, counts["waiting"] - counts["client"])
    held = dict(Run.objects.filter(worker__isnull=False).values_list("worker").annotate(Count("id")))
    workers = [(worker, held.get(worker.id, 0)) for worker in claims.live_workers().order_by("host", "pid")]
    listed = page_of(_listed(scope), request.GET, PAGE)
    spent = usage.of_runs(listed.rows)
    for run in listed.rows:
        run.spent = spent[run.id]
    return {
        "scope": scope,
        "counts": counts,
        "workers": workers,
        "page": listed,
        "reason": Run.Reason(scope.reason).label if scope.reason else "",
    }


def _period(scope: Scope) -> dict[str, Any]:
    return {"scope": scope, "groupings": GROUPS, "period": PERIODS[scope.days]} | figures.context(scope)


def _listed(scope: Scope) -> QuerySet[Run]:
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
        found.select_related("session__owner")
        .only(*shown, "session__title", "session__end_user", "session__owner__username")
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
