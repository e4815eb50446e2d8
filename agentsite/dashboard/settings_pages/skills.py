"""The library of skills, and the button that drafts one from a run."""

from typing import Any

from django import forms
from django.db.models import Case, QuerySet, When
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from agentsite.dashboard.decorators import AuthenticatedRequest, action, page, require
from agentsite.dashboard.settings_pages.base import Group, RowForm, Section, deleting
from runs_app import access
from runs_app.actions import skills
from runs_app.models import Run, Skill
from sessions_app.users import User


class SkillForm(RowForm):
    name = forms.CharField(required=False, help_text="Lowercase letters, digits and hyphens.")
    accepted = forms.BooleanField(
        label="Accept it", required=False, help_text="Agents are offered a skill only once it is accepted."
    )
    text = forms.CharField(
        label="Text",
        required=False,
        widget=forms.Textarea({"rows": 10, "class": "source-text", "spellcheck": "false"}),
    )

    columns = ("name", "description", "body")
    layout = (
        Group("Skill", (*columns, "accepted")),
        Group("Paste a SKILL.md", ("text",), "It takes the place of the name, description and body.", folded=True),
    )

    def prepare(self) -> None:
        self.fields["description"].widget.attrs["rows"] = 3
        self.fields["body"].widget.attrs |= {"rows": 16, "class": "source-text"}
        self.initial["accepted"] = self.row.status == Skill.Status.ACTIVE
        for field in self.fields.values():
            field.disabled = self.row.is_drafting

    def save(self) -> None:
        skill = self.filled()
        if self.cleaned_data["text"]:
            skills.fill(skill, self.cleaned_data["text"])
        skill.status = Skill.Status.ACTIVE if self.cleaned_data["accepted"] else Skill.Status.DRAFT
        skill.author = skill.author if skill.pk else self.request.user
        skills.save(skill)


def rows(user: User) -> QuerySet[Skill]:
    """Drafts come first, since they wait for someone."""
    return Skill.objects.order_by(Case(When(status=Skill.Status.ACTIVE, then=1), default=0), "name")


def about(request: AuthenticatedRequest, skill: Skill) -> dict[str, Any]:
    return {"run": Run.objects.filter(id=skill.run_id).first(), "text": skill.body and skills.as_text(skill)}


def progress(request: AuthenticatedRequest, skill: Skill) -> HttpResponse:
    """Have the page that waits for a draft reload once it is there."""
    return HttpResponse(status=204, headers={} if skill.is_drafting else {"HX-Refresh": "true"})


@action
def draft(request: AuthenticatedRequest, run_id: str) -> HttpResponse:
    """Draft a skill from a run. Staff go on to its form."""
    run = Run.objects.get(id=run_id)
    require(access.may_manage, request, run.session_id)
    skill = skills.draft(run, request.user)
    if access.may_administer(request.user):
        address = reverse("agentsite:settings_edit", args=[SECTION.slug, skill.pk])
    else:
        address = reverse("agentsite:run_skill_draft", args=[run.id])
    return HttpResponse(status=204, headers={"HX-Redirect": address})


@page
def show_draft(request: AuthenticatedRequest, run_id: str) -> HttpResponse:
    """Show what became of a run's skill, to those who cannot open the library."""
    run = get_object_or_404(access.readable(request.user, Run.objects.all(), "session__owner"), id=run_id)
    skill = get_object_or_404(Skill, run_id=run.id)
    is_readable = skills.readable(request.user).filter(pk=skill.pk).exists()
    context = {"run": run, "skill": skill, "text": skills.as_text(skill) if is_readable else ""}
    return render(request, "agentsite/settings/skill_of_run.html", context)


SECTION = Section(
    slug="skills",
    title="Skills",
    noun="skill",
    purpose="Instructions for particular tasks. A model sees their descriptions, and loads one when it needs it.",
    rows=rows,
    form=SkillForm,
    new=lambda user: Skill(),
    verbs={"delete": deleting(skills.delete), "progress": progress},
    detail="agentsite/settings/skill.html",
    about=about,
    staff_only=True,
)
