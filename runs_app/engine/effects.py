"""Storing what a call did besides its text: its changes to files and state, and its media."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from runs_app.loop.types import CommitRef, FileEdit, Media, Result, WorkspaceRef
from runs_app.models import Commit, Repository
from runs_app.tools import storage
from sessions_app import blobs, files, state
from sessions_app.changes import Change
from sessions_app.errors import TooLarge
from sessions_app.models import FileSet, Snapshot


def apply(change: Change, snapshot: Snapshot, result: Result) -> dict[str, Any] | None:
    """Lay the call's changes over those of the calls that ended while it ran. All or nothing.

    Returns what `repeat` needs to make them again, or None if nothing changed.
    """
    files_before = snapshot.files_id
    start = result.based_on or WorkspaceRef(snapshot.files_id, snapshot.state_id)
    document = state.merged(start.state_id, snapshot.state_id, list(result.patch)) if result.patch else None
    if result.files:
        if start.files_id != snapshot.files_id:
            _require_unchanged(result.files.keys(), start.files_id, snapshot.files_id)
        edits = {path: storage.as_content(edit) for path, edit in result.files.items()}
        files.edit(change, snapshot, edits, bulk=result.bulk, prepared=result.prepared)
    if result.commit:
        _add_commit(snapshot, result.commit)
    if document is not None:
        snapshot.state_id = state.store(document)
        snapshot.save_changes()
        change.emit("state.patched", {"patch": list(result.patch)}, snapshot.run_id)
    made = {"files": snapshot.files_id if snapshot.files_id != files_before else None, "patch": list(result.patch)}
    return {name: value for name, value in made.items() if value} or None


def repeat(change: Change, snapshot: Snapshot, changes: Mapping[str, Any]) -> dict[str, Any] | None:
    """Make a recorded call's changes again, and return them as `apply` does.

    None of them is made if a file that the call changed is not as the call found it, or if its patch does not apply.
    """
    edits, found = {}, snapshot.files_id
    if "files" in changes:
        if not (made := FileSet.objects.filter(id=changes["files"]).first()):
            return None
        found = made.parent_id
        for path, file in files.changes(made.id, made.depth).items():
            edits[path] = FileEdit(b"", file.executable, file.digest, file.size, file.link) if file else FileEdit(None)
    result = Result("", "succeeded", "", edits, changes.get("patch", ()), WorkspaceRef(found, snapshot.state_id))
    try:
        return apply(change, snapshot, result)
    except (ValueError, TooLarge):
        return None


def keep_media(snapshot: Snapshot, media: Sequence[Media]) -> list[dict[str, Any]]:
    """Store a result's media for as long as the snapshot lasts, and return the parts of its message."""
    if not media:
        return []
    digests = [each.digest or blobs.digest(each.data) for each in media]
    blobs.store(each.data for each in media if not each.digest)
    files.keep(snapshot, digests)
    return [
        {
            "type": "file",
            "path": each.name,
            "digest": digest,
            "size": each.size or len(each.data),
            "media_type": each.media_type,
        }
        for each, digest in zip(media, digests, strict=True)
    ]


def _add_commit(snapshot: Snapshot, commit: CommitRef) -> None:
    repository = Repository.objects.select_for_update(no_key=True).filter(pk=commit.repository_id).first()
    Commit.objects.create(snapshot=snapshot, repository=repository, kind=commit.kind, sha=commit.sha, ref=commit.ref)


def _require_unchanged(paths: Collection[str], start_id: str | None, now_id: str | None) -> None:
    """Raise ValueError if writing these paths would undo what another call has written between two file sets."""
    before, now = (
        {path: (file.digest, file.link) for path, file in files.entries(each, paths).items()}
        for each in (start_id, now_id)
    )
    for path in paths:
        if before.get(path) != now.get(path):
            raise ValueError(f"Another call changed {path} while this one ran.")
