"""Fill the ledger, and the new fields of runs, from what release 0.1.0 stored."""

from collections.abc import Iterator
from datetime import UTC, datetime, time
from itertools import islice
from typing import Any

from django.db import migrations
from django.db.models import Exists, OuterRef, Q, Sum


def fill(apps: Any, schema_editor: Any) -> None:
    ledger = apps.get_model("runs_app", "ModelCall")
    for source in (_turns, _errands, _deleted):
        rows = (ledger(**fields) for fields in source(apps))
        while batch := list(islice(rows, 500)):
            ledger.objects.bulk_create(batch)
    runs = apps.get_model("runs_app", "Run").objects
    runs.filter(end_reason="done").exclude(mode="compact").update(goal_reached=True)
    # The pages listed a text that never started only until it was retried or another was sent.
    sent = Q(created_at__gt=OuterRef("ended_at")) | Q(retry_of=OuterRef("id"))
    later = runs.filter(sent, session=OuterRef("session"))
    runs.filter(Exists(later), started_at=None, ended_at__isnull=False).update(dismissed=True)


def _turns(apps: Any) -> Iterator[dict[str, Any]]:
    """An imported turn has no run, and cost this site nothing."""
    children = apps.get_model("runs_app", "Run").objects.exclude(parent_call=None)
    parents = {run: above for run, *above in children.values_list("id", "parent_call__session", "parent_call__run")}
    turns = apps.get_model("sessions_app", "Turn").objects.exclude(run_id="").exclude(snapshot__session=None)
    plain = ("run_id", "model", "agent", "input_tokens", "output_tokens", "cost")
    others = ("id", "started_at", "snapshot__session", "snapshot__session__owner")
    for turn in turns.exclude(input_tokens=0, output_tokens=0).order_by("id").values(*plain, *others).iterator():
        parent = parents.get(turn["run_id"], [None, None])
        root = parents.get(parent[1], parent)
        yield {name: turn[name] for name in plain} | {
            "owner_id": turn["snapshot__session__owner"],
            "session_id": turn["snapshot__session"],
            "turn_id": turn["id"],
            "parent_session_id": parent[0],
            "parent_run_id": parent[1],
            "root_session_id": root[0],
            "root_run_id": root[1],
            "purpose": "turn",
            "at": turn["started_at"],
        }


def _errands(apps: Any) -> Iterator[dict[str, Any]]:
    """Titles and memories were charged to their session alone: they are what it used beyond its runs."""
    sessions = apps.get_model("sessions_app", "Session").objects.select_related("setup__model", "setup__agent__model")
    sums = {f"runs_{name}": Sum(f"runs__{name}") for name in ("input_tokens", "output_tokens", "cost")}
    for session in sessions.annotate(**sums).exclude(runs_input_tokens=None).iterator():
        read = max(0, session.input_tokens - session.runs_input_tokens)
        written = max(0, session.output_tokens - session.runs_output_tokens)
        if read or written:
            yield {
                "owner_id": session.owner_id,
                "session_id": session.id,
                "model": (session.setup.model or session.setup.agent.model).name,
                "agent": session.setup.agent.name,
                "purpose": "title",
                "input_tokens": read,
                "output_tokens": written,
                "cost": None if session.cost is None else max(0, session.cost - (session.runs_cost or 0)),
                "at": session.created_at,
            }


def _deleted(apps: Any) -> Iterator[dict[str, Any]]:
    """A cap remembered one day's cost of errands and of deleted sessions."""
    errands = apps.get_model("runs_app", "ModelCall").objects.filter(purpose="title")
    for allowance in apps.get_model("runs_app", "Allowance").objects.exclude(other_day=None):
        midnight = datetime.combine(allowance.other_day, time(), UTC)
        known = errands.filter(owner=allowance.user_id, at__gte=midnight).aggregate(sum=Sum("cost", default=0))["sum"]
        if (cost := allowance.other_cost - known) > 1e-9:
            yield {"owner_id": allowance.user_id, "purpose": "turn", "cost": cost, "at": midnight}


class Migration(migrations.Migration):
    dependencies = [("runs_app", "0003_ledger_and_outcomes")]

    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
