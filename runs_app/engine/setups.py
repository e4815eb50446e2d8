"""Giving a new session its agent and model, and what they are given."""

from typing import Any

from runs_app.engine import second_person
from runs_app.models import Agent, LanguageModel, Setup
from sessions_app.changes import Change
from sessions_app.db import statements
from sessions_app.models import Session


def add(
    change: Change,
    agent: Agent,
    model: LanguageModel | None,
    ignore_rules: bool,
    started_by: Agent | None = None,
    **fields: Any,
) -> Session:
    """Store the setup, with these further fields and with what it inherits. `started_by` is a subagent's caller."""
    session = change.session
    inherited = _inherited(session, session.parent, started_by) if session.parent else {}
    setup = Setup(session=session, agent=agent, model=model, ignore_rules=ignore_rules, **inherited | fields)
    if session.parent and (started_by or _differs(setup, session.parent.setup)):
        before = [*second_person.agents_of(session.parent.setup), *filter(None, [started_by])]
        setup.inherited_approvals = second_person.joined(setup.inherited_approvals, before)
    statements.insert([setup])
    statements.follow(agent, "model")
    origin = {"head": session.head_id, "parent": session.parent_id, "forked_from": session.forked_from_id}
    about = {"end_user": session.end_user or None, "purpose": str(session.purpose)}
    change.emit("session.created", {"id": session.id} | origin | about | describe(session, setup))
    return session


def describe(session: Session, setup: Setup) -> dict[str, Any]:
    """The fields that a person can change, as events show them."""
    names = {"agent": setup.agent.name, "agent_version": setup.agent_version, "model": setup.model_in_effect.name}
    given = {"context": setup.context, "instructions": setup.instructions}
    return {"title": session.title, "metadata": session.metadata, "ignore_rules": setup.ignore_rules} | names | given


def _differs(setup: Setup, other: Setup) -> bool:
    return (setup.agent_id, setup.agent_version) != (other.agent_id, other.agent_version)


def _inherited(session: Session, parent: Session, started_by: Agent | None) -> dict[str, Any]:
    """The approval rules that bind its parent bind it too, as do its caller's. Secrets stay with their owner."""
    above = parent.setup
    own_rules = [started_by.approvals] if started_by and started_by.approvals else []
    return {
        "inherited_approvals": [*above.inherited_approvals, *own_rules],
        "context": above.context,
        "instructions": "" if started_by else above.instructions,
        "encrypted_secrets": above.encrypted_secrets if session.owner_id == parent.owner_id else {},
    }
