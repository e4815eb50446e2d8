"""Which paths of a checkout git tracks. No git runs, and no link is followed."""

import os
import posixpath
import re
from bisect import bisect_left
from pathlib import Path

from runs_app.sandbox import disk
from runs_app.sandbox.checkout import folders_of
from sessions_app import ignoring

_SHARED_INDEX = re.compile(rb"link.{4}(.{20})", re.DOTALL)  # The extension by which a split index names its base.


class Tracked:
    """The tracked paths and their folders, in repositories at any depth. An index is read when it is first needed."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._repositories: dict[str, list[str]] = {}
        self._room = 2 * ignoring.MAX_INDEX_BYTES

    def __contains__(self, path: str) -> bool:
        folders = ["", *(f"{folder}/" for folder in folders_of([path]))]
        for folder in folders:
            paths, start = self._paths(folder), f"{path.removeprefix(folder)}/"
            if (at := bisect_left(paths, start)) < len(paths) and paths[at].startswith(start):
                return True
        return False

    def _paths(self, folder: str) -> list[str]:
        """Sorted, and each with a slash at its end, so that one search finds a file or what is in a folder."""
        if folder not in self._repositories:
            paths: set[str] = set()
            if (git := self._git_folder(folder)) and (index := self._read(f"{git}/index")):
                paths = ignoring.tracked(index)
                for digest in _SHARED_INDEX.findall(index)[-1:]:
                    paths |= ignoring.tracked(self._read(f"{git}/sharedindex.{digest.hex()}"))
            self._repositories[folder] = sorted(f"{path}/" for path in paths)
        return self._repositories[folder]

    def _git_folder(self, folder: str) -> str | None:
        """In a submodule or a worktree, `.git` is a file that names the folder. It must lie within the workspace."""
        if not (pointer := disk.read(self._root, f"{folder}.git", disk.LONGEST_PATH)):
            return f"{folder}.git"
        target = os.fsdecode(pointer).removeprefix("gitdir:").strip()
        path = posixpath.normpath(posixpath.join("/workspace", folder, target))
        return path.removeprefix("/workspace/") if path.startswith("/workspace/") and "\0" not in path else None

    def _read(self, path: str) -> bytes:
        data = disk.read(self._root, path, min(self._room, ignoring.MAX_INDEX_BYTES)) or b""
        self._room -= len(data)
        return data
