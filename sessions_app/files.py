"""The files of a snapshot. A change stores the changed files and nothing about the others.

An empty folder is an entry whose path ends with a slash, and whose file is FOLDER. Only `entries` gives those.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from sessions_app import blobs, manifests, tree
from sessions_app.changes import Change
from sessions_app.db import statements
from sessions_app.manifests import File as File
from sessions_app.models import Blob, FileChange, FileSet, Snapshot
from sessions_app.workspace import Workspace

KEPT = "/kept/"
FOLDER = File(blobs.EMPTY, 0, executable=False)

_FILE_SET = statements.Prepared(lambda pk: FileSet.objects.filter(id=pk), str)
_UNFIT = re.compile(r"[\x00-\x1f\x7f\\\ud800-\udfff]")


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
    """A workspace's files and links by path, sorted; or just those among `paths`."""
    return {path: file for path, file in entries(file_set_id, paths).items() if not path.endswith("/")}


def entries(file_set_id: str | None, paths: Iterable[str] | None = None) -> dict[str, File]:
    """Like `listing`, with the empty folders."""
    if file_set_id is None or (file_set := _FILE_SET.first(file_set_id)) is None:
        return {}
    found = manifests.decode(blobs.read(file_set.manifest_id)) if file_set.manifest_id else {}
    wanted = None if paths is None else set(paths)
    if file_set.backlog:
        for path, file in changes(file_set.id, file_set.replay_from, wanted).items():
            if file:
                found[path] = file
            else:
                found.pop(path, None)
    return {path: found[path] for path in sorted(found if wanted is None else wanted & found.keys())}


def changes(file_set_id: str, from_depth: int, paths: Iterable[str] | None = None) -> dict[str, File | None]:
    """What a file set and its ancestors from that depth on did: each path's last file, or None if it was removed."""
    rows = FileChange.objects.filter(file_set__in=tree.lineage(FileSet, file_set_id, from_depth))
    if paths is not None:
        rows = rows.filter(path__in=paths)
    return {
        path: File(digest, size, executable, is_link) if digest else None
        for path, digest, size, executable, is_link in rows.order_by("file_set__depth").values_list(
            "path", "blob", "size", "executable", "link"
        )
        if not path.startswith(KEPT)
    }


def find(file_set_id: str | None, path: str) -> File | None:
    return listing(file_set_id, [path]).get(path)


def batches(files: Mapping[str, File]) -> Iterator[dict[str, File]]:
    """Split files into groups that are small enough to read at once."""
    return map(dict, blobs.batches(files.items(), lambda item: item[1].size))


def differences(before: Mapping[str, File], after: Mapping[str, File]) -> dict[str, File | None]:
    """What turns one listing into another: each path's new file, or None where it is gone."""
    return {
        path: after.get(path) for path in sorted(before.keys() | after.keys()) if before.get(path) != after.get(path)
    }


@contextmanager
def staged(session_id: str, contents: Mapping[str, Content]) -> Iterator[Edits]:
    """Store large contents before the transaction that `edit`s them in. If the block raises, they are freed."""
    if len(contents) <= 100 and sum(len(content.data) for content in contents.values()) <= 2**20:
        yield contents
        return
    holds = blobs.add_holds(session_id, (content.data for content in contents.values()))
    try:
        yield {
            path: Content(b"", content.executable, hold.blob_id, len(content.data), content.link)
            for (path, content), hold in zip(contents.items(), holds, strict=True)
        }
    except Exception:
        blobs.drop_holds(holds)
        raise


def edit(change: Change, snapshot: Snapshot, edits: Edits) -> None:
    """Write and remove files in a snapshot that this transaction made or that is still open.

    Paths must be normalized. Raises ValueError or TooLarge before it stores anything.
    """
    before = entries(snapshot.files_id)
    wanted = {path: content and _describe(content, before.get(path)) for path, content in edits.items()}
    changed = _write(change, snapshot, wanted, Workspace(before))
    blobs.store(content.data for path in changed if (content := edits.get(path)) and not content.digest)
    if held := [content.digest for content in edits.values() if content and content.digest]:
        blobs.release(snapshot.session_id, held)


def link(
    change: Change, snapshot: Snapshot, wanted: Mapping[str, File | None], workspace: Workspace | None = None
) -> list[str]:
    """Like `edit`, for contents that are stored already. Returns the paths that changed.

    A caller that has the snapshot's `workspace` saves reading it, and finds it changed likewise.
    """
    changed = _write(change, snapshot, wanted, workspace or Workspace(entries(snapshot.files_id)))
    blobs.release(snapshot.session_id, (file.digest for file in wanted.values() if file))
    return changed


def keep(snapshot: Snapshot, digests: Iterable[str], workspace: Workspace | None = None) -> None:
    """Make contents that a message names last as long as its snapshot, though no file holds them.

    They are written under a path that no file can have and no listing shows, so they are shared and freed as files are.
    """
    if not (wanted := set(digests)):
        return
    workspace = workspace or Workspace(entries(snapshot.files_id))
    loose = wanted - {file.digest for file in workspace.files.values()}
    if stored := list(Blob.objects.filter(digest__in=loose).values_list("digest", flat=True)):
        _add_file_set(snapshot, {KEPT + key: File(key, 0, executable=False) for key in stored}, workspace)
    blobs.release(snapshot.session_id, wanted)


def _write(change: Change, snapshot: Snapshot, wanted: Mapping[str, File | None], workspace: Workspace) -> list[str]:
    if changed := workspace.apply(wanted):
        if any(file and path.endswith("/") for path, file in changed.items()):
            blobs.store([b""])
        _add_file_set(snapshot, changed, workspace)
    for path, file in changed.items():
        if not path.endswith("/"):
            change.emit("file.changed", {"path": path, "size": file.size if file else None}, snapshot.run_id)
    return list(changed)


def _add_file_set(snapshot: Snapshot, changed: Mapping[str, File | None], after: Workspace) -> None:
    new = FileSet(depth=0, count=len(after.files), size=after.size, backlog=len(changed))
    if parent := statements.follow(snapshot, "files"):
        new.parent_id, new.depth, new.backlog = parent.id, parent.depth + 1, parent.backlog + len(changed)
        new.manifest_id, new.replay_from = parent.manifest_id, parent.replay_from
    if manifests.is_due(new.backlog, new.count):
        [new.manifest_id] = blobs.store([manifests.encode(after.files)])
        new.replay_from, new.backlog = new.depth + 1, 0
    snapshot.files = new.insert()
    rows = []
    for path, file in changed.items():
        digest, size, executable, is_link = file or (None, 0, False, False)
        fields = {"blob_id": digest, "size": size, "executable": executable, "link": is_link}
        rows.append(FileChange(file_set_id=new.id, path=path, **fields))
    statements.insert(rows)
    snapshot.save_changes()


def _describe(content: Content, old: File | None) -> File:
    executable = bool(old and old.executable) if content.executable is None else content.executable
    digest, size = (content.digest, content.size) if content.digest else (blobs.digest(content.data), len(content.data))
    return File(digest, size, executable and not content.link, content.link)
