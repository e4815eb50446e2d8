"""A session's page, and what changes the session as a whole."""

from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from agentsite.dashboard import surroundings, transcript
from agentsite.dashboard.forms import SetupForm, SnapshotForm, TitleForm
from agentsite.dashboard.live.screen import address
from agentsite.dashboard.views.doors import Request, action, go_to, page, read, require
from runs_app.access import may_manage, may_write
from runs_app.actions import sessions
from sessions_app import tree
from sessions_app.models import Session


@page
def show(request: Request, session_id: str) -> HttpResponse:
    session = get_object_or_404(surroundings.sessions(request.user), id=session_id)
    steps = transcript.window(session, surroundings.tip(session))
    context = {"steps": steps, "feed": address(session.id, session.tip_id, steps[0].snapshot.depth)}
    return render(request, "session/page.html", context | surroundings.context(request.user, session))


@page
def earlier(request: Request, session_id: str, snapshot_id: str) -> HttpResponse:
    session = get_object_or_404(Session.objects.readable_by(request.user), id=session_id)
    try:
        steps = transcript.window(session, tree.find(session, snapshot_id))
    except ValidationError:
        raise Http404 from None
    return render(request, "session/steps.html", surroundings.rights(request.user, session) | {"steps": steps})


@action
def rename(request: Request, session_id: str) -> None:
    require(may_write, request, session_id)
    sessions.update(session_id, **read(TitleForm, request))


@action
def set_up(request: Request, session_id: str) -> None:
    require(may_write, request, session_id)
    sessions.update(session_id, **{name: value for name, value in read(SetupForm, request).items() if value})


@action
def rewind(request: Request, session_id: str) -> None:
    require(may_write, request, session_id)
    sessions.rewind(session_id, read(SnapshotForm, request)["snapshot"])


@action
def follow_branch(request: Request, session_id: str) -> None:
    session = require(may_write, request, session_id)
    sessions.rewind(session_id, transcript.latest_below(session, read(SnapshotForm, request)["snapshot"]))


@action
def fork(request: Request, session_id: str) -> HttpResponse:
    require(may_manage, request, session_id)
    return go_to(sessions.fork(session_id, request.user, Session.Source.WEB, read(SnapshotForm, request)["snapshot"]))


@action
def cancel(request: Request, session_id: str) -> None:
    require(may_manage, request, session_id)
    sessions.cancel(session_id)


@action
def end(request: Request, session_id: str) -> None:
    require(may_manage, request, session_id)
    sessions.end(session_id)


@action
def delete(request: Request, session_id: str) -> HttpResponse:
    require(may_manage, request, session_id)
    sessions.delete(session_id)
    return go_to(None)
