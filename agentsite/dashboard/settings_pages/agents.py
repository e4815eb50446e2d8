"""Agents, with their tools and the approval of each."""

from dataclasses import dataclass

from agentsite.dashboard.settings_pages import fields
from agentsite.dashboard.settings_pages.base import Group, RowForm, Section, deleting
from runs_app.actions import catalog
from runs_app.mcp import names
from runs_app.models import Agent, ToolServer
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


class AgentForm(RowForm):
    columns = ("name", "model", "instructions", "network")
    packed = {"budget": fields.budget, "settings": fields.model_settings}
    layout = (
        Group("Agent", ("name", "model", "instructions")),
        Group(
            "Tools", ("network",), "What it may call, and when a person must approve.", template="settings/tools.html"
        ),
        Group("Budget", ("budget",), "For each run. A run may narrow it."),
        Group("Model settings", ("settings",), "Laid over those of its model.", folded=True),
    )

    def prepare(self) -> None:
        self.fields["instructions"].widget.attrs["rows"] = 6
        self.tools: list[str] = self.row.tools
        self.rules: dict[str, str] = self.row.approvals
        if self.is_bound:
            picked = self.request.POST.getlist("tools")
            self.tools = list(dict.fromkeys([*(name for name in self.tools if name in picked), *picked]))
            posted = self.request.POST.dict().items()
            self.rules = {name.removeprefix(RULE): rule for name, rule in posted if name.startswith(RULE) and rule}

    def save(self) -> None:
        self.row.tools, self.row.approvals = self.tools, self.rules
        catalog.save_agent(self.filled())

    def sources(self) -> list[tuple[ToolServer | None, list[Offer]]]:
        """The Python tools, then each server's. No server is reached here: one that is down stalls nothing."""
        servers = list(ToolServer.objects.all())
        named = [name for name in dict.fromkeys([*self.tools, *self.rules]) if name not in TOOLS]
        own = [
            self._offer(name, tool.spec.description, tool.approval if isinstance(tool.approval, str) else "it depends")
            for name, tool in sorted(TOOLS.items())
        ]
        known = {server.name for server in servers}
        own += [
            self._offer(name, "No such tool is registered.") for name in named if names.server_of(name) not in known
        ]
        found: list[tuple[ToolServer | None, list[Offer]]] = [(None, own)]
        for server in servers:
            every = names.everything(server.name)
            single = [self._offer(name) for name in named if names.server_of(name) == server.name and name != every]
            found.append((server, [self._offer(every, "All its tools, also later ones.", server.approval), *single]))
        return found

    def _offer(self, name: str, description: str = "", usual: str = "") -> Offer:
        return Offer(name, description, usual, name in self.tools, self.rules.get(name, ""))


SECTION = Section(
    slug="agents",
    title="Agents",
    noun="agent",
    purpose="Instructions, a model, tools and a budget. A change holds from the next turn of every session.",
    rows=lambda user: Agent.objects.select_related("model"),
    form=AgentForm,
    new=lambda user: Agent(),
    verbs={"delete": deleting(catalog.delete)},
    staff_only=True,
)
