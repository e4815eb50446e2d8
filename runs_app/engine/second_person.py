"""Keeping the approval rule `other` in force, whichever agent or version a session or a run goes on with.

An agent that has it leaves its rules in the session's `inherited_approvals`, which forks and subagents get too.
"""

from collections.abc import Iterable, Mapping, Sequence

from runs_app.models import Agent, Run, Setup
from runs_app.tools import approvals
from runs_app.tools.registry import TOOLS

Rules = Mapping[str, str]


def binding(setup: Setup, run: Run) -> Sequence[Rules]:
    """Return the rules that bind a turn besides its agent's: inherited ones, and those of the agents it replaces."""
    if run.agent is None and setup.agent_version is None:
        return list(setup.inherited_approvals)
    named = [run.agent] if run.agent else []
    return joined(setup.inherited_approvals, [*agents_of(setup), *named])


def keep(setup: Setup) -> None:
    """Make the rules of the session's agent outlast a switch. Call it before the switch; the caller saves."""
    setup.inherited_approvals = joined(setup.inherited_approvals, agents_of(setup))


def keep_for_later_runs(setup: Setup, agents: Iterable[Agent]) -> None:
    """Make the rules of the agent that one run names outlast that run."""
    if (rules := joined(setup.inherited_approvals, agents)) != setup.inherited_approvals:
        setup.inherited_approvals = rules
        setup.save(update_fields=["inherited_approvals"])


def agents_of(setup: Setup) -> list[Agent]:
    """Return the session's agent as it is live, and as it is in the version that is pinned."""
    return [setup.agent, setup.agent_in_effect]


def joined(rules: Sequence[Rules], agents: Iterable[Agent]) -> list[Rules]:
    """Return these rules with the agents' `other` rules, each once."""
    found = list(rules)
    for added in map(_rules_of, agents):
        if added and added not in found:
            found.append(added)
    return found


def _rules_of(agent: Agent) -> dict[str, str]:
    """Return rules that ask for a second person where the agent does, and for nothing else."""
    rules = {name: "other" if rule == "other" else "never" for name, rule in agent.approvals.items()}
    for name in agent.tools:
        may_have_it = name not in TOOLS or TOOLS[name].approval == "other"  # A server's rule shows only at the call.
        if may_have_it and approvals.named(name, agent.approvals) is None:
            rules[name] = approvals.TOOLS_OWN
    return rules if any(rule != "never" for rule in rules.values()) else {}
