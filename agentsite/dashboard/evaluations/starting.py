"""The form that starts an evaluation. Its address can fill in any of its fields."""

from typing import Any

from django import forms
from django.http import HttpResponse, QueryDict
from django.shortcuts import render

from agentsite.dashboard.decorators import AuthenticatedRequest, action, page, read
from agentsite.dashboard.evaluations.redirects import open_page
from agentsite.dashboard.submissions import once
from agentsite.dashboard.teams import switcher
from runs_app import access
from runs_app.actions import evaluations
from runs_app.evaluations import reports
from runs_app.models import Agent, Evaluation, LanguageModel, Suite
from sessions_app.text import clean
from sessions_app.users import User

MOST_BASELINES = 30


class EvaluationForm(forms.Form):
    suite = forms.CharField()
    agent = forms.CharField()
    agent_version = forms.IntegerField(label="Version", min_value=1, max_value=2**31 - 1)
    model = forms.ModelChoiceField(LanguageModel.objects.all(), to_field_name="name", required=False)
    repeats = forms.IntegerField(min_value=1)
    max_cost = forms.FloatField(label="Most to spend", required=False)
    baseline = forms.CharField(required=False)


@page
def choose(request: AuthenticatedRequest) -> HttpResponse:
    user, asked, project = request.user, request.GET, switcher.chosen(request)
    suites = [
        suite
        for suite in reports.suites(user)
        if (project is None or suite.project_id == project.pk or suite.name == asked.get("suite"))
        and access.may_evaluate(user, suite.owner_id, suite.project_id)
    ]
    agents = list(access.readable_agents(user, Agent.objects.active()))
    context: dict[str, Any] = {"suites": suites, "agents": agents, "asked": asked}
    if suites and agents:
        context |= _choices(user, asked, {each.name: each for each in suites}, {each.name: each for each in agents})
    return render(request, "agentsite/evaluations/start.html", context)


@action
@once
def start(request: AuthenticatedRequest) -> HttpResponse:
    user, asked = request.user, read(EvaluationForm, request)
    suite = reports.suites(user).get(name=asked.pop("suite"))
    agent = access.readable_agents(user, Agent.objects.all()).get(name=asked.pop("agent"))
    asked["baseline"] = reports.evaluations(user, suite).get(id=asked["baseline"]) if asked["baseline"] else None
    return open_page("evaluation", evaluations.start(user, suite, agent, **asked).id)


def _choices(user: User, asked: QueryDict, suites: dict[str, Suite], agents: dict[str, Agent]) -> dict[str, Any]:
    """What the address leaves open follows the latest evaluation that agrees with the rest of it."""
    suite, agent = suites.get(asked.get("suite", "")), agents.get(asked.get("agent", ""))
    earlier = reports.evaluations(user).filter(
        suite__in=[suite] if suite else suites.values(), agent__in=[agent] if agent else agents.values()
    )
    latest = earlier.first()
    suite = suite or (latest.suite if latest else next(iter(suites.values())))
    cases = reports.cases(user, suite)
    if agent is None:
        of_a_case = cases.filter(run__turn__agent__in=agents).values_list("run__turn__agent", flat=True).first()
        agent = (latest and latest.agent) or agents.get(of_a_case or "") or next(iter(agents.values()))
    versions = list(agent.versions.order_by("-number"))
    wanted = (each.number for each in versions if str(each.number) == asked.get("agent_version"))
    of_suite, usual = reports.evaluations(user, suite), reports.usual_baseline(user, suite, agent)
    baselines = list(of_suite.filter(status=Evaluation.Status.COMPLETED)[:MOST_BASELINES])
    baseline = of_suite.filter(id=clean(asked.get("baseline", ""))).first() if "baseline" in asked else usual
    return {
        "suite": suite,
        "case_count": cases.count(),
        "agent": agent,
        "versions": versions,
        "number": next(wanted, agent.version),
        "models": LanguageModel.objects.active().values_list("name", flat=True),
        "baselines": [*baselines, baseline] if baseline and baseline not in baselines else baselines,
        "baseline_id": baseline.id if baseline else "",
        "has_live_baseline": bool(usual),
    }
