"""Typing, editing and importing cases."""

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.defaultfilters import pluralize

from agentsite.dashboard.decorators import AuthenticatedRequest, action, page, read
from agentsite.dashboard.evaluations import check_forms
from agentsite.dashboard.evaluations.redirects import open_page
from agentsite.dashboard.evaluations.suites import rights
from agentsite.dashboard.forms import Text
from agentsite.dashboard.submissions import once
from runs_app.actions import suites
from runs_app.evaluations import case_files, reports
from sessions_app.errors import Conflict


class CaseForm(forms.Form):
    name = forms.CharField(required=False)
    input = Text()


@page
def new(request: AuthenticatedRequest, name: str) -> HttpResponse:
    suite = get_object_or_404(reports.suites(request.user), name=name)
    context = rights(request.user, suite) | check_forms.context([{"type": "contains"}], has_run=False)
    return render(request, "agentsite/evaluations/case.html", context)


@page
def show(request: AuthenticatedRequest, case_id: str) -> HttpResponse:
    case = get_object_or_404(reports.cases(request.user), id=case_id)
    context = rights(request.user, case.suite) | check_forms.context(case.checks, has_run=bool(case.run_id))
    return render(request, "agentsite/evaluations/case.html", context | {"case": case})


@action
@once
def add(request: AuthenticatedRequest, name: str) -> HttpResponse:
    suite = reports.suites(request.user).get(name=name)
    suites.add_case(request.user, suite, checks=check_forms.read(request.POST), **read(CaseForm, request))
    return open_page("suite", name)


@action
def save(request: AuthenticatedRequest, case_id: str) -> HttpResponse:
    case, typed = reports.cases(request.user).get(id=case_id), read(CaseForm, request)
    if request.POST.get("edition") != str(case.edition):
        raise Conflict("case_changed", "This case was changed after you opened it. Open it again to see how.")
    text = None if case.run_id else typed["input"]
    suites.update_case(request.user, case, name=typed["name"], input=text, checks=check_forms.read(request.POST))
    return open_page("suite", case.suite.name)


@action
def delete(request: AuthenticatedRequest, case_id: str) -> HttpResponse:
    case = reports.cases(request.user).get(id=case_id)
    suites.delete_case(request.user, case)
    return open_page("suite", case.suite.name)


@action
@once
def import_file(request: AuthenticatedRequest, name: str) -> HttpResponse:
    suite = reports.suites(request.user).get(name=name)
    if (upload := request.FILES.get("file")) is None:
        raise ValidationError("Choose a file first.")
    count = len(suites.import_cases(request.user, suite, upload.read(case_files.MOST_BYTES + 1)))
    messages.success(request, f"Imported {count:,} case{pluralize(count)}.")
    return open_page("suite", name)
