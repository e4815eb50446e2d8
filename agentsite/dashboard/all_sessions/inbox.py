"""The calls that wait for a person."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, TextField
from django.db.models.functions import Left
from django.http import HttpResponse, JsonResponse
from django.shortcuts import render

from agentsite.dashboard.decorators import AuthenticatedRequest, page
from agentsite.dashboard.steps import Card
from agentsite.dashboard.teams import switcher
from runs_app import access
from runs_app.actions.decisions import FOR_PEOPLE
from runs_app.models import Run, ToolCall
from sessions_app.models import Project, Session
from sessions_app.users import User

SHOWN = 50
CONTEXT = 400

_FOR_OTHER = Q(needs_other=True, waiting_for__in=(ToolCall.Wait.APPROVAL, ToolCall.Wait.UNKNOWN_OUTCOME))


@page
def show(request: AuthenticatedRequest) -> HttpResponse:
    return render(request, "agentsite/all_sessions/inbox.html", _context(request, switcher.pinned(request)))


@page
def calls(request: AuthenticatedRequest) -> HttpResponse:
    return render(request, "agentsite/all_sessions/calls.html", _context(request, switcher.chosen(request)))


@page
def count(request: AuthenticatedRequest) -> HttpResponse:
    """Count the calls of all the user's projects, so that switching to one hides none that wait in another."""
    return JsonResponse({"count": _waiting(request.user, _is_reviewer(request.user)).count()})


def _is_reviewer(user: User) -> bool:
    """Whether others' calls are this user's job. Staff may decide them too, but are not called on to."""
    return not access.may_administer(user) and access.may_review(user)


def _shows_everyone(request: AuthenticatedRequest, project: Project | None) -> bool:
    """Whether to list everyone's calls.

    As `all` says. Without it a reviewer gets everyone's calls, and so do staff when only others' wait.
    """
    user = request.user
    if "all" in request.GET:
        return access.may_review(user) and bool(request.GET["all"])
    if access.may_administer(user):
        return not _waiting(user, False, project).exists() and _waiting(user, True, project).exists()
    return _is_reviewer(user)


def _context(request: AuthenticatedRequest, project: Project | None) -> dict[str, Any]:
    """List the waiting calls.

    The oldest come first, so that a new one does not move what a person is about to click.
    """
    user, everyone = request.user, _shows_everyone(request, project)
    waiting = _waiting(user, everyone, project)
    shown = (
        waiting.select_related("message", "session__owner", "session__parent", "session__project", "run__turn")
        .annotate(asked=Left("run__prompt__text", CONTEXT + 1, output_field=TextField()))
        .order_by("created_at", "index", "id")
    )
    cards = [Card(call.id, call.name, call.raw_arguments, call) for call in shown[:SHOWN]]
    return {
        "cards": cards,
        "more": waiting.count() - SHOWN if len(cards) == SHOWN else 0,
        "elsewhere": _waiting(user, _is_reviewer(user)).exclude(session__project=project).count() if project else 0,
        "project": project,
        "everyone": everyone,
        "may_review": access.may_review(user),
    }


def _waiting(user: User, everyone: bool, project: Project | None = None) -> QuerySet[ToolCall]:
    # The subqueries start the planner from the few calls that wait, and not from the user's many sessions.
    few = ToolCall.objects.filter(status=ToolCall.Status.WAITING, waiting_for__in=FOR_PEOPLE)
    found = ToolCall.objects.filter(id__in=few.values("id")).exclude(run__status=Run.Status.CANCELLING)
    sessions = Session.objects.filter(id=OuterRef("session")).exclude(purpose=Session.Purpose.EVALUATION)
    found = found.filter(Exists(sessions.filter(project=project) if project else sessions))
    return found if everyone else found.filter(_is_for(user))


def _is_for(user: User) -> Q:
    """Match the calls of the sessions that the user operates.

    A call that needs a second person waits for the others among them, and for staff, since there may be no others.
    """
    theirs = Q(Exists(access.decidable_calls(user, ToolCall.objects.filter(id=OuterRef("id")), everyones=False)))
    asked_for = _FOR_OTHER & (Q(session__owner=user) | Q(run__author=user))
    return (theirs | _FOR_OTHER if access.may_review(user) else theirs) & ~asked_for
