"""Bringing the files of a branch or a fork into a session."""

from typing import NamedTuple

from django.core.exceptions import ValidationError

from runs_app.actions import workspaces
from runs_app.actions.sessions import require_idle, require_open
from sessions_app import files, merging, recording
from sessions_app.changes import changing
from sessions_app.errors import Conflict
from sessions_app.models import Session, Snapshot

ATTEMPTS = 3


class MergeConflict(Conflict):
    """Both sides changed `paths` in ways that cannot both be kept."""

    def __init__(self, paths: list[str]) -> None:
        said = f"Nothing was merged, because the two sides' changes conflict in {merging.named(paths)}."
        super().__init__("conflict", said)
        self.paths = paths


class Preview(NamedTuple):
    """What a merge into `head` would do. `hidden` counts its changes to `.git`, ignored paths and empty folders."""

    head: str
    base: str
    changes: dict[str, files.File | None]
    conflicts: dict[str, str]
    notes: list[str]
    hidden: int


def preview(session: Session, snapshot: Snapshot) -> Preview:
    """Work out a merge, and store nothing. So the content of a file that was merged by line cannot be read yet."""
    base, plan = _plan(session.head_id, snapshot.id)
    if plan is None:
        return Preview(session.head_id, base, {}, {}, [], 0)
    shown = {path: file for path, file in plan.changes.items() if not (path[-1] == "/" or plan.ignored.hides(path))}
    return Preview(session.head_id, base, shown, plan.conflicts, plan.notes, len(plan.changes) - len(shown))


def merge(session_id: str, snapshot: Snapshot, head: str | None = None) -> Session:
    """Add a snapshot with both sides' changes to files since they parted, unless the head has this one's already.

    With `head`, refuse if the session is no longer there. The caller has checked who may read the snapshot.
    """
    for _ in range(ATTEMPTS):
        session = Session.objects.select_related("head").defer("metadata").get(id=session_id)
        _require_mergeable(session)
        _, plan = _plan(session.head_id, snapshot.id)
        if plan is None:
            return session
        if head not in (None, session.head_id):
            break
        if plan.conflicts:
            raise MergeConflict(list(plan.conflicts))
        try:
            return _store(session, snapshot, plan.edits())
        except _HeadMoved:
            continue
    raise Conflict("head_moved", "The session has changed meanwhile, so nothing was merged. Look again.")


class _HeadMoved(Exception):
    """The merge was worked out for another head."""


def _plan(head_id: str, snapshot_id: str) -> tuple[str, merging.Merge | None]:
    """Return where the two parted, and their merge; or None for that if the head descends from the snapshot."""
    history, contents = merging.History(head_id, snapshot_id), merging.Contents()
    if not (bases := history.bases([head_id], snapshot_id)):
        raise ValidationError({"snapshot": "That snapshot shares no history with this session: it is of no fork."})
    if bases == [snapshot_id]:
        return snapshot_id, None
    base = history.base_entries(bases, contents)
    return bases[0], merging.combine(base, history.entries(head_id), history.entries(snapshot_id), contents)


def _store(seen: Session, snapshot: Snapshot, edits: files.Edits) -> Session:
    with (
        files.staged(seen.id, edits) as staged,
        workspaces.preparing(seen.id, seen.head.files_id, staged) as prepared,
        changing(seen.id) as change,
    ):
        _require_mergeable(change.session)
        if change.session.head_id != seen.head_id:
            raise _HeadMoved
        made = recording.add_snapshot(change, merged_id=snapshot.id)
        files.edit(change, made, staged, bulk=len(staged) > files.INLINE_CHANGES, prepared=prepared)
        change.emit("session.updated", {"head": made.id})
        return change.session


def _require_mergeable(session: Session) -> None:
    require_open(session)
    require_idle(session)
