"""The serializers of the answers that several views give."""

from typing import Any

from agentsite.api.schema import shown
from runs_app import shapes as work
from sessions_app import shapes as record
from sessions_app import state
from sessions_app.models import Snapshot


class SnapshotWithStateShape(record.SnapshotShape):
    state: dict[str, Any]


def _snapshot_with_state(row: Snapshot) -> SnapshotWithStateShape:
    return {**record.snapshot(row), "state": state.of(row)}


def _frame(frame: record.Frame) -> record.Frame:
    return frame


SessionOut = shown(work.session)
RunOut = shown(work.run)
ToolCallOut = shown(work.call)
MessageOut = shown(record.message)
TurnOut = shown(record.turn)
SnapshotOut = shown(record.snapshot)
SnapshotWithStateOut = shown(_snapshot_with_state)
FrameOut = shown(_frame)
