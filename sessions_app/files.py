"""The files of a snapshot. A change stores the changed files and nothing about the others."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from django.conf import settings

from sessions_app import blobs, tree
from sessions_app.changes import Change
from sessions_app.errors import TooLarge
from sessions_app.models import Blob, FileChange, FileSet, Snapshot

KEPT = "/kept/"

_EMPTY = {"depth": 0, "count": 0, "size": 0}
_UNFIT = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]")


class File(NamedTuple):
    digest: str
    size: int
    executable: bool


class Content(NamedTuple):
    """What to write. Without a word on `executable`, a file stays as it was."""

    data: bytes
    executable: bool | None = None


Edits = Mapping[str, Content | None]


def normalize(path: str) -> str:
    """The one spelling of a workspace path. Raises ValueError for a path that leaves it or fits no file system."""
    if _UNFIT.search(path):
        raise ValueError(f"The path {path!a} holds a control character or a backslash.")
    if path.startswith("/") or ".." in path.split("/"):
        raise ValueError(f"The path {path!r} leaves the workspace: give a relative one without '..'.")
    normal = posixpath.normpath(path)
    if normal == "." or path.endswith("/"):
        raise ValueError(f"The path {path!r} names no file.")
    if len(normal.encode()) > 1024 or any(len(name.encode()) > 255 for name in normal.split("/")):
        raise ValueError("A path may be 1,024 bytes long, and each name in it 255.")
    return normal


def listing(file_set_id: str | None, paths: Iterable[str] | None = None) -> dict[str, File]:
    """A workspace's files by path, sorted; or just those among `paths`."""
    if file_set_id is None:
        return {}
    changes = FileChange.objects.filter(file_set__in=tree.lineage(FileSet, file_set_id))
    if paths is not None:
        changes = changes.filter(path__in=paths)
    rows = changes.order_by("file_set__depth").values_list("path", "blob", "size", "executable")
    latest = {path: File(digest, size, executable) if digest else None for path, digest, size, executable in rows}
    return {path: file for path, file in sorted(latest.items()) if file}


def find(file_set_id: str | None, path: str) -> File | None:
    return listing(file_set_id, [path]).get(path)


def batches(files: Mapping[str, File]) -> Iterator[dict[str, File]]:
    """Split files into groups that are small enough to read at once."""
    batch: dict[str, File] = {}
    size = 0
    for path, file in files.items():
        if batch and (len(batch) == 500 or size + file.size > 8 * 2**20):
            yield batch
            batch, size = {}, 0
        batch[path] = file
        size += file.size
    if batch:
        yield batch


def differences(before: Mapping[str, File], after: Mapping[str, File]) -> dict[str, File | None]:
    """What turns one listing into another: each path's new file, or None where it is gone."""
    return {
        path: after.get(path) for path in sorted(before.keys() | after.keys()) if before.get(path) != after.get(path)
    }


def edit(change: Change, snapshot: Snapshot, edits: Edits) -> None:
    """Write and remove files in a snapshot that this transaction made or that is still open.

    Paths must be normalized. Raises ValueError or TooLarge before it stores anything.
    """
    before = listing(snapshot.files_id)
    wanted = {path: content and _describe(content, before.get(path)) for path, content in edits.items()}
    changed = link(change, snapshot, wanted, before)
    blobs.store(content.data for path in changed if (content := edits[path]))


def link(
    change: Change, snapshot: Snapshot, wanted: Mapping[str, File | None], before: dict[str, File] | None = None
) -> list[str]:
    """Like `edit`, for contents that this transaction stores by itself. Returns the paths that changed."""
    before = listing(snapshot.files_id) if before is None else before
    changed = {path: file for path, file in wanted.items() if file != before.get(path)}
    if not changed:
        return []
    after = {path: file for path, file in (before | changed).items() if file}
    size = _check(after, [path for path, file in changed.items() if file])
    depth = snapshot.files.depth + 1 if snapshot.files else 0
    snapshot.files = FileSet.objects.create(parent_id=snapshot.files_id, depth=depth, count=len(after), size=size)
    rows = []
    for path, file in changed.items():
        fields = {"blob_id": file.digest, "size": file.size, "executable": file.executable} if file else {}
        rows.append(FileChange(file_set=snapshot.files, path=path, **fields))
        change.emit("file.changed", {"path": path, "size": file.size if file else None}, snapshot.run_id)
    FileChange.objects.bulk_create(rows)
    snapshot.save_changes()
    return list(changed)


def keep(snapshot: Snapshot, digests: Iterable[str]) -> None:
    """Make contents that a message names last as long as its snapshot, though no file on its branch ever held them.

    They are written and removed again under a path that no file can have, so they are shared and freed as files are.
    """
    loose = set(digests)
    if loose and snapshot.files_id:
        held = FileChange.objects.filter(file_set__in=tree.lineage(FileSet, snapshot.files_id), blob__in=loose)
        loose -= set(held.values_list("blob", flat=True))
    if not (loose := set(Blob.objects.filter(digest__in=loose).values_list("digest", flat=True))):
        return
    for removed in (False, True):
        below = snapshot.files
        figures = {"depth": below.depth + 1, "count": below.count, "size": below.size} if below else _EMPTY
        snapshot.files = FileSet.objects.create(parent=below, **figures)
        FileChange.objects.bulk_create(
            FileChange(file_set=snapshot.files, path=KEPT + key, blob_id=None if removed else key) for key in loose
        )
    snapshot.save_changes()


def _describe(content: Content, old: File | None) -> File:
    executable = bool(old and old.executable) if content.executable is None else content.executable
    return File(blobs.digest(content.data), len(content.data), executable)


def _check(files: dict[str, File], written: list[str]) -> int:
    """Return the workspace's size, if it is within the limits and could lie on a disk."""
    for path in written:
        if files[path].size > (limit := settings.AGENTSITE_MAX_FILE_BYTES):
            raise TooLarge("file_too_large", f"{path} has {files[path].size:,} bytes; a file may have {limit:,}.")
    if len(files) > (limit := settings.AGENTSITE_MAX_FILES):
        raise TooLarge("too_many_files", f"The workspace would hold {len(files):,} files; it may hold {limit:,}.")
    size = sum(file.size for file in files.values())
    if size > (limit := settings.AGENTSITE_MAX_WORKSPACE_BYTES):
        raise TooLarge("workspace_too_large", f"The workspace would hold {size:,} bytes; it may hold {limit:,}.")
    folders = {str(up) for folder in {posixpath.dirname(path) for path in files} for up in _and_parents(folder)}
    if clash := folders & files.keys():
        raise ValueError(f"{min(clash)!r} cannot be both a file and a folder.")
    return size


def _and_parents(folder: str) -> list[PurePosixPath]:
    return [PurePosixPath(folder), *PurePosixPath(folder).parents]
