"""Reading what a file set holds. A file set never changes, so each process keeps the latest ones in memory."""

import threading
from collections.abc import Iterable, Iterator, Mapping

from sessions_app import blobs, manifests, tree
from sessions_app.db import statements
from sessions_app.manifests import File
from sessions_app.models import FileChange, FileSet
from sessions_app.workspace import Workspace

KEPT = "/kept/"
FOLDER = File(blobs.EMPTY, 0, executable=False)
CACHED_ENTRIES = 250_000
CACHED_WORKSPACES = 200

FILE_SET = statements.Prepared(lambda pk: FileSet.objects.filter(id=pk), str)

_cache: dict[str, Workspace] = {}  # The least recently used comes first.
_cache_lock = threading.Lock()


def listing(file_set_id: str | None, paths: Iterable[str] | None = None) -> dict[str, File]:
    """A workspace's files and links by path, sorted; or just those among `paths`."""
    return {path: file for path, file in entries(file_set_id, paths).items() if path[-1] != "/"}


def entries(file_set_id: str | None, paths: Iterable[str] | None = None) -> dict[str, File]:
    """Like `listing`, with the empty folders."""
    found = workspace_of(file_set_id)
    if paths is None:
        return found.in_order()
    return {path: found.files[path] for path in sorted(set(paths)) if path in found.files}


def find(file_set_id: str | None, path: str) -> File | None:
    return listing(file_set_id, [path]).get(path)


def changes(file_set_id: str, from_depth: int) -> dict[str, File | None]:
    """What a file set and its ancestors from that depth on did: each path's last file, or None if it was removed."""
    rows = FileChange.objects.filter(file_set__in=tree.lineage(FileSet, file_set_id, from_depth))
    return {
        path: File(digest, size, executable, is_link) if digest else None
        for path, digest, size, executable, is_link in rows.order_by("file_set__depth").values_list(
            "path", "blob", "size", "executable", "link"
        )
        if not path.startswith(KEPT)
    }


def batches(files: Mapping[str, File]) -> Iterator[dict[str, File]]:
    """Split files into groups that are small enough to read at once. A large file is a group of its own."""
    return map(dict, blobs.batches(files.items(), lambda item: item[1].size))


def differences(before: Mapping[str, File], after: Mapping[str, File]) -> dict[str, File | None]:
    """What turns one listing into another: each path's new file, or None where it is gone."""
    changed = [path for path, file in after.items() if before.get(path) != file]
    return {path: after.get(path) for path in sorted([*changed, *(before.keys() - after.keys())])}


def workspace_of(file_set_id: str | None) -> Workspace:
    """Return a file set's workspace. Other threads share it, so copy it before changing it."""
    if file_set_id is None:
        return Workspace({})
    if found := _cached(file_set_id):
        return found
    if (file_set := FILE_SET.first(file_set_id)) is None:
        return Workspace({})
    if parent := _cached(file_set.parent_id):
        found = parent.copy()
        found.replay(changes(file_set.id, file_set.depth))
    else:
        found = Workspace(manifests.decode(blobs.read(file_set.manifest_id)) if file_set.manifest_id else {})
        if file_set.backlog:
            found.replay(changes(file_set.id, file_set.replay_from))
    remember(file_set_id, found)
    return found


def remember(file_set_id: str, workspace: Workspace) -> None:
    """Cache a workspace that nobody will change any more. If its transaction fails, nobody asks for that id."""
    with _cache_lock:
        _cache[file_set_id] = workspace
        count = sum(len(each.files) for each in _cache.values())
        while len(_cache) > CACHED_WORKSPACES or (count > CACHED_ENTRIES and len(_cache) > 1):
            count -= len(_cache.pop(next(iter(_cache))).files)


def _cached(file_set_id: str | None) -> Workspace | None:
    with _cache_lock:
        if file_set_id not in _cache:
            return None
        found = _cache[file_set_id] = _cache.pop(file_set_id)
        return found
