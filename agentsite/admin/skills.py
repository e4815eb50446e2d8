"""The library of skills."""

from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from agentsite.admin.base import DeletedByAction, link
from runs_app.actions import skills
from runs_app.models import Run, Skill


class SkillForm(forms.ModelForm[Skill]):
    status = forms.ChoiceField(
        choices=[("active", "Active"), ("draft", "Draft")], help_text="Agents are offered only active skills."
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.initial["status"] = "active" if self.instance.status == Skill.Status.ACTIVE else "draft"

    def clean(self) -> None:
        super().clean()
        if self.instance.is_drafting:
            raise ValidationError(skills.STILL_DRAFTING)


@admin.register(Skill)
class SkillAdmin(DeletedByAction[Skill]):
    form = SkillForm
    list_display = ["name", "description", "state", "created_at"]
    list_defer = ("body", "front_matter")
    list_filter = ["status", "created_at"]
    search_fields = ["name", "description", "body"]
    run_link = staticmethod(link("run_id", Run))
    readonly_fields = ["front_matter", "failure", "run_link", "author", "created_at"]

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if not change:
            obj.author = request.user
        obj.body = obj.body.replace("\r\n", "\n")
        skills.save(obj)

    def remove(self, row: Skill) -> None:
        skills.delete(row)
