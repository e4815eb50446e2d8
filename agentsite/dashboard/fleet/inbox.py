"""The calls that wait for a person."""

from typing import Any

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
    return JsonResponse({"count": _waiting(request, everyone=False).count()})


def _context(request: Request) -> dict[str, Any]:
    """The oldest come first, so that a new one does not move what a person is about to click."""
    reviewer = may_review(request.user)
    everyone = reviewer and bool(request.GET.get("all"))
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
