"""Agents, with their tools and the approval of each."""

from dataclasses import dataclass

from django import forms

from agentsite.dashboard.settings_pages import fields
from agentsite.dashboard.settings_pages.base import Group, Section, deleting
from agentsite.dashboard.settings_pages.catalog import RETIRING, RevisedForm
from runs_app.actions import catalog
from runs_app.models import Agent, Environment, LanguageModel, Skill, ToolServer
from runs_app.tools import server_names
from runs_app.tools.registry import TOOLS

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
    limit_subagents = forms.BooleanField(label="Only those that are ticked, even if that is none", required=False)
    limit_skills = forms.BooleanField(label="Only those skills, even if none is ticked", required=False)
    output_schema = fields.JsonObject(
        required=False,
        indent=2,
        widget=forms.Textarea({"rows": 8, "spellcheck": "false"}),
        help_text="A run completes only with a value that fits this JSON Schema. Empty: any text.",
    )

    columns = ("name", "model", "instructions", "recall", "environment", "network", "output_schema")
    packed = {"budget": fields.budget, "settings": fields.model_settings}
    layout = (
        Group("Agent", ("name", "model", "instructions", "recall"), template="agentsite/settings/revision.html"),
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

    def prepare(self) -> None:
        self.fields["instructions"].widget.attrs["rows"] = 6
        self.fields["model"] = forms.ModelChoiceField(LanguageModel.objects.active(keep=self.row.model_id))
        self.fields["environment"] = forms.ModelChoiceField(
            Environment.objects.all(), required=False, empty_label="None", help_text="What its shell commands run in."
        )
        listed = self.row.subagents or []
        agents = sorted({*Agent.objects.active().values_list("name", flat=True), *listed})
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

    def save(self) -> None:
        self.row.tools, self.row.approvals = self.tools, self.rules
        for name in ("subagents", "skills"):
            ticked, before = self.cleaned_data[name], getattr(self.row, name) or []
            is_limited = ticked or self.cleaned_data[f"limit_{name}"]
            setattr(self.row, name, (before if set(ticked) == set(before) else ticked) if is_limited else None)
        agent = self.filled()
        self.require_current()
        catalog.save_agent(agent)

    def sources(self) -> list[tuple[ToolServer | None, list[Offer]]]:
        """List the tools on offer.

        The Python tools, then each server's. No server is reached here: one that is down stalls nothing.
        """
        servers = list(ToolServer.objects.all())
        named = [name for name in dict.fromkeys([*self.tools, *self.rules]) if name not in TOOLS]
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


SECTION = Section(
    slug="agents",
    title="Agents",
    noun="agent",
    purpose="Instructions, a model, tools and a budget. A change holds from the next turn of every session.",
    rows=lambda user: Agent.objects.select_related("model").order_by("retired", "name"),
    form=AgentForm,
    new=lambda user: Agent(),
    verbs={"delete": deleting(catalog.delete), **RETIRING},
    detail="agentsite/settings/retirement.html",
    staff_only=True,
)
