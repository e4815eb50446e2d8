"""Revisions from before there were versions become versions."""

from importlib import import_module
from pathlib import Path

from django.apps import apps

import runs_app.migrations
from runs_app.actions import catalog, versions
from runs_app.models import Agent, AgentVersion, LanguageModel


def change(entry, **fields):
    for name, value in fields.items():
        setattr(entry, name, value)
    return catalog.save_agent(entry) if isinstance(entry, Agent) else catalog.save_model(entry)


def described():
    return {
        (version.agent.name, version.number, version.is_live): (
            version.revision_id,
            version.model_id,
            version.subagents,
        )
        for agent in Agent.objects.all()
        for version in versions.history(agent)
    }


def test_revisions_find_their_agents_through_renames_deletions_and_reused_names(agent):
    def new(name, **fields):
        return change(Agent(name=name, model=agent.model), **fields)

    brief, spare = (change(LanguageModel(name=name, provider="openai", model_id="m")) for name in ("brief", "spare"))
    first, second = new("first", model=brief), new("second", model=spare)
    boss = new("boss", subagents=["first", "second"])
    catalog.delete(change(new("again"), instructions="Of the deleted one"))
    change(new("again"), instructions="Of the new one")
    change(first, instructions="Edited", model=agent.model)
    change(second, model=agent.model)
    change(first, name="between")
    change(first, instructions="Edited again")
    change(first, name="last")
    change(second, name="first", instructions="Renamed and edited at once")
    change(new("gone"), instructions="Never any living agent's")
    catalog.delete(Agent.objects.get(name="gone"))
    change(boss, subagents=None)
    catalog.delete(brief)
    change(spare, name="brief")
    kept = described()
    assert len(kept) == 16

    AgentVersion.objects.all().delete()
    Agent.objects.update(version=1)
    (path,) = Path(runs_app.migrations.__file__).parent.glob("*_fill_versions.py")
    import_module(f"runs_app.migrations.{path.stem}").fill(apps, None)
    assert described() == kept
