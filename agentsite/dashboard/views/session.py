"""A session's page, and what changes the session as a whole."""

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from agentsite.dashboard import positions, session_context, transcript
from agentsite.dashboard.decorators import NOT_ALLOWED, AuthenticatedRequest, action, go_to, page, read, require
from agentsite.dashboard.forms import RulesForm, SetupForm, SnapshotForm, TitleForm
from agentsite.dashboard.live.rendering import View, regions_context
from agentsite.dashboard.submissions import once
from runs_app import access
from runs_app.access import may_configure, may_fork, may_manage, may_write
from runs_app.actions import sessions, suites
from sessions_app.errors import Conflict
from sessions_app.models import Session


class LossForm(forms.Form):
    """How many cases of suites the page said would go."""

    cases = forms.IntegerField(required=False)


@page
def show(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    session = get_object_or_404(session_context.sessions(request.user), id=session_id)
    place = positions.asked(session, request.GET)
    steps, reading = transcript.window(session, place.last), place.leaf is not None
    feed = View(session.id, place.last.id, steps[0].snapshot.depth, place.mark, reading).address
    context = {"steps": steps, "feed": feed, "reading": reading, **vars(place)}
    return render(request, "agentsite/session/page.html", context | regions_context(request.user, session))


@page
def earlier(request: AuthenticatedRequest, session_id: str, snapshot_id: str) -> HttpResponse:
    session = get_object_or_404(access.readable_sessions(request.user).select_related("owner"), id=session_id)
    context = {"steps": transcript.window(session, positions.find(session, snapshot_id))}
    rights = session_context.rights(request.user, session) | {"reading": "reading" in request.GET}
    return render(request, "agentsite/session/steps.html", rights | context)


@page
def later(request: AuthenticatedRequest, session_id: str, snapshot_id: str, leaf_id: str) -> HttpResponse:
    session = get_object_or_404(access.readable_sessions(request.user).select_related("owner"), id=session_id)
    depth, leaf = positions.find(session, snapshot_id).depth, positions.find(session, leaf_id)
    last = positions.toward(leaf, depth + transcript.WINDOW)
    context = {"steps": transcript.steps(session, last, depth + 1), "last": last, "leaf": leaf, "reading": True}
    return render(
        request, "agentsite/session/later_steps.html", session_context.rights(request.user, session) | context
    )


@action
def rename(request: AuthenticatedRequest, session_id: str) -> None:
    require(may_configure, request, session_id)
    sessions.update(session_id, **read(TitleForm, request))


@action
def set_up(request: AuthenticatedRequest, session_id: str) -> None:
    require(may_configure, request, session_id)
    sessions.update(session_id, **{name: value for name, value in read(SetupForm, request).items() if value})


@action
def set_rules(request: AuthenticatedRequest, session_id: str) -> None:
    require(may_configure, request, session_id)
    sessions.update(session_id, **read(RulesForm, request))


@action
def rewind(request: AuthenticatedRequest, session_id: str) -> None:
    require(may_write, request, session_id)
    sessions.rewind(session_id, read(SnapshotForm, request)["snapshot"])


@action
def follow_branch(request: AuthenticatedRequest, session_id: str) -> None:
    session = require(may_write, request, session_id)
    sessions.rewind(session_id, transcript.latest_below(session, read(SnapshotForm, request)["snapshot"]))


@action
@once
def fork(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    require(may_fork, request, session_id)
    return go_to(sessions.fork(session_id, request.user, Session.Source.WEB, read(SnapshotForm, request)["snapshot"]))


@action
def end(request: AuthenticatedRequest, session_id: str) -> None:
    require(may_manage, request, session_id)
    sessions.end(session_id)


@page
def confirm_deletion(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    session = get_object_or_404(access.readable_sessions(request.user), id=session_id)
    if not may_manage(request.user, session):
        raise PermissionDenied(NOT_ALLOWED)
    context = {"session": session, "cases": suites.cases_lost_with([session.id])}
    return render(request, "agentsite/teams/delete.html", context)


@action
def delete(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    require(may_manage, request, session_id)
    if suites.cases_lost_with([session_id]) > (read(LossForm, request)["cases"] or 0):
        raise Conflict("cases_added", "Its runs were added to a suite meanwhile. Close this and look again.")
    sessions.delete(session_id)
    return go_to(None)
