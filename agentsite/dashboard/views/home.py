"""The first page: the list of sessions, and starting or importing one."""

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import render

from agentsite.conf import app_settings
from agentsite.dashboard import listing
from agentsite.dashboard.decorators import AuthenticatedRequest, action, go_to, page, read
from agentsite.dashboard.forms import CloneForm, MessageForm, SetupForm
from agentsite.dashboard.teams import switcher
from agentsite.dashboard.views import models
from agentsite.dashboard.workspace import uploads
from runs_app import access
from runs_app.actions import catalog, imports, repositories, starting
from runs_app.models import Agent, LanguageModel
from sessions_app.errors import TooLarge
from sessions_app.models import Project, Session


@page
def home(request: AuthenticatedRequest) -> HttpResponse:
    known = list(LanguageModel.objects.active())
    if not known:
        return render(request, "agentsite/models/first.html", models.choices())
    user, project = request.user, switcher.pinned(request)
    active, sources = (
        Agent.objects.active().select_related("model", "project").order_by("id"),
        repositories.usable(user),
    )
    agents = list(access.agents_for(user, project.pk, active) if project else access.usable_agents(user, active))
    if project:
        sources = access.repositories_for(user, project.pk, sources)
    context = {
        "models": known,
        "agents": agents,
        "usual": _usual(agents, project),
        "project": project,
        "repositories": list(sources.values_list("name", flat=True)),
    }
    return render(request, "agentsite/home/page.html", context | listing.context(user, request.GET, project))


@action
def start(request: AuthenticatedRequest) -> HttpResponse:
    message, setup = read(MessageForm, request), read(SetupForm, request)
    text, key, files = message["input"], message["key"], uploads.attached(request)
    if (clone := read(CloneForm, request))["repository"]:
        setup |= {"repository": repositories.usable(request.user).get(name=clone["repository"]), "ref": clone["ref"]}
    setup["project"] = switcher.chosen(request)
    return go_to(starting.start(request.user, Session.Source.WEB, text, key, attachments=files, **setup))


@action
def restore(request: AuthenticatedRequest) -> HttpResponse:
    if (upload := request.FILES.get("file")) is None or upload.file is None:
        raise ValidationError("Choose a file first.")
    if (upload.size or 0) > (limit := app_settings.AGENTSITE_MAX_IMPORT_BYTES):
        raise TooLarge("body_too_large", f"An import may have {limit:,} bytes.")
    return go_to(imports.restore(request.user, upload.file, switcher.chosen(request)))


def _usual(agents: list[Agent], project: Project | None) -> Agent | None:
    """Return the agent that the form starts with: the project's oldest, or else the site's default one."""
    own = [agent for agent in agents if project and agent.project == project]
    common = [agent for agent in agents if agent.project is None]
    default = [agent for agent in common if agent.name == catalog.DEFAULT_AGENT]
    return next(iter(own or default or common or agents), None)
