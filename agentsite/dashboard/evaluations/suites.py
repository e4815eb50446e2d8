"""The list of suites, and a suite's page."""

from django import forms
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from agentsite.dashboard.decorators import AuthenticatedRequest, action, page, read
from agentsite.dashboard.evaluations.redirects import open_page
from agentsite.dashboard.paging import page_of
from agentsite.dashboard.submissions import once
from agentsite.dashboard.teams import switcher
from runs_app import access
from runs_app.actions import suites
from runs_app.evaluations import checks, reports
from runs_app.models import Evaluation, Suite
from sessions_app.models import Project
from sessions_app.users import User

PAGE = 50
PAGE_OF_EVALUATIONS = 20


class NameForm(forms.Form):
    name = forms.CharField()


@page
def index(request: AuthenticatedRequest) -> HttpResponse:
    user, project = request.user, switcher.chosen(request)
    found = reports.suites(user).filter(project=project) if project else reports.suites(user)
    latest = reports.evaluations(user).filter(suite=OuterRef("pk"), status=Evaluation.Status.COMPLETED)
    found = found.select_related("project").annotate(latest_id=Subquery(latest.values("id")[:1]))
    listed = page_of(found, request.GET, PAGE)
    cases = reports.cases(user).filter(suite__in=listed.rows).order_by()
    counts = dict(cases.values_list("suite").annotate(Count("id")))
    evaluations = Evaluation.objects.in_bulk([suite.latest_id for suite in listed.rows if suite.latest_id])
    summaries = reports.summaries(user, list(evaluations.values()))
    rows = [
        (suite, counts.get(suite.pk, 0), evaluations.get(suite.latest_id), summaries.get(suite.latest_id))
        for suite in listed.rows
    ]
    context = {"page": listed, "rows": rows, "project": project, "projects": editable_projects(user)}
    return render(request, "agentsite/evaluations/suites.html", context)


@page
def show(request: AuthenticatedRequest, name: str) -> HttpResponse:
    """Its cases, or with `tab=evaluations` its evaluations."""
    user = request.user
    suite = get_object_or_404(reports.suites(user), name=name)
    cases, evaluations = reports.cases(user, suite), reports.evaluations(user, suite)
    context = rights(user, suite) | {"case_count": cases.count(), "evaluation_count": evaluations.count()}
    if request.GET.get("tab") == "evaluations":
        listed = page_of(evaluations.select_related("owner"), request.GET, PAGE_OF_EVALUATIONS)
        summaries = reports.summaries(user, listed.rows)
        context |= {"tab": "evaluations", "rows": [(each, summaries[each.id]) for each in listed.rows]}
    else:
        listed = page_of(cases.select_related("run__prompt").order_by("-created_at", "-id"), request.GET, PAGE)
        context |= {"tab": "cases", "rows": [(case, list(map(checks.describe, case.checks))) for case in listed.rows]}
    return render(request, "agentsite/evaluations/suite.html", context | {"page": listed})


@action
@once
def create(request: AuthenticatedRequest) -> HttpResponse:
    return open_page("suite", from_form(request).name)


@action
def rename(request: AuthenticatedRequest, name: str) -> HttpResponse:
    suite = reports.suites(request.user).get(name=name)
    suite.name = read(NameForm, request)["name"]
    return open_page("suite", suites.save(request.user, suite).name)


@action
def delete(request: AuthenticatedRequest, name: str) -> HttpResponse:
    suites.delete(request.user, reports.suites(request.user).get(name=name))
    return open_page("suites")


def from_form(request: AuthenticatedRequest) -> Suite:
    """Make the suite that the fields of `new_suite.html` describe."""
    return suites.save(request.user, Suite(**read(NameForm, request), project=switcher.chosen(request)))


def editable_projects(user: User) -> list[Project]:
    """List the projects in which the user may make a suite."""
    return [project for project in access.readable_projects(user) if access.may_edit_suite(user, None, project.pk)]


def rights(user: User, suite: Suite) -> dict[str, object]:
    return {
        "suite": suite,
        "may_edit": access.may_edit_suite(user, suite.owner_id, suite.project_id),
        "may_evaluate": access.may_evaluate(user, suite.owner_id, suite.project_id),
    }
