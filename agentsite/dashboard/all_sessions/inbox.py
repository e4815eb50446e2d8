"""The calls that wait for a person."""

from typing import Any

from django.db.models import QuerySet, TextField
from django.db.models.functions import Left
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render

from agentsite.dashboard.decorators import AuthenticatedRequest, page
from agentsite.dashboard.steps import Card
from runs_app import access
from runs_app.actions.decisions import FOR_PEOPLE
from runs_app.models import Run, ToolCall
from sessions_app.users import User

SHOWN = 50
CONTEXT = 400


@page
def show(request: AuthenticatedRequest) -> HttpResponse:
    return render(request, "agentsite/all_sessions/inbox.html", _context(request))


@page
def calls(request: AuthenticatedRequest) -> HttpResponse:
    return render(request, "agentsite/all_sessions/calls.html", _context(request))


@page
def count(request: AuthenticatedRequest) -> HttpResponse:
    return JsonResponse({"count": _waiting(request, _is_reviewer(request.user)).count()})


def _is_reviewer(user: User) -> bool:
    """Whether others' calls are this user's job. Staff may decide them too, but are not called on to."""
    return not access.may_administer(user) and access.may_review(user)


def _shows_everyone(request: AuthenticatedRequest) -> bool:
    """Whether to list everyone's calls.

    As `all` says. Without it a reviewer gets everyone's calls, and so do staff when only others' wait.
    """
    if "all" in request.GET:
        return access.may_review(request.user) and bool(request.GET["all"])
    if access.may_administer(request.user):
        return not _waiting(request, everyone=False).exists() and _waiting(request, everyone=True).exists()
    return _is_reviewer(request.user)


def _context(request: AuthenticatedRequest) -> dict[str, Any]:
    """List the waiting calls.

    The oldest come first, so that a new one does not move what a person is about to click.
    """
    reviewer, everyone = access.may_review(request.user), _shows_everyone(request)
    waiting = _waiting(request, everyone)
    shown = (
        waiting.select_related("message", "session__owner", "session__parent", "run__turn")
        .annotate(asked=Left("run__prompt__text", CONTEXT + 1, output_field=TextField()))
        .order_by("created_at", "index", "id")
    )
    cards = [Card(call.id, call.name, call.raw_arguments, call) for call in shown[:SHOWN]]
    return {"cards": cards, "more": max(0, waiting.count() - SHOWN), "everyone": everyone, "may_review": reviewer}


def _waiting(request: AuthenticatedRequest, everyone: bool) -> QuerySet[ToolCall]:
    # The subquery starts the planner from the few calls that wait, and not from the user's many sessions.
    few = ToolCall.objects.filter(status=ToolCall.Status.WAITING, waiting_for__in=FOR_PEOPLE)
    found = ToolCall.objects.filter(id__in=few.values("id")).exclude(run__status=Run.Status.CANCELLING)
    return found if everyone else found.filter(session__owner=request.user)
