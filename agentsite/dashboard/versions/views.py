"""The history of an agent, the page of one version, and what can be done there."""

import re
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from agentsite.dashboard.decorators import AuthenticatedRequest, action, go_to, page, read, require
from agentsite.dashboard.paging import page_of
from agentsite.dashboard.submissions import once
from agentsite.dashboard.versions import diffs
from runs_app import access
from runs_app.actions import sessions, versions
from runs_app.evaluations import reports
from runs_app.models import Agent, AgentVersion
from sessions_app.changes import writing
from sessions_app.errors import Conflict
from sessions_app.models import Session
from sessions_app.users import User

PAGE = 50


class PublishForm(forms.Form):
    replacing = forms.IntegerField(min_value=1)


@page
def history(request: AuthenticatedRequest, name: str) -> HttpResponse:
    agent = _agent(request, name)
    rows = page_of(agent.versions.select_related("author").order_by("-number"), request.GET, PAGE)
    context = {"agent": agent, "page": rows, "may_edit": access.may_edit_agents_of(request.user, agent.project_id)}
    return render(request, "agentsite/versions/history.html", context)


@page
def show(request: AuthenticatedRequest, name: str, number: int) -> HttpResponse:
    agent, user = _agent(request, name), request.user
    version = get_object_or_404(versions.history(agent), number=number)
    may_edit = access.may_edit_agents_of(user, agent.project_id)
    later = agent.versions.filter(number=agent.version, published_at__gt=version.created_at)
    context = {
        "agent": agent,
        "version": version,
        "definition": diffs.fields(version),
        "may_edit": may_edit,
        "may_run": not agent.retired and access.may_start_in(user, agent.project_id),
        "obstacle": _obstacle(agent, number) if may_edit and not version.is_live else "",
        "is_behind": version.is_draft and later.exists(),
        "results": _results(user, agent, number),
    }
    return render(request, "agentsite/versions/version.html", context | _comparison(version, request.GET.get("from")))


@action
def publish(request: AuthenticatedRequest, name: str, number: int) -> HttpResponse:
    agent = versions.publish(_agent(request, name), number, read(PublishForm, request)["replacing"])
    messages.success(request, f"Published version {number}.")
    return HttpResponse(status=204, headers={"HX-Redirect": reverse("agentsite:versions", args=[agent.name])})


@action
@once
def try_out(request: AuthenticatedRequest, name: str, number: int) -> HttpResponse:
    """Start a session that is pinned to the version."""
    return go_to(sessions.create(request.user, Session.Source.WEB, agent=_agent(request, name), agent_version=number))


@action
def unpin(request: AuthenticatedRequest, session_id: str, number: int) -> None:
    require(access.may_configure, request, session_id)
    with writing():
        session = Session.objects.select_for_update(no_key=True).get(id=session_id)
        if (pinned := session.setup.agent_version) not in (None, number):
            raise Conflict("version_changed", f"The session has been pinned to version {pinned} meanwhile.")
        sessions.update(session_id, agent_version=None)


def _agent(request: AuthenticatedRequest, name: str) -> Agent:
    return get_object_or_404(access.readable_agents(request.user, Agent.objects.all()), name=name)


def _obstacle(agent: Agent, number: int) -> str:
    """Say why this person cannot publish the version, if they cannot."""
    try:
        versions.publishable(agent, number)
    except ValidationError as error:
        return " ".join(error.messages)
    except PermissionDenied as error:
        return f"You cannot publish this version. {error}"
    return ""


def _results(user: User, agent: Agent, number: int) -> list[tuple[Any, ...]]:
    """List the version's latest evaluation in each suite, with its summary and that of the live version's."""
    of_live = {each.suite_id: summary for each, summary in reports.latest_of_version(user, agent, agent.version)}
    own = reports.latest_of_version(user, agent, number)
    return [(each, summary, of_live.get(each.suite_id)) for each, summary in own]


def _comparison(version: AgentVersion, asked: str | None) -> dict[str, Any]:
    """Compare with the version that is asked for, or else with the live one, or that with the one before it."""
    known = versions.history(version.agent)
    others = known.exclude(pk=version.pk)
    if asked and re.fullmatch("[0-9]{1,9}", asked):
        earlier: AgentVersion | None = get_object_or_404(known, number=asked)
    elif version.is_live:
        earlier = others.exclude(published_at=None).order_by("published_at").last() or others.first()
    else:
        earlier = others.get(number=version.agent.version)
    numbers = list(known.reverse().values_list("number", flat=True))
    return {"earlier": earlier, "changes": diffs.between(earlier, version) if earlier else [], "numbers": numbers}
