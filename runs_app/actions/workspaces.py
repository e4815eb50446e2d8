"""Actions on a session's files and state."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError

from runs_app.actions.field_errors import blaming
from runs_app.actions.sessions import require_idle, require_open
from runs_app.engine import queue, seeding
from runs_app.models import Run
from sessions_app import archives, blobs, files, lifecycle, recording
from sessions_app.changes import Change, changing, in_slices
from sessions_app.models import Session, Snapshot


class NoSuchFile(ValidationError):
    """The workspace has nothing at a path."""


@dataclass(frozen=True)
class Unpacked:
    """`count` files and links were written, and `skipped` ones left out."""

    snapshot: Snapshot
    count: int
    skipped: int


def put_files(session_id: str, contents: Mapping[str, files.Content]) -> Snapshot:
    """Write files in a new snapshot; or, while a run waits, in its open turn. Returns that snapshot.

    An empty content under a path that ends with a slash makes an empty folder.
    """
    with blaming("path"):
        edits = {
            files.normalize(path) if content.data or content.size else files.normalize_entry(path): content
            for path, content in contents.items()
        }
        return _write(session_id, _writable_files(session_id), files.staged(session_id, edits))


def put_stream(session_id: str, path: str, stream: blobs.Readable, size: int, executable: bool | None) -> Snapshot:
    """Like `put_streams`, for one file and no folder."""
    with blaming("path"):
        return put_streams(session_id, [(files.normalize(path), stream, size)], executable)


def put_streams(
    session_id: str, streams: Iterable[tuple[str, blobs.Readable, int]], executable: bool | None = None
) -> Snapshot:
    """Like `put_files`, for paths with a buffered stream and how many bytes to take from it, in turn."""
    sources = {}
    with blaming("path"):
        for given, stream, size in streams:
            if (path := files.normalize(given) if size else files.normalize_entry(given)) in sources:
                raise ValueError(f"The upload has two files at {path!r}.")
            sources[path] = files.Source(partial(_same, stream), size, None if path.endswith("/") else executable)
        base_id = _writable_files(session_id)
        return _write(session_id, base_id, files.staged_from(session_id, base_id, sources))


def unpack(
    session_id: str, file: IO[bytes], *, strip: int = 0, unwrap: bool = False, skip_ignored: bool = False
) -> Unpacked:
    """Lay a zip or a tar, perhaps gzipped, over the workspace, as `put_files` writes files. The file must be seekable.

    `strip` drops so many leading folders, and `unwrap` a single top folder.
    """
    with blaming("archive"), archives.opened(file) as reader:
        base_id = _writable_files(session_id)
        plan = archives.plan(reader, strip, unwrap, files.listing(base_id) if skip_ignored else None)
        snapshot = _write(session_id, base_id, files.staged_from(session_id, base_id, plan.sources), bulk=True)
        return Unpacked(snapshot, sum(not path.endswith("/") for path in plan.sources), plan.skipped)


def delete_files(session_id: str, paths: Sequence[str]) -> Snapshot:
    """Remove files, and folders with all that they hold, as `put_files` writes them. Earlier snapshots keep them."""
    with blaming("path"):
        base_id = _writable_files(session_id)
        edits = _removals(base_id, paths)
        with preparing(session_id, base_id, edits) as prepared, editing(session_id) as (change, snapshot):
            if snapshot.files_id != base_id:
                edits = _removals(snapshot.files_id, paths)
            files.edit(change, snapshot, edits, prepared=prepared)
            return snapshot


def put_state(session_id: str, document: dict[str, Any]) -> Snapshot:
    """Replace the state, as `put_files` writes files. Returns the snapshot that has it."""
    with editing(session_id) as (change, snapshot):
        seeding.replace_state(change, snapshot, document)
        return snapshot


@contextmanager
def editing(session_id: str) -> Iterator[tuple[Change, Snapshot]]:
    """Lock the session, and give the snapshot in which a person's changes to its files belong."""
    with changing(session_id) as change:
        _require_writable(change.session)
        snapshot = change.session.draft or recording.add_snapshot(change)
        yield change, snapshot
        if not change.session.draft:
            queue.unended(session_id).filter(status=Run.Status.WAITING).update(snapshot=snapshot)
            change.emit("session.updated", {"head": snapshot.id})


@contextmanager
def preparing(session_id: str, base_id: str | None, edits: files.Edits) -> Iterator[str]:
    """Give what `files.prepare` makes of the edits, for the block to commit. It is freed unless a snapshot takes it."""
    prepared = files.prepare(session_id, base_id, edits)
    try:
        yield prepared
        if prepared:
            in_slices(blobs.releasing(session_id, (content.digest for content in edits.values() if content)))
    finally:
        if prepared:
            lifecycle.free_file_sets([prepared])


def _write(
    session_id: str, base_id: str | None, staging: AbstractContextManager[files.Edits], *, bulk: bool = False
) -> Snapshot:
    try:
        with (
            staging as edits,
            preparing(session_id, base_id, edits) as prepared,
            editing(session_id) as (change, snapshot),
        ):
            files.edit(change, snapshot, edits, bulk=bulk, prepared=prepared)
            return snapshot
    except IntegrityError:
        Session.objects.only("id").get(id=session_id)  # If it was deleted meanwhile, what it held went with it.
        raise


def _same(stream: blobs.Readable) -> blobs.Readable:
    return stream


def _writable_files(session_id: str) -> str | None:
    """Return the file set that an edit would change, or refuse the edit before any work is spent on it."""
    session = Session.objects.select_related("head", "draft").defer("metadata").get(id=session_id)
    _require_writable(session)
    file_set_id = (session.draft or session.head).files_id
    files.entries(file_set_id, ())  # Now it is cached, and is not read under the lock.
    return file_set_id


def _require_writable(session: Session) -> None:
    require_open(session)
    if session.status != Session.Status.WAITING:
        require_idle(session)


def _removals(file_set_id: str | None, paths: Sequence[str]) -> files.Edits:
    present, removed = files.entries(file_set_id), []
    for path in (files.normalize(each.removesuffix("/")) for each in paths):
        if not (found := [path] if path in present else [each for each in present if each.startswith(f"{path}/")]):
            raise NoSuchFile({"path": f"The workspace has no file or folder {path!r}."})
        removed += found
    return dict.fromkeys(removed)
