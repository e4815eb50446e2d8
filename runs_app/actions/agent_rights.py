"""What a project's editors may do to its agents, and what is left to staff.

Each `require_` function raises PermissionDenied unless whoever is acting may do the thing. The site itself may.
"""

from collections.abc import Iterator

from django.core.exceptions import PermissionDenied
from django.db.models import Q

from runs_app import access, actors
from runs_app.models import Agent, ToolServer
from runs_app.tools import approvals
from runs_app.tools.registry import TOOLS
from runs_app.tools.server_names import everything, offered, server_of
from sessions_app.models import Role
from sessions_app.users import User

OTHER = "other"


def edits_any(user: User) -> bool:
    """Whether there is a project whose agents the user may edit, or they are staff."""
    return access.may_administer(user) or access.projects_of(user, Role.EDITOR).exists()


def require_editor(*agents: Agent | None) -> None:
    """Require the right to edit the agents of these agents' projects."""
    actor = actors.current()
    for project_id in {agent.project_id for agent in agents if agent}:
        if actor and not access.may_edit_agents_of(actor, project_id):
            who = "staff and the project's editors can change its" if project_id else "staff can change the site's"
            raise PermissionDenied(f"Only {who} agents.")


def require_change(agent: Agent, live: Agent | None) -> None:
    """Require the right to put this valid definition in the live one's place. None stands for a new agent.

    An agent that moves is removed from one project, and new to the other.
    """
    if not _is_restricted():
        return
    if live and live.project_id != agent.project_id:
        require_removal(live)
        live = None
    _refuse(_grants(agent, live))
    if live:
        _refuse(_weakened(agent, live))
    _refuse(_unguarded(agent, live))


def require_pin(pinned: Agent, live: Agent) -> None:
    """Require the right to run this version. An end user has their owner's, since only the owner pins.

    Rules that it lacks need no refusal: the live version's `other` rules bind it in any case.
    """
    actor = actors.current()
    if pinned.version != live.version and actor and not access.may_administer(access.owner_of(actor)):
        lead = f"Only staff can run version {pinned.version}, since it would"
        _refuse(_grants(pinned, live), lead)
        _refuse(_unguarded(pinned, live), lead)


def require_removal(agent: Agent) -> None:
    """Require the right to take the agent out of its project, where its `other` rules also bind new agents."""
    require_editor(agent)
    if _is_restricted() and OTHER in agent.approvals.values():
        raise PermissionDenied("Only staff can delete or move an agent that has the approval rule other.")


def _is_restricted() -> bool:
    return (actor := actors.current()) is not None and not access.may_administer(actor)


def _refuse(deeds: Iterator[str], lead: str = "Only staff can") -> None:
    if deed := next(deeds, None):
        raise PermissionDenied(f"{lead} {deed}.")


def _grants(agent: Agent, live: Agent | None) -> Iterator[str]:
    """Yield, in words, what this definition can reach and the live one cannot."""
    environment_id = live.environment_id if live else None
    if agent.network and not (live and live.network):
        yield "give an agent the network"
    if agent.environment and agent.environment_id != environment_id:
        yield f"give an agent the environment {agent.environment.name}"
    if agent.network and environment_id and agent.environment_id is None:
        yield "take away the environment of an agent that has the network, whose hosts it can narrow"
    for name in agent.tools:
        if _server(name) and not (live and _has(live, name)):
            yield f"give an agent {name}, of the tool server {_server(name)}"


def _weakened(agent: Agent, live: Agent) -> Iterator[str]:
    """Yield the rules `other` of the live definition that this one lacks. A rule must outlast its tool."""
    for name in sorted({*live.approvals, *agent.approvals}):
        if approvals.named(name, live.approvals) == OTHER != approvals.named(name, agent.approvals):
            yield f"weaken the approval rule other of {name}"


def _unguarded(agent: Agent, live: Agent | None) -> Iterator[str]:
    """Yield the ways in which this definition newly does without a second person, where one is needed elsewhere."""
    for name, rule in sorted(agent.approvals.items()):
        if rule != OTHER and not (live and live.approvals.get(name) == rule) and _has_own_rule_other(name):
            yield f"weaken the approval rule other of {name}"
    nearby = Agent.objects.filter(Q(project=None) | Q(project=agent.project_id))
    guarded = {name for rules in nearby.values_list("approvals", flat=True) for name in rules if rules[name] == OTHER}
    for name in agent.tools:
        is_new = not (live and _has(live, name))
        if is_new and name in guarded and approvals.named(name, agent.approvals) != OTHER:
            yield f"give an agent {name} without the approval rule other, which another agent has for it"


def _has_own_rule_other(name: str) -> bool:
    """Whether the tool needs a second person where an agent has no rule for it. For a wildcard, whether any does."""
    if name in TOOLS:
        return TOOLS[name].approval == OTHER
    if (server := ToolServer.objects.filter(name=server_of(name)).first()) is None:
        return False
    rules = {key: terms["approval"] for key, terms in server.overrides.items() if "approval" in terms}
    if name == everything(server.name):
        return OTHER in (server.approval, *rules.values())
    own = [rule for key, rule in rules.items() if name in (key, offered(server.name, key))]
    return OTHER in (own or [server.approval])


def _server(name: str) -> str | None:
    return None if name in TOOLS else server_of(name)


def _has(agent: Agent, name: str) -> bool:
    return name in agent.tools or bool((server := _server(name)) and everything(server) in agent.tools)
