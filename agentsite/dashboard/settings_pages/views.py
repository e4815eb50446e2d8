"""The list, the form and the verbs of any section."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied, ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods

from agentsite.dashboard import submissions
from agentsite.dashboard.decorators import AuthenticatedRequest, action, page
from agentsite.dashboard.paging import page_of
from agentsite.dashboard.settings_pages import (
    agents,
    conflicts,
    environments,
    language_models,
    memories,
    projects,
    repositories,
    schedules,
    skills,
    tokens,
    tool_servers,
    users,
    webhooks,
)
from agentsite.dashboard.settings_pages.base import Secret, Section
from agentsite.http.actors import acting
from agentsite.http.middleware import content_security_policy

PAGE = 50
SECTIONS: dict[str, Section] = {
    module.SECTION.slug: module.SECTION
    for module in (
        agents,
        language_models,
        tool_servers,
        skills,
        environments,
        repositories,
        projects,
        users,
        tokens,
        memories,
        schedules,
        webhooks,
    )
}


@page
def index(request: AuthenticatedRequest) -> HttpResponse:
    return redirect("agentsite:settings_list", _open_to(request)[0].slug)


@page
def show(request: AuthenticatedRequest, slug: str) -> HttpResponse:
    return _list(request, _section(request, slug))


@never_cache
@sensitive_post_parameters()
@require_http_methods(["GET", "HEAD", "POST"])
@login_required
@content_security_policy
@acting
def edit(request: AuthenticatedRequest, slug: str, pk: str = "") -> HttpResponse:
    section = _section(request, slug)
    if pk and section.editable:
        row = _row(request, section, pk)
    elif not pk and section.new:
        row = section.new(request.user)
    else:
        raise Http404
    context = {"row": row, "pk": pk, "name": str(row), **section.about(request, row)} if pk else {}
    form = section.form(request, row, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            with conflicts.changing(form) if pk else submissions.using(form.data.get("submission")):
                secret = form.save()
        except submissions.Repeated:
            messages.info(request, f"The {section.noun} was already created. Sending the form again made no other.")
            return redirect("agentsite:settings_list", slug)
        except ValidationError as error:
            form.refuse(error)
        else:
            if isinstance(secret, HttpResponse):
                return secret
            if secret:
                return _list(request, section, secret)
            messages.success(request, f"The {section.noun} is saved.")
            return redirect(section.list_url(row))
    context |= {"form": form, "hidden": conflicts.hidden_fields(form), "list_url": section.list_url(row)}
    return _render(request, section, "agentsite/settings/form.html", context)


@action
def act(request: AuthenticatedRequest, slug: str, pk: str, verb: str) -> HttpResponse:
    section = _section(request, slug)
    if verb not in section.verbs:
        raise Http404
    row = _row(request, section, pk)
    outcome = section.verbs[verb](request, row)
    if isinstance(outcome, Secret):
        return render(request, "agentsite/settings/secret.html", {"secret": outcome})
    if isinstance(outcome, str):
        messages.success(request, outcome)
        onward = {"HX-Redirect": section.list_url(row)} if verb == "delete" else {"HX-Refresh": "true"}
        return HttpResponse(status=204, headers=onward)
    return outcome


def _open_to(request: AuthenticatedRequest) -> list[Section]:
    return [section for section in SECTIONS.values() if section.admits(request.user)]


def _section(request: AuthenticatedRequest, slug: str) -> Section:
    if slug not in SECTIONS:
        raise Http404
    if not SECTIONS[slug].admits(request.user):
        raise PermissionDenied("Only staff can see and change these settings.")
    return SECTIONS[slug]


def _row(request: AuthenticatedRequest, section: Section, pk: str) -> Any:
    try:
        return get_object_or_404(section.rows(request.user), pk=pk)
    except ValueError:  # Letters, where the key is a number.
        raise Http404 from None


def _list(request: AuthenticatedRequest, section: Section, secret: Secret | None = None) -> HttpResponse:
    rows = section.rows(request.user)
    rows, context = section.filter.apply(rows, request.GET) if section.filter else (rows, {})
    context |= {"page": page_of(rows, request.GET, PAGE), "secret": secret}
    return _render(
        request, section, "agentsite/settings/list.html", context | {"table": f"agentsite/settings/{section.slug}.html"}
    )


def _render(request: AuthenticatedRequest, section: Section, template: str, context: dict[str, Any]) -> HttpResponse:
    return render(request, template, {"section": section, "sections": _open_to(request)} | context)
