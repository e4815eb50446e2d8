"""The page of the audit trail, and its export."""

import json
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render

from agentsite.dashboard.decorators import AuthenticatedRequest, page
from agentsite.http import downloads
from runs_app import access
from runs_app.audit import reading
from runs_app.models import AuditEntry

PAGE = 50
SHORT = 120  # Longer changes are folded.


class Filters(forms.Form):
    actor = forms.CharField(label="Who", required=False, max_length=400)
    action = forms.CharField(required=False, max_length=50, widget=forms.Select)
    target = forms.CharField(required=False, max_length=400)
    since = forms.DateField(label="From (UTC)", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To (UTC)", required=False, widget=forms.DateInput({"type": "date"}))
    before = forms.IntegerField(required=False, widget=forms.HiddenInput)


@dataclass(frozen=True)
class Detail:
    """One key of an entry's changes. `before` is None unless it had another value."""

    name: str
    before: str | None
    value: str

    @property
    def is_long(self) -> bool:
        return len(self.before or "") + len(self.value) > SHORT


@page
def show(request: AuthenticatedRequest) -> HttpResponse:
    return _page(request, _filters(request))


@page
def export(request: AuthenticatedRequest) -> HttpResponseBase:
    if not (form := _filters(request)).is_valid():
        return _page(request, form)
    if (kind := request.GET.get("format", "csv")) not in reading.CONTENT_TYPES:
        raise Http404
    response = StreamingHttpResponse(reading.export(kind, **_wanted(form.cleaned_data)))
    return downloads.inert(response, f"audit.{kind}", reading.CONTENT_TYPES[kind])


def _filters(request: AuthenticatedRequest) -> Filters:
    if not access.may_administer(request.user):
        raise PermissionDenied("Only staff can read the audit trail.")
    return Filters(request.GET)


def _wanted(given: dict[str, Any]) -> dict[str, Any]:
    """Return the filters as `reading.entries` takes them. Both days are included."""
    filters = {name: given[name] for name in ("actor", "action", "target")}
    if given["since"] and given["since"] > date.min:
        filters["created_after"] = datetime.combine(given["since"] - timedelta(days=1), time.max, UTC)
    if given["until"] and given["until"] < date.max:
        filters["created_before"] = datetime.combine(given["until"] + timedelta(days=1), time.min, UTC)
    return filters


def _page(request: AuthenticatedRequest, form: Filters) -> HttpResponse:
    found: list[AuditEntry] = []
    if form.is_valid():
        rows = reading.entries(**_wanted(form.cleaned_data))
        if last := AuditEntry.objects.filter(id=form.cleaned_data["before"]).first():
            rows = reading.older(rows, last)
        found = list(rows[: PAGE + 1])
    names = sorted({*reading.actions(), form.cleaned_data.get("action", "")} - {""})
    form.fields["action"].widget.choices = [("", "Any"), *((name, name) for name in names)]
    context = {
        "form": form,
        "filtered": any(field.value() for field in form.visible_fields()),
        "entries": [(entry, [_detail(*item) for item in sorted(entry.changes.items())]) for entry in found[:PAGE]],
        "older": found[PAGE - 1].id if len(found) > PAGE else None,
    }
    return render(request, "agentsite/audit/page.html", context, status=400 if form.errors else 200)


def _detail(name: str, value: Any) -> Detail:
    if isinstance(value, dict) and value.keys() == {"from", "to"}:
        return Detail(name, None if value["from"] is None else _words(value["from"]), _words(value["to"]))
    return Detail(name, None, _words(value))


def _words(value: Any) -> str:
    if value is None or value in ("", [], {}):
        return "none"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
