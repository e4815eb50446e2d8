"""Storing what a call did besides its text: its changes to files and state, and its media."""

from collections.abc import Sequence
from typing import Any

from runs_app.loop.types import Media, Result
from sessions_app import blobs, files, state
from sessions_app.changes import Change
from sessions_app.models import Snapshot


def apply(change: Change, snapshot: Snapshot, result: Result) -> None:
    """Lay the call's changes over those of the calls that ended while it ran. All or nothing."""
    document = state.merged(result.based_on, snapshot.state_id, list(result.patch)) if result.patch else None
    if result.files:
        read = {path: edit.based_on for path, edit in result.files.items() if edit.based_on is not None}
        now = files.listing(snapshot.files_id, read if len(read) < 500 else None) if read else {}
        for path, digest in read.items():
            if digest != (now[path].digest if path in now else ""):
                raise ValueError(f"Another call changed {path} while this one ran.")
        edits = {
            path: None if edit.data is None else files.Content(edit.data, edit.executable, edit.digest, edit.size)
            for path, edit in result.files.items()
        }
        files.edit(change, snapshot, edits)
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
