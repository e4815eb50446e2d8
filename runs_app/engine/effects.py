"""Storing what a call did besides its text: its changes to files and state, and its media."""

from collections.abc import Collection, Sequence
from typing import Any

from runs_app.loop.types import CommitRef, Media, Result, WorkspaceRef
from runs_app.models import Commit, Repository
from runs_app.tools import storage
from sessions_app import blobs, files, state
from sessions_app.changes import Change
from sessions_app.models import Snapshot


def apply(change: Change, snapshot: Snapshot, result: Result) -> None:
    """Lay the call's changes over those of the calls that ended while it ran. All or nothing."""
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
