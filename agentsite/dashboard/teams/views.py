"""Switching between projects, and sharing a session."""

from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from agentsite.dashboard.decorators import NOT_ALLOWED, AuthenticatedRequest, action, page, read, require
from agentsite.dashboard.teams import switcher
from agentsite.dashboard.teams.forms import PersonForm
from runs_app import access
from runs_app.actions import shares
from sessions_app.models import Session

# The pages that a switch stays on. From any other it leads to the sessions.
BY_PROJECT = ("inbox", "overview", "search", "suites", "feedback")


@require_POST
@login_required(redirect_field_name=None)
def switch(request: AuthenticatedRequest) -> HttpResponse:
    project = switcher.chosen(request)
    switcher.remember(request, project)
    here = name if (name := request.POST.get("here", "")) in BY_PROJECT else "home"
    query = {"project": project.name if project else ""}
    if here == "search" and (words := request.POST.get("q")):
        query["q"] = words
    return redirect(reverse(f"agentsite:{here}", query=query))


@page
def show_shares(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    session = get_object_or_404(access.readable_sessions(request.user), id=session_id)
    if not access.may_manage(request.user, session):
        raise PermissionDenied(NOT_ALLOWED)
    return _dialog(request, session)


@action
def share(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    session = require(access.may_manage, request, session_id)
    shares.share(session.id, **read(PersonForm, request))
    return _dialog(request, session)


@action
def unshare(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    session = require(access.may_manage, request, session_id)
    shares.unshare(session.id, read(PersonForm, request)["user"])
    return _dialog(request, session)


def _dialog(request: AuthenticatedRequest, session: Session) -> HttpResponse:
    context = {"session": session, "shares": shares.of(session.id), "roles": shares.ROLES}
    return render(request, "agentsite/teams/shares.html", context)
