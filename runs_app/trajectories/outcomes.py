"""How runs and calls ended, for history whose runs are not on this site: an import's, or a deleted session's.

A snapshot keeps that in `outcomes`, as `{"ending": Ending or null, "calls": {call's id: CallOutcome}}`.
"""

from collections.abc import Sequence
from typing import Any

from django.db.models import F, Q

from runs_app.models import Decision, Run, ToolCall
from runs_app.trajectories import records
from sessions_app import lifecycle
from sessions_app.models import Message, Snapshot
from sessions_app.users import User

_ENDING = tuple(records.Ending.model_fields)


def read(snapshots: Sequence[Snapshot]) -> dict[str, records.Outcomes]:
    """The outcomes of some hundred snapshots by id: from their runs' rows where those exist, or else as kept."""
    found = {snapshot.id: _kept(snapshot) for snapshot in snapshots}
    sessions = {snapshot.session_id for snapshot in snapshots if snapshot.run_id and snapshot.session_id}
    ended = Run.objects.filter(session__in=sessions, snapshot__in=found, ended_at__isnull=False)
    for run in ended.filter(session=F("snapshot__session")).order_by("ended_at").values("snapshot", *_ENDING):
        found[run.pop("snapshot")].ending = records.Ending.model_validate(run)
    results = Message.objects.filter(snapshot__in=found, role=Message.Role.TOOL)
    calls = ToolCall.objects.filter(id__in=results.values("tool_call")).filter(~Q(caveat="", waiting_for="", output=""))
    if noted := list(calls.prefetch_related("decisions__by")):
        place = dict(results.values_list("tool_call", "snapshot"))
        for call in noted:
            decisions = [_decision(each) for each in call.decisions.all()]
            outcome = {"caveat": call.caveat, "output": call.output, "decisions": decisions}
            found[place[call.id]].calls[call.id] = records.CallOutcome.model_validate(outcome)
    return found


def preserve(snapshot_ids: Sequence[str]) -> None:
    """Copy the outcomes into snapshots that are about to lose their session, and with it its runs."""
    for some in lifecycle.batches(snapshot_ids):
        snapshots = list(Snapshot.objects.filter(id__in=some))
        found = read(snapshots)
        for snapshot in snapshots:
            snapshot.outcomes = stored(found[snapshot.id])
            snapshot.save_changes()


def stored(outcomes: records.Outcomes) -> dict[str, Any] | None:
    """The value for `Snapshot.outcomes`."""
    return outcomes.model_dump(mode="json") if outcomes.ending or outcomes.calls else None


def ending(snapshot: Snapshot) -> Run | None:
    """The run that ended at the snapshot as it was kept: a Run to show, with no row, no id and no session."""
    if kept := _kept(snapshot).ending:
        return Run(id="", snapshot=snapshot, ended_at=snapshot.created_at, **kept.model_dump())
    return None


def calls(snapshot: Snapshot) -> dict[str, tuple[ToolCall, list[Decision]]]:
    """The snapshot's calls that had a caveat or a decision, as they were kept: objects to show, with no rows."""
    return {
        call_id: (
            ToolCall(id=call_id, caveat=kept.caveat, output=kept.output),
            [
                Decision(by=User(username=each.by) if each.by else None, **each.model_dump(exclude={"by"}))
                for each in kept.decisions
            ],
        )
        for call_id, kept in _kept(snapshot).calls.items()
    }


def _kept(snapshot: Snapshot) -> records.Outcomes:
    return records.Outcomes.model_validate(snapshot.outcomes or {})


def _decision(row: Decision) -> dict[str, Any]:
    kept = {name: getattr(row, name) for name in ("decision", "waiting_for", "note", "by_end_user", "at")}
    return kept | {"by": row.by.get_username() if row.by else None}
