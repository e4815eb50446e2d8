"""Agents, with their tools and the approval of each."""

import re
from dataclasses import dataclass
from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect

from agentsite.dashboard.decorators import AuthenticatedRequest
from agentsite.dashboard.settings_pages import fields
from agentsite.dashboard.settings_pages.base import Group, Section, deleting
from agentsite.dashboard.settings_pages.catalog import RETIRING, RevisedForm
from runs_app import access
from runs_app.actions import agent_rights, catalog, versions
from runs_app.models import Agent, Environment, LanguageModel, Skill, ToolServer
from runs_app.tools import server_names
from runs_app.tools.registry import TOOLS
from sessions_app.changes import writing
from sessions_app.models import Project, Role
from sessions_app.users import User

RULE = "approval:"


@dataclass(frozen=True)
class Offer:
    """A tool that can be picked. `usual` is its own approval, which the agent's `rule` replaces."""

    name: str
    description: str = ""
    usual: str = ""
    picked: bool = False
    rule: str = ""


class AgentForm(RevisedForm):
    """With `?version=N`, it starts from that version instead of the live one."""

    note = forms.CharField(
        required=False, max_length=catalog.LONGEST_NOTE, help_text="What changed, and why. It is kept with the version."
    )
    limit_subagents = forms.BooleanField(label="Only those that are ticked, even if that is none", required=False)
    limit_skills = forms.BooleanField(label="Only those skills, even if none is ticked", required=False)
    output_schema = fields.JsonObject(
        required=False,
        indent=2,
        widget=forms.Textarea({"rows": 8, "spellcheck": "false"}),
        help_text="A run completes only with a value that fits this JSON Schema. Empty: any text.",
    )

    buttons = "agentsite/settings/agent_buttons.html"
    columns = ("name", "project", "model", "instructions", "recall", "environment", "network", "output_schema")
    packed = {"budget": fields.budget, "settings": fields.model_settings}
    layout = (
        Group(
            "Agent", ("name", "project", "model", "instructions", "recall"), template="agentsite/settings/revision.html"
        ),
        Group(
            "Tools",
            ("environment", "network"),
            "What it may call, and when a person must approve.",
            template="agentsite/settings/tools.html",
        ),
        Group("Subagents", ("subagents", "limit_subagents"), "With none ticked, task may start any agent."),
        Group(
            "Skills",
            ("skills", "limit_skills"),
            "With none ticked it has the whole library, except in end users' runs.",
        ),
        Group("Structured output", ("output_schema",), "A run may bring a schema of its own.", folded=True),
        Group("Budget", ("budget",), "For each run. A run may narrow it."),
        Group("Model settings", ("settings",), "Laid over those of its model.", folded=True),
    )

    def __init__(self, request: AuthenticatedRequest, row: Agent, data: QueryDict | None) -> None:
        self.based_on = None
        if row.pk and re.fullmatch("[0-9]{1,9}", number := request.GET.get("version", "")):
            self.based_on = get_object_or_404(versions.history(row), number=number)
            live, row = row, row.as_defined_by(self.based_on)
            row.revision, row.version = live.revision, live.version
        super().__init__(request, row, data)

    def prepare(self) -> None:
        user = self.request.user
        self.may_grant = access.may_administer(user)
        self.offer_projects(_edited_by(user, Project.objects.all(), "pk"), str(self.fields["project"].help_text))
        if isinstance(project := self.fields.get("project"), forms.ModelChoiceField) and not self.may_grant:
            project.required, project.empty_label = True, None
        self.fields["instructions"].widget.attrs["rows"] = 6
        self.fields["model"] = forms.ModelChoiceField(LanguageModel.objects.active(keep=self.row.model_id))
        environments = Environment.objects.all()
        if not self.may_grant:
            environments = environments.filter(pk=self.row.environment_id)
            self.fields["network"].help_text = "Only staff give an agent the network, an environment or a tool server."
        self.fields["environment"] = forms.ModelChoiceField(
            environments, required=False, empty_label="None", help_text="What its shell commands run in."
        )
        listed = self.row.subagents or []
        others = access.readable_agents(user, Agent.objects.active())
        others = access.agents_for(user, self.row.project_id, others) if self.row.pk else others
        agents = sorted({*others.values_list("name", flat=True), *listed})
        self.fields["subagents"] = forms.MultipleChoiceField(
            label="It may start",
            choices=[(name, name) for name in agents],
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )
        self.initial.update(subagents=listed, limit_subagents=self.row.subagents is not None)
        self.fields["skills"] = forms.MultipleChoiceField(
            label="It is offered",
            choices=[(skill.name, skill.name) for skill in Skill.objects.written().only("name")],
            required=False,
            widget=forms.CheckboxSelectMultiple,
        )
        self.initial.update(skills=self.row.skills or [], limit_skills=self.row.skills is not None)
        self.tools: list[str] = self.row.tools
        self.rules: dict[str, str] = self.row.approvals
        if self.is_bound:
            picked = self.request.POST.getlist("tools")
            self.tools = list(dict.fromkeys([*(name for name in self.tools if name in picked), *picked]))
            posted = self.request.POST.dict().items()
            self.rules = {name.removeprefix(RULE): rule for name, rule in posted if name.startswith(RULE) and rule}

    def save(self) -> HttpResponse | None:
        self.row.tools, self.row.approvals = self.tools, self.rules
        for name in ("subagents", "skills"):
            ticked, before = self.cleaned_data[name], getattr(self.row, name) or []
            is_limited = ticked or self.cleaned_data[f"limit_{name}"]
            setattr(self.row, name, (before if set(ticked) == set(before) else ticked) if is_limited else None)
        agent, note = self.filled(), self.cleaned_data["note"]
        try:
            with writing():
                if stored := Agent.locked(agent.pk):
                    agent.revision_id, agent.retired = stored.revision_id, stored.retired
                self.require_current()
                if stored and "draft" in self.data:
                    changes = {name: getattr(agent, name) for name in ("name", "project", *Agent.defining_fields)}
                    if (version := versions.draft(stored, changes, note)).is_live:
                        raise ValidationError("Nothing differs from the live version, so there is no draft to make.")
                    return redirect("agentsite:version", stored.name, version.number)
                catalog.save_agent(agent, note)
        except PermissionDenied as error:
            raise ValidationError(str(error)) from None  # The form comes back with all that was typed.
        return None

    def sources(self) -> list[tuple[ToolServer | None, list[Offer]]]:
        """List the tools on offer.

        The Python tools, then each server's. No server is reached here: one that is down stalls nothing.
        """
        named = [name for name in dict.fromkeys([*self.tools, *self.rules]) if name not in TOOLS]
        in_use = set(map(server_names.server_of, named))
        servers = [server for server in ToolServer.objects.all() if self.may_grant or server.name in in_use]
        own = [
            self._offer(name, tool.spec.description, tool.approval if isinstance(tool.approval, str) else "it depends")
            for name, tool in sorted(TOOLS.items())
        ]
        known = {server.name for server in servers}
        own += [
            self._offer(name, "No such tool is registered.")
            for name in named
            if server_names.server_of(name) not in known
        ]
        found: list[tuple[ToolServer | None, list[Offer]]] = [(None, own)]
        for server in servers:
            every = server_names.everything(server.name)
            single = [
                self._offer(name) for name in named if server_names.server_of(name) == server.name and name != every
            ]
            found.append((server, [self._offer(every, "All its tools, also later ones.", server.approval), *single]))
        return found

    def _offer(self, name: str, description: str = "", usual: str = "") -> Offer:
        return Offer(name, description, usual, name in self.tools, self.rules.get(name, ""))


def _edited_by(user: User, rows: QuerySet[Any], project: str) -> QuerySet[Any]:
    """Narrow rows to those of the projects whose agents the user edits. `project` is the path to a row's."""
    return (
        rows
        if access.may_administer(user)
        else rows.filter(**{f"{project}__in": access.projects_of(user, Role.EDITOR)})
    )


def _about(request: AuthenticatedRequest, agent: Agent) -> dict[str, Any]:
    drafts = agent.versions.filter(published_at=None, number__gt=agent.version)
    return {"live_version": agent.version, "newer_drafts": drafts.count()}


SECTION = Section(
    slug="agents",
    title="Agents",
    noun="agent",
    purpose="Instructions, a model, tools and a budget. A change holds from the next turn of every session.",
    rows=lambda user: _edited_by(
        user, Agent.objects.select_related("model", "project").order_by("retired", "name"), "project"
    ),
    form=AgentForm,
    new=lambda user: Agent(),
    verbs={"delete": deleting(catalog.delete), **RETIRING},
    detail="agentsite/settings/agent.html",
    about=_about,
    staff_only=True,
    open_to=agent_rights.edits_any,
)
