"""Projects, their members, and the shares of sessions."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest

from agentsite.admin.base import DeletedByAction
from runs_app.actions import projects, shares
from runs_app.models import allowances, validators
from sessions_app.models import Membership, Project, Share


class ProjectForm(forms.ModelForm[Project]):
    name = forms.CharField(max_length=100, validators=[validators.validate_name])


class ShareForm(forms.ModelForm[Share]):
    def clean(self) -> None:
        super().clean()
        if {"session", "user"} <= self.cleaned_data.keys():
            shares.require_colleague(self.cleaned_data["session"], self.cleaned_data["user"])


@admin.register(Project)
class ProjectAdmin(DeletedByAction[Project]):
    form = ProjectForm
    list_display = ["name", "retention_days", "daily_cost", "created_at"]
    list_filter = [("retention_days", admin.EmptyFieldListFilter), ("daily_cost", admin.EmptyFieldListFilter)]
    search_fields = ["name"]

    @admin.display(description="spent today (USD)")
    def spent_today(self, project: Project) -> float | None:
        return round(allowances.spent_today_in(project), 4) if project.pk else None

    def get_readonly_fields(self, request: HttpRequest, obj: Project | None = None) -> list[str]:
        """A retention is changed in the settings, which say first what it would delete."""
        return ["retention_days", "spent_today"] if obj else []

    def save_model(self, request: HttpRequest, obj: Project, form: Any, change: bool) -> None:
        projects.save(obj)

    def remove(self, row: Project) -> None:
        projects.delete(row)


@admin.register(Membership)
class MembershipAdmin(DeletedByAction[Membership]):
    list_display = ["project", "user", "role", "from_sso"]
    list_select_related = ["project", "user"]
    list_filter = ["role", "project", "from_sso"]
    search_fields = ["project__name", "user__username"]

    def get_readonly_fields(self, request: HttpRequest, obj: Membership | None = None) -> list[str]:
        return ["project", "user", "from_sso"] if obj else ["from_sso"]

    def save_model(self, request: HttpRequest, obj: Membership, form: Any, change: bool) -> None:
        obj.pk = projects.set_member(obj.project, obj.user, obj.role).pk

    def remove(self, row: Membership) -> None:
        projects.remove_member(row.project, row.user)


@admin.register(Share)
class ShareAdmin(DeletedByAction[Share]):
    form = ShareForm
    list_display = ["session_id", "user", "role", "created_at"]
    list_select_related = ["user"]
    list_filter = ["role", "created_at"]
    search_fields = ["session__id", "user__username"]
    raw_id_fields = ["session"]

    def get_readonly_fields(self, request: HttpRequest, obj: Share | None = None) -> list[str]:
        return ["session", "user", "created_at"] if obj else []

    def save_model(self, request: HttpRequest, obj: Share, form: Any, change: bool) -> None:
        obj.pk = shares.share(obj.session_id, obj.user, obj.role).pk

    def remove(self, row: Share) -> None:
        shares.remove(row)
