"""The first page: the list of sessions, and starting one."""

from datetime import timedelta

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from agentsite.dashboard import listing
from agentsite.dashboard.forms import MessageForm, SetupForm
from agentsite.dashboard.views import models
from agentsite.dashboard.views.doors import Request, action, go_to, page, read
from runs_app.actions import catalog, runs, sessions
from runs_app.models import Agent, IdempotencyKey, LanguageModel
from sessions_app.changes import writing
from sessions_app.models import Session
from sessions_app.models.session import may_review


@page
def home(request: Request) -> HttpResponse:
    known = list(LanguageModel.objects.all())
    if not known:
        return render(request, "models/first.html", models.choices())
    agents = list(Agent.objects.select_related("model").order_by("id"))
    context = {
        "models": known,
        "agents": agents,
        "usual": next((agent for agent in agents if agent.name == catalog.DEFAULT_AGENT), next(iter(agents), None)),
        "may_review": may_review(request.user),
    }
    return render(request, "home/page.html", context | listing.context(request.user, request.GET))


@action
def start(request: Request) -> HttpResponse:
    message, setup = read(MessageForm, request), read(SetupForm, request)
    recent = Session.objects.filter(owner=request.user, created_at__gt=timezone.now() - timedelta(days=1))
    with writing():  # A message that is refused leaves no empty session behind.
        if used := IdempotencyKey.objects.filter(session__in=recent, key=message["key"]).first():
            return go_to(used.session)
        if setup["agent"] and setup["agent"].model == setup["model"]:
            setup["model"] = None
        session = sessions.create(request.user, Session.Source.WEB, **setup)
        runs.send(session.id, runs.Order(message["input"]), message["key"])
    return go_to(session)
