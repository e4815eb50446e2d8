"""The first page: the list of sessions, and starting or importing one."""

from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import render

from agentsite.conf import app_settings
from agentsite.dashboard import listing
from agentsite.dashboard.decorators import AuthenticatedRequest, action, go_to, page, read
from agentsite.dashboard.forms import CloneForm, MessageForm, SetupForm
from agentsite.dashboard.views import models
from agentsite.dashboard.workspace import uploads
from runs_app import access
from runs_app.actions import catalog, imports, repositories, starting
from runs_app.models import Agent, LanguageModel
from sessions_app.errors import TooLarge
from sessions_app.models import Session


@page
def home(request: AuthenticatedRequest) -> HttpResponse:
    known = list(LanguageModel.objects.active())
    if not known:
        return render(request, "agentsite/models/first.html", models.choices())
    agents = list(Agent.objects.active().select_related("model").order_by("id"))
    context = {
        "models": known,
        "agents": agents,
        "usual": next((agent for agent in agents if agent.name == catalog.DEFAULT_AGENT), next(iter(agents), None)),
        "repositories": list(repositories.usable(request.user).values_list("name", flat=True)),
        "may_review": access.may_review(request.user),
    }
    return render(request, "agentsite/home/page.html", context | listing.context(request.user, request.GET))


@action
def start(request: AuthenticatedRequest) -> HttpResponse:
    message, setup = read(MessageForm, request), read(SetupForm, request)
    text, key, files = message["input"], message["key"], uploads.attached(request)
    if (clone := read(CloneForm, request))["repository"]:
        setup |= {"repository": repositories.usable(request.user).get(name=clone["repository"]), "ref": clone["ref"]}
    return go_to(starting.start(request.user, Session.Source.WEB, text, key, attachments=files, **setup))


@action
def restore(request: AuthenticatedRequest) -> HttpResponse:
    if (upload := request.FILES.get("file")) is None or upload.file is None:
        raise ValidationError("Choose a file first.")
    if (upload.size or 0) > (limit := app_settings.AGENTSITE_MAX_IMPORT_BYTES):
        raise TooLarge("body_too_large", f"An import may have {limit:,} bytes.")
    return go_to(imports.restore(request.user, upload.file))
