"""Changing a snapshot's files."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from sessions_app import blobs, manifests
from sessions_app.changes import Change, writing, yielding_to_writers
from sessions_app.db import statements
from sessions_app.files import listings
from sessions_app.manifests import File
from sessions_app.models import Blob, FileChange, FileSet, Snapshot
from sessions_app.workspace import Workspace

MOST_EVENTS = 10_000  # A change to more files gets one `files.changed` in the place of a `file.changed` for each.
INLINE_BYTES = 2**20
INLINE_CONTENTS = 100
INLINE_CHANGES = 500  # A change to more files is worth preparing.


class Content(NamedTuple):
    """What to write. Without a word on `executable`, a file stays as it was.

    With `digest` and `size`, `blobs.hold` has stored the content, and `data` is empty.
    """

    data: bytes
    executable: bool | None = None
    digest: str = ""
    size: int = 0
    link: bool = False


Edits = Mapping[str, Content | None]


@contextmanager
def staged(session_id: str, edits: Edits) -> Iterator[Edits]:
    """Store large contents before the transaction that `edit`s them in. If the block raises, they are freed."""
    carrying = {path: content for path, content in edits.items() if content and not content.digest}
    if len(carrying) <= INLINE_CONTENTS and sum(len(content.data) for content in carrying.values()) <= INLINE_BYTES:
        yield edits
        return
    holds = blobs.add_holds(session_id, (content.data for content in carrying.values()))
    try:
        yield dict(edits) | {
            path: content._replace(data=b"", digest=hold.blob_id, size=len(content.data))
            for (path, content), hold in zip(carrying.items(), holds, strict=True)
        }
    except Exception:
        blobs.drop_holds(holds)
        raise


def prepare(session_id: str, base_id: str | None, edits: Edits) -> str:
    """Store the file set that many edits make of another, in short transactions, and return its id for `edit`.

    Returns "" if the edits are few. Raises as `edit` does. The contents' holds stay. A file set that is never
    used goes with the session, or is pruned after a day.
    """
    if len(edits) <= INLINE_CHANGES:
        return ""
    workspace = listings.workspace_of(base_id).copy()
    if not (changed := workspace.apply(_describe(edits, workspace))):
        return ""
    new, manifest = _new_file_set(listings.FILE_SET.first(base_id) if base_id else None, len(changed), workspace)

    new.prepared_for = session_id
    with yielding_to_writers(), writing():
        blobs.store(manifest)
        new.insert()
    for some in map(dict, blobs.batches(changed.items(), lambda item: 0)):
        with yielding_to_writers(), writing():
            _store_contents(some, edits)
            _insert_changes(new, some)
    listings.remember(new.id, workspace)
    return new.id


def edit(change: Change, snapshot: Snapshot, edits: Edits, *, bulk: bool = False, prepared: str = "") -> None:
    """Write and remove files in a snapshot that this transaction made or that is still open.

    Paths must be normalized. Raises ValueError or TooLarge before it stores anything. A `bulk` change gets one event
    for all its files. What `prepare` made of these edits is used if the snapshot's files are still its base.
    """
    if prepared and (ready := listings.FILE_SET.first(prepared)) and ready.parent_id == snapshot.files_id:
        snapshot.files = ready
        snapshot.save_changes()
        if bulk or len(edits) > MOST_EVENTS:
            _emit_summary(change, snapshot, FileChange.objects.filter(file_set=ready).count())
        else:
            _emit(change, snapshot, listings.changes(ready.id, ready.depth), bulk)
        return
    workspace = listings.workspace_of(snapshot.files_id).copy()
    if changed := workspace.apply(_describe(edits, workspace)):
        _store_contents(changed, edits)
        listings.remember(_add_file_set(snapshot, changed, workspace), workspace)
        _emit(change, snapshot, changed, bulk)
    if held := [content.digest for content in edits.values() if content and content.digest]:
        blobs.release(snapshot.session_id, held)


def link(change: Change, snapshot: Snapshot, wanted: Mapping[str, File | None], *, bulk: bool = False) -> None:
    """Like `edit`, for contents that are stored already."""
    edit(change, snapshot, as_edits(wanted), bulk=bulk)


def as_edits(wanted: Mapping[str, File | None]) -> Edits:
    """Return the edits that write these files, whose contents are stored already."""
    return {
        path: file and Content(b"", file.executable, file.digest, file.size, file.link) for path, file in wanted.items()
    }


def as_file(content: Content, old: File | None) -> File:
    """Return the file that a content makes when it is written over `old`."""
    executable = bool(old and old.executable) if content.executable is None else content.executable
    digest, size = (content.digest, content.size) if content.digest else (blobs.digest(content.data), len(content.data))
    return File(digest, size, executable and not content.link, content.link)


def keep(snapshot: Snapshot, digests: Iterable[str]) -> None:
    """Make contents that a message names last as long as its snapshot, though no file holds them.

    They are written under a path that no file can have and no listing shows, so they are shared and freed as files are.
    """
    if not (wanted := set(digests)):
        return
    workspace = listings.workspace_of(snapshot.files_id)
    loose = wanted - {file.digest for file in workspace.files.values()}
    if stored := list(Blob.objects.filter(digest__in=loose).values_list("digest", flat=True)):
        kept = {listings.KEPT + key: File(key, 0, executable=False) for key in stored}
        listings.remember(_add_file_set(snapshot, kept, workspace), workspace)
    blobs.release(snapshot.session_id, wanted)


def _emit(change: Change, snapshot: Snapshot, changed: Mapping[str, File | None], bulk: bool) -> None:
    named = {path: file for path, file in changed.items() if not path.endswith("/")}
    if bulk or not 0 < len(named) <= MOST_EVENTS:
        _emit_summary(change, snapshot, len(changed))
        return
    for path, file in named.items():
        change.emit("file.changed", {"path": path, "size": file.size if file else None}, snapshot.run_id)


def _emit_summary(change: Change, snapshot: Snapshot, count: int) -> None:
    change.emit("files.changed", {"count": count}, snapshot.run_id)


def _store_contents(changed: Mapping[str, File | None], edits: Edits) -> None:
    # Nobody holds the empty content of a folder.
    written = (content for path in changed if (content := edits.get(path)))
    blobs.store({content.data for content in written if content.digest in ("", blobs.EMPTY)})


def _add_file_set(snapshot: Snapshot, changed: Mapping[str, File | None], after: Workspace) -> str:
    new, manifest = _new_file_set(statements.follow(snapshot, "files"), len(changed), after)
    blobs.store(manifest)
    snapshot.files = new.insert()
    _insert_changes(new, changed)
    snapshot.save_changes()
    return new.id


def _new_file_set(parent: FileSet | None, changes: int, after: Workspace) -> tuple[FileSet, list[bytes]]:
    """Return an unsaved file set, with the manifest to store for it if one is due."""
    new = FileSet(depth=0, count=len(after.files), size=after.size, backlog=changes)
    if parent:
        new.parent_id, new.depth, new.backlog = parent.id, parent.depth + 1, parent.backlog + changes
        new.manifest_id, new.replay_from = parent.manifest_id, parent.replay_from
    if not manifests.is_due(new.backlog, new.count):
        return new, []
    manifest = manifests.encode(after.files)
    new.manifest_id, new.replay_from, new.backlog = blobs.digest(manifest), new.depth + 1, 0
    return new, [manifest]


def _insert_changes(file_set: FileSet, changed: Mapping[str, File | None]) -> None:
    rows = []
    for path, file in changed.items():
        digest, size, executable, is_link = file or (None, 0, False, False)
        fields = {"blob_id": digest, "size": size, "executable": executable, "link": is_link}
        rows.append(FileChange(file_set_id=file_set.id, path=path, **fields))
    statements.insert(rows)


def _describe(edits: Edits, before: Workspace) -> dict[str, File | None]:
    return {path: content and as_file(content, before.files.get(path)) for path, content in edits.items()}
