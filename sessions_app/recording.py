"""Growing the snapshot tree, inside a Change."""

from typing import Any

from sessions_app import payloads, tree
from sessions_app.changes import Change
from sessions_app.db import statements
from sessions_app.models import Message, Snapshot, Summary, Turn
from sessions_app.search import index


def add_snapshot(change: Change, run_id: str = "", **fields: Any) -> Snapshot:
    """Put a closed snapshot on top of the head, and move the head to it."""
    change.session.head = _child_of_head(change, run_id, **fields)
    return change.session.head


def add_message(change: Change, snapshot: Snapshot, slot: int, **fields: Any) -> Message:
    message = Message(snapshot=snapshot, position=snapshot.position(slot), **fields)
    statements.insert([message])
    index.add_message(message)
    change.emit("message.created", payloads.message(message), snapshot.run_id, subject=str(message.pk))
    return message


def open_turn(change: Change, run_id: str, number: int, **fields: Any) -> Turn:
    """Start a turn. Its snapshot is the session's draft, and the head stays, until `close_turn`."""
    change.session.draft = draft = _child_of_head(change, run_id, status=Snapshot.Status.OPEN)
    turn = Turn(snapshot=draft, run_id=run_id, index=number, started_at=change.now, **fields).insert()
    change.emit("turn.started", _turn_data(turn), run_id)
    return turn


def close_turn(change: Change, turn: Turn, status: str, error: str = "") -> None:
    snapshot = turn.snapshot
    turn.status = snapshot.status = status
    turn.duration_ms = max(0, round((change.now - turn.started_at).total_seconds() * 1000))
    snapshot.error = error
    turn.save_changes()
    snapshot.save_changes()
    change.session.head, change.session.draft = snapshot, None
    change.emit("turn.ended", _turn_data(turn) | {"usage": turn.usage}, turn.run_id)


def add_summary(change: Change, snapshot: Snapshot, summary_id: str, text: str, through: int) -> None:
    snapshot.summary = Summary.objects.create(
        id=summary_id, made_in=snapshot, made_at=snapshot.position(0), through=through, text=text
    )
    snapshot.save_changes()
    change.emit("session.compacted", {"snapshot": snapshot.id, "summary": text}, snapshot.run_id)


def move_head(change: Change, snapshot: Snapshot, run_id: str = "") -> None:
    if change.session.head_id != snapshot.id:
        end = tree.branch_end(change.session)
        change.session.rewound_from = end if tree.lies_before(snapshot, end) else None
        change.session.head = snapshot
        change.emit("session.rewound", {"head": snapshot.id}, run_id)


def _child_of_head(change: Change, run_id: str, **fields: Any) -> Snapshot:
    head = statements.follow(change.session, "head")
    inherited = {"state_id": head.state_id, "files_id": head.files_id, "summary_id": head.summary_id}
    return Snapshot(
        session=change.session,
        parent=head,
        depth=head.depth + 1,
        run_id=run_id,
        created_at=change.now,
        **inherited | fields,
    ).insert()


def _turn_data(turn: Turn) -> dict[str, Any]:
    return {
        "id": turn.id,
        "index": turn.index,
        "model": turn.model,
        "status": str(turn.status),
        "snapshot": turn.snapshot_id,
        "parent": turn.snapshot.parent_id,
    }
