"""The overview. What goes on now is cheap to read and is read often; the period's sums are read seldom."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db.models import Count, QuerySet, TextField
from django.db.models.functions import Coalesce, Left
from django.http import HttpResponse
from django.shortcuts import render

from agentsite.dashboard.fleet import figures
from agentsite.dashboard.fleet.scope import GROUPS, PERIODS, RUN_KEYS, Scope
from agentsite.dashboard.listing import OPENING
from agentsite.dashboard.paging import page_of
from agentsite.dashboard.views.doors import Request, action, page
from runs_app.access import may_manage
from runs_app.actions import runs
from runs_app.engine import claims
from runs_app.models import Agent, LanguageModel, Run
from sessions_app.errors import Refusal
from sessions_app.models import Session
from sessions_app.text import clean

PAGE = 50
VERBS: dict[str, tuple[Callable[[str], Run], str]] = {
    "cancel": (runs.cancel, "Cancelled"),
    "retry": (runs.retry, "Retried"),
}


@page
def show(request: Request) -> HttpResponse:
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
    return render(request, "fleet/overview.html", context)


@page
def now(request: Request) -> HttpResponse:
    return render(request, "fleet/now.html", _now(request, Scope(request.user, request.GET)))


@page
def period(request: Request) -> HttpResponse:
    return render(request, "fleet/period.html", _period(Scope(request.user, request.GET)))


@action
def bulk(request: Request) -> HttpResponse:
    """Each run is a transaction of its own, so one that is refused does not hold up the others."""
    ids = {clean(run_id) for run_id in request.POST.getlist("run")}
    if (verb := request.POST.get("verb", "")) not in VERBS or not ids:
        raise ValidationError("Select some runs, then cancel or retry them.")
    apply, done = VERBS[verb]
    readable = Run.objects.filter(id__in=ids, session__in=Session.objects.readable_by(request.user))
    # A cancel takes the runs behind it along, and retries must line up in their old order.
    chosen = list(readable.select_related("session").order_by("session", "seq"))
    refusals = ["It no longer exists."] * (len(ids) - len(chosen))
    for run in chosen:
        if not may_manage(request.user, run.session):
            refusals.append("Only its owner and staff can do that.")
        elif verb == "cancel" and run.has_ended:
            refusals.append("It had ended already.")
        elif cause := _attempt(apply, run):
            refusals.append(cause)
    context = {"done": done, "count": len(ids) - len(refusals), "refusals": Counter(refusals).most_common()}
    return render(request, "fleet/outcome.html", context)


def _attempt(apply: Callable[[str], Run], run: Run) -> str:
    try:
        apply(run.id)
    except Refusal as refusal:
        return refusal.message
    except ValidationError as error:
        return " ".join(error.messages)
    except ObjectDoesNotExist:
        return "It no longer exists."
    return ""


def _now(request: Request, scope: Scope) -> dict[str, Any]:
    counts = Counter(dict(scope.unended().values_list("status").annotate(Count("id"))))
    counts["running"] += counts["cancelling"]
    held = dict(Run.objects.filter(worker__isnull=False).values_list("worker").annotate(Count("id")))
    workers = [(worker, held.get(worker.id, 0)) for worker in claims.living_workers().order_by("host", "pid")]
    return {
        "scope": scope,
        "counts": counts,
        "workers": workers,
        "page": page_of(_listed(scope), request.GET, PAGE),
        "reason": Run.Reason(scope.reason).label if scope.reason else "",
    }


def _period(scope: Scope) -> dict[str, Any]:
    return {"scope": scope, "groupings": GROUPS, "period": PERIODS[scope.days]} | figures.context(scope)


def _listed(scope: Scope) -> QuerySet[Run]:
    if scope.status in (Run.Status.FAILED, Run.Status.CANCELLED, Run.Status.COMPLETED):
        found = scope.runs(scope.since, scope.now).filter(status=scope.status)
    elif scope.status == "active":
        found = scope.unended()
    else:
        stopping = [Run.Status.CANCELLING] if scope.status == Run.Status.RUNNING else []
        found = scope.unended().filter(status__in=[scope.status, *stopping])
    if scope.reason:
        found = found.filter(end_reason=scope.reason)
    shown = ("status", "end_reason", "detail", "created_at", "cost", "prompt", "depth")
    return (
        found.select_related("session__owner")
        .only(*shown, "session__title", "session__owner__username")
        .annotate(
            opening=Left(Coalesce("prompt__text", "pending_input"), OPENING, output_field=TextField()),
            model_name=RUN_KEYS["model"],
            agent_name=RUN_KEYS["agent"],
        )
        .order_by("-created_at")
    )
