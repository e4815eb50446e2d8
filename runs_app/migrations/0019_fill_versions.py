"""Number the revisions of each agent as its versions, and note the version on the turns that ran with them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable
from operator import attrgetter
from typing import Any

from django.db import migrations
from django.db.models import OuterRef, Subquery


class Histories:
    """Tells whose each revision is. A revision has only a name, which a rename or a deletion frees for another row.

    A row's first revision is the one that followed its creation, and its last is the one that it points to. Between
    them, the name tells. Before a rename, it is the row's first name, or a definition that differs by the name alone.
    """

    def __init__(self, rows: list[Any], revisions: list[Any]) -> None:
        self.owners: dict[int, Any] = {}
        self._by_name: defaultdict[str, list[Any]] = defaultdict(list)
        for revision in revisions:
            self._by_name[revision.name].append(revision)
        last = {row.revision_id: row for row in rows}
        first: dict[int, Any] = {}
        self._first: dict[Any, Any] = {}
        for row in rows:
            free = (r for r in revisions if r.pk not in first and last.get(r.pk, row) == row)
            born = next(r for r in free if r.created_at >= row.created_at or r.pk == row.revision_id)
            first[born.pk], self._first[row] = row, born
        unfinished: dict[Any, Any] = {}  # Each row's earliest revision so far, going back in time.
        for revision in reversed(revisions):
            if row := last.get(revision.pk) or first.get(revision.pk) or self._continued(revision, unfinished):
                self.owners[revision.pk], unfinished[row] = row, revision
                if revision.pk in first:
                    del unfinished[row]

    def named(self, name: str, at: Any) -> Any:
        """Return the row that had this name when that revision was made, or None if it has been deleted."""
        place = bisect_right(self._by_name[name], at.pk, key=attrgetter("pk"))
        return self.owners.get(self._by_name[name][place - 1].pk) if place else None

    def _continued(self, revision: Any, unfinished: dict[Any, Any]) -> Any:
        def likelihood(row: Any) -> int:
            first, later = self._first[row], unfinished[row]
            if later.name == revision.name:
                return 4 if first.name == revision.name else 2
            used_before = any(first.pk < r.pk < revision.pk for r in self._by_name[later.name])
            by_another = any(self._first[other].name == later.name for other in unfinished)
            if first.name == later.name or (used_before and not by_another):
                return 0  # It had its later name already.
            if first.name == revision.name:
                return 3
            return int(revision.definition | {"name": later.name} == later.definition)

        row = max(unfinished, key=likelihood, default=None)
        return row if row and likelihood(row) else None


def fill(apps: Any, schema_editor: Any) -> None:
    names = ("Agent", "AgentVersion", "Environment", "LanguageModel", "ModelCall", "Revision", "Skill")
    Agent, AgentVersion, Environment, LanguageModel, ModelCall, Revision, Skill = (
        apps.get_model("runs_app", name) for name in names
    )
    Turn = apps.get_model("sessions_app", "Turn")
    revisions = list(Revision.objects.filter(kind="agent").order_by("pk"))
    agents = Histories(list(Agent.objects.order_by("pk")), revisions)
    models = Histories(
        list(LanguageModel.objects.order_by("pk")), list(Revision.objects.filter(kind="model").order_by("pk"))
    )
    numbered = set(AgentVersion.objects.values_list("agent", flat=True))

    def existing(table: Any, name: str | None, revision: Any) -> Any:
        return table.objects.filter(name=name, created_at__lte=revision.created_at).first()

    def present_names(listed: list[str] | None, find: Callable[[str], Any]) -> list[str | None] | None:
        return None if listed is None else [(row := find(name)) and row.name for name in listed]

    def references(agent: Any, revision: Any) -> dict[str, Any]:
        if revision.pk == agent.revision_id:
            return {name: getattr(agent, name) for name in ("model", "environment", "subagents", "skills")}
        then = revision.definition
        return {
            "model": models.named(then["model"], revision),
            "environment": existing(Environment, then.get("environment"), revision),
            "subagents": present_names(then.get("subagents"), lambda name: agents.named(name, revision)),
            "skills": present_names(then.get("skills"), lambda name: existing(Skill, name, revision)),
        }

    counts: defaultdict[Any, int] = defaultdict(int)
    for revision in revisions:
        if (agent := agents.owners.get(revision.pk)) and agent.pk not in numbered:
            counts[agent] += 1
            times = {"created_at": revision.created_at, "published_at": revision.created_at}
            AgentVersion.objects.create(
                agent=agent, number=counts[agent], revision=revision, **times, **references(agent, revision)
            )
    for agent, count in counts.items():
        Agent.objects.filter(pk=agent.pk).update(version=count)

    number = AgentVersion.objects.filter(revision=OuterRef("agent_revision")).values("number")
    Turn.objects.filter(agent_revision__isnull=False, agent_version=None).update(agent_version=Subquery(number))
    of_turn = Turn.objects.filter(pk=OuterRef("turn_id")).values("agent_version")
    ModelCall.objects.filter(agent_version=None).exclude(turn_id="").update(agent_version=Subquery(of_turn))


class Migration(migrations.Migration):
    dependencies = [
        ("runs_app", "0018_fill_authors"),
    ]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
