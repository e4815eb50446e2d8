"""The serializers of the answers that several views give."""

from typing import Any

from agentsite.api.schema import serializer_for
from runs_app import payloads as work
from sessions_app import payloads as record
from sessions_app import state
from sessions_app.models import Snapshot


class SnapshotWithStateShape(record.SnapshotShape):
    state: dict[str, Any]


def _snapshot_with_state(row: Snapshot) -> SnapshotWithStateShape:
    return {**record.snapshot(row), "state": state.of(row)}


def _frame(frame: record.Frame) -> record.Frame:
    return frame


SessionOut = serializer_for(work.session)
RunOut = serializer_for(work.run)
ToolCallOut = serializer_for(work.call)
MessageOut = serializer_for(record.message)
TurnOut = serializer_for(record.turn)
SnapshotOut = serializer_for(record.snapshot)
SnapshotWithStateOut = serializer_for(_snapshot_with_state)
FrameOut = serializer_for(_frame)
