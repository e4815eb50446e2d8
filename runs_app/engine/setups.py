"""Giving a new session its agent and model."""

from typing import Any

from runs_app.models import Agent, LanguageModel, Setup
from sessions_app.changes import Change
from sessions_app.db import statements
from sessions_app.models import Session


def add(
    change: Change, agent: Agent, model: LanguageModel | None, ignore_rules: bool, started_by: Agent | None = None
) -> Session:
    """Store the setup. The approval rules that bind its parent bind it too, as do those of the agent `started_by`."""
    session = change.session
    rules = list(session.parent.setup.inherited_approvals) if session.parent else []
    if started_by and started_by.approvals:
        rules.append(started_by.approvals)
    setup = Setup(session=session, agent=agent, model=model, ignore_rules=ignore_rules, inherited_approvals=rules)
    statements.insert([setup])
    statements.follow(agent, "model")
    origin = {"head": session.head_id, "parent": session.parent_id, "forked_from": session.forked_from_id}
    change.emit("session.created", {"id": session.id} | origin | describe(session, setup))
    return session


def describe(session: Session, setup: Setup) -> dict[str, Any]:
    """The fields that a person can change, as events show them."""
    names = {"agent": setup.agent.name, "model": setup.model_in_effect.name}
    return {"title": session.title, "metadata": session.metadata, "ignore_rules": setup.ignore_rules} | names
