"""Which paths of a workspace git would ignore.

Where a .gitignore is too large or too costly to apply, nothing that it governs is ignored: so nothing is lost.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import NamedTuple

from sessions_app import blobs
from sessions_app.ignoring.index import MAX_INDEX_BYTES, tracked
from sessions_app.ignoring.patterns import Budget, Patterns, TooCostly
from sessions_app.manifests import File

__all__ = ["MAX_INDEX_BYTES", "MAX_PATTERN_BYTES", "Ignored", "in_git", "of", "tracked"]

MAX_PATTERN_BYTES = 2**20

_INDEX = re.compile(r"(.*/|)\.git/(?:index|sharedindex\.\w+)")


class _Folder(NamedTuple):
    """`verdict` holds for all that is in the folder. Without one, its `rules` decide: the nearest come first."""

    verdict: bool | None
    rules: tuple[tuple[int, Patterns], ...] = ()


class Ignored:
    """Answers for one state of a workspace. It reads each folder's .gitignore once, and none in an ignored folder.

    `read(path)` gives the bytes of a .gitignore or of .git/info/exclude, or None if that is no regular file: git
    follows no link there. It need not give more than MAX_PATTERN_BYTES + 1. `tracked` is consumed when first needed.
    """

    def __init__(self, read: Callable[[str], bytes | None], tracked: Iterable[str] = ()) -> None:
        self._read = read
        self._tracked = cache(lambda: sorted(tracked))
        self._budget = Budget(10**9)
        self._folders: dict[str, _Folder] = {}

    def is_ignored(self, path: str) -> bool:
        """Whether git ignores a path. A folder's ends with a slash. What is tracked, or holds such a path, never is."""
        return self._is_excluded(path) and not self._is_tracked(path)

    def hides(self, path: str) -> bool:
        """Whether a path is ignored or part of a `.git`."""
        return in_git(path) or self.is_ignored(path)

    def _is_excluded(self, path: str) -> bool:
        self._budget.steps += 30_000
        if path.endswith("/"):
            return bool(self._folder(path).verdict)
        return bool(self._decide(self._folder(_parent(path)), path))

    def _is_tracked(self, path: str) -> bool:
        paths = self._tracked()
        if (at := bisect_left(paths, name := path.removesuffix("/"))) < len(paths) and paths[at] == name:
            return True
        return name != path and (at := bisect_left(paths, path)) < len(paths) and paths[at].startswith(path)

    def _folder(self, path: str) -> _Folder:
        if known := self._folders.get(path):
            return known
        missing = [path]
        while missing[-1] and (parent := _parent(missing[-1])) not in self._folders:
            missing.append(parent)
        for folder in reversed(missing):
            above = self._folders[_parent(folder)] if folder else self._reading(_Folder(None), "", ".git/info/exclude")
            verdict = self._decide(above, folder) if folder else above.verdict
            self._folders[folder] = self._reading(above, folder, ".gitignore") if verdict is None else _Folder(verdict)
        return self._folders[path]

    def _decide(self, parent: _Folder, path: str) -> bool | None:
        """Return True if the path is excluded, and False if nothing at or below it can be."""
        if parent.verdict is not None or not parent.rules:
            return False if parent.verdict is None and in_git(path) else parent.verdict
        name = _encode(path.removesuffix("/"))
        if name == b".git" or name.endswith(b"/.git"):
            return False
        try:
            for start, patterns in parent.rules:
                if (excluded := patterns.excludes(name[start:], folder=path.endswith("/"))) is not None:
                    return excluded or None
        except TooCostly:
            return False
        return None

    def _reading(self, above: _Folder, folder: str, name: str) -> _Folder:
        if not (data := self._read(folder + name)):
            return above
        if len(data) > MAX_PATTERN_BYTES:
            return _Folder(False)
        try:
            return _Folder(None, ((len(_encode(folder)), Patterns(data, self._budget)), *above.rules))
        except TooCostly:
            return _Folder(False)


def in_git(path: str) -> bool:
    """Whether a path is a `.git`, at any depth, or lies in one."""
    return "/.git/" in f"/{path}/"


def of(listing: Mapping[str, File], read: Callable[[str], bytes] = blobs.read) -> Ignored:
    """Return the rules of a stored workspace. `read` gives a content by its digest, when an answer first needs it."""
    left = 8 * MAX_PATTERN_BYTES

    def read_patterns(path: str) -> bytes | None:
        nonlocal left
        if (file := listing.get(path)) is None or file.link or not file.size:
            return None
        if file.size > min(left, MAX_PATTERN_BYTES):
            return too_large()
        left -= file.size + 1000
        return read(file.digest)

    def tracked_paths() -> Iterable[str]:
        room = MAX_INDEX_BYTES
        found = [match for path in listing if ".git/" in path and (match := _INDEX.fullmatch(path))]
        for match in sorted(found, key=lambda match: len(match[1]))[:200]:
            file, root = listing[match[0]], match[1]
            # A repository in an ignored folder, as pip makes them, is ignored with all that it tracks.
            if not file.link and file.size <= room and not (root and ignored._is_excluded(root)):
                paths = tracked(read(file.digest))
                room -= max(file.size, sum(len(root) + len(path) for path in paths))
                yield from (root + path for path in paths)

    too_large = cache(lambda: bytes(MAX_PATTERN_BYTES + 1))
    ignored = Ignored(read_patterns, tracked_paths())
    return ignored


def _parent(path: str) -> str:
    return path[: path.rfind("/", 0, -1) + 1]


def _encode(path: str) -> bytes:
    return path.encode(errors="surrogateescape")
