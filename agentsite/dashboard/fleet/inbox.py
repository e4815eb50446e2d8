"""The calls that wait for a person."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet, TextField
from django.db.models.functions import Left
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render

from agentsite.dashboard.steps import Card
from agentsite.dashboard.views.doors import Request, page
from runs_app.actions.decisions import CHOICES
from runs_app.models import Run, ToolCall
from sessions_app.models.session import may_review

SHOWN = 50
CONTEXT = 400


@page
def show(request: Request) -> HttpResponse:
    return render(request, "fleet/inbox.html", _context(request))


@page
def calls(request: Request) -> HttpResponse:
    return render(request, "fleet/calls.html", _context(request))


@page
def count(request: Request) -> HttpResponse:
    return JsonResponse({"count": _waiting(request, _is_reviewer(request.user)).count()})


def _is_reviewer(user: User) -> bool:
    """Whether others' calls are this user's job. Staff may decide them too, but are not called on to."""
    return not user.is_staff and may_review(user)


def _shows_everyone(request: Request) -> bool:
    """As `all` says. Without it a reviewer gets everyone's calls, and so do staff when only others' wait."""
    if "all" in request.GET:
        return may_review(request.user) and bool(request.GET["all"])
    if request.user.is_staff:
        return not _waiting(request, everyone=False).exists() and _waiting(request, everyone=True).exists()
    return _is_reviewer(request.user)


def _context(request: Request) -> dict[str, Any]:
    """The oldest come first, so that a new one does not move what a person is about to click."""
    reviewer, everyone = may_review(request.user), _shows_everyone(request)
    waiting = _waiting(request, everyone)
    shown = (
        waiting.select_related("message", "session__owner", "session__parent", "run__turn")
        .annotate(asked=Left("run__prompt__text", CONTEXT + 1, output_field=TextField()))
        .order_by("created_at", "index", "id")
    )
    cards = [Card(call.id, call.name, call.raw_arguments, call) for call in shown[:SHOWN]]
    return {"cards": cards, "more": max(0, waiting.count() - SHOWN), "everyone": everyone, "may_review": reviewer}


def _waiting(request: Request, everyone: bool) -> QuerySet[ToolCall]:
    # The subquery starts the planner from the few calls that wait, and not from the user's many sessions.
    few = ToolCall.objects.filter(status=ToolCall.Status.WAITING, waiting_for__in=CHOICES)
    found = ToolCall.objects.filter(id__in=few.values("id")).exclude(run__status=Run.Status.CANCELLING)
    return found if everyone else found.filter(session__owner=request.user)
