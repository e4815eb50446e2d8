"""A workspace on disk. The database is the truth, and the folder is brought to it before each command."""

import marshal
import os
import stat
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from runs_app.conf import app_settings
from runs_app.sandbox import disk
from runs_app.sandbox.running import Cancelled
from runs_app.tools.context import Files
from sessions_app import blobs
from sessions_app.errors import TooLarge
from sessions_app.files import File

FORMAT = 1
TRUSTED_SECONDS = 300  # For how long a folder is taken to be as the last call left it.


class Checkout:
    """Its index knows each file by a stamp, and so need not read it again. No command can reach the index.

    `entries` and `folders` are what the workspace holds, as of the last `sync` or capture. `cached` are the ignored
    paths that are left alone, and `rules` the stamps of the files that said so. `setup` is the record of `setups`.
    """

    def __init__(self, place: Path) -> None:
        self.folder = place / "files"
        self.entries: dict[str, File] = {}
        self.folders: set[str] = set()
        self._unstored: set[str] = set()  # What the last sync found of the cache.
        self._index = place / "index"
        self.stamps: dict[str, disk.Stamp] = {}
        self._files: dict[str, tuple[Any, ...]] = {}
        self._listings: disk.Listings = {}
        self.cached: set[str] = set()
        self.rules: dict[str, disk.Stamp] = {}
        self.setup: dict[str, Any] = {}
        self._learnt: list[str] = []
        self._walked = disk.Tree({}, set(), set())
        self._as_left: disk.Tree | None = None
        self._left = place / "left"
        with suppress(OSError, ValueError, EOFError, TypeError):
            version, booted, *known = marshal.loads(self._index.read_bytes())
            # A power cut can lose a file's content and keep its status.
            if (version, booted) == (FORMAT, psutil.boot_time()):
                self.stamps, self._files, self._listings, self.cached, self.rules, self.setup = known
                top, at, others, folders, closed = marshal.loads(self._left.read_bytes())
                if top == disk.stamp(self.folder.lstat()) and 0 <= time.time() - at < TRUSTED_SECONDS:
                    self._as_left = disk.Tree(self.stamps | others, folders, closed)
        self._left.unlink(missing_ok=True)

    def sync(self, files: Files, cancel: threading.Event) -> set[str]:
        """Make the folder hold these files, the cache and nothing else. Returns the paths of files that differed."""
        removed, present = self._prune(files.entries)
        for folder in sorted(self.folders - present):
            (self.folder / folder).mkdir(mode=disk.FOLDER_MODE)
        missing = {path: self.entries[path] for path in self.entries.keys() - self._files.keys() if path[-1] != "/"}
        large = {path for path, file in missing.items() if file.size > blobs.PIECE_BYTES}
        for path, data in files.read_many(missing.keys() - large):
            self._write(path, [data], cancel)
        for path in large:
            self._write(path, files.stream(path), cancel)
        if removed or missing:
            self.save()
        return removed | missing.keys()

    def discard(self, entries: Mapping[str, File]) -> None:
        """Free the disk of what a command left that is not to be kept."""
        try:
            self._prune(entries)
        except OSError:
            disk.remove(self.folder)

    def walk(self, enter: Callable[[str], bool]) -> disk.Tree:
        self._walked = disk.walk(self.folder, self._listings, self._clock(), enter)
        return self._walked

    def leave(self) -> None:
        """Save it with what the last capture saw, which spares the next call a walk. A crash leaves no such note."""
        self.save()
        if not app_settings.AGENTSITE_UNSANDBOXED_SHELL:  # There a process can outlive its call.
            files, folders, closed = self._walked
            others = {path: files[path] for path in files.keys() - self.stamps.keys()}
            self._left.write_bytes(
                marshal.dumps((disk.stamp(self.folder.lstat()), time.time(), others, folders, closed))
            )

    def is_cached(self, path: str) -> bool:
        while path and path not in self.cached:
            path = path.rpartition("/")[0]
        return bool(path)

    def has(self, path: str) -> bool:
        """Whether the last sync found or made anything at a path that was cached."""
        return path in self._unstored or path in self.entries or path in self.folders

    def learn(self, path: str, file: File) -> None:
        """Note that the path holds this file. Hard links are left to be rewritten, as a new checkout has none."""
        self.forget(path)
        place, mode = self.folder / path, 0o755 if file.executable else 0o644
        if stat.S_ISREG((status := place.lstat()).st_mode) and stat.S_IMODE(status.st_mode) != mode:
            place.chmod(mode)
            status = place.lstat()
        if status.st_nlink == 1:
            self.stamps[path], self._files[path] = disk.stamp(status), tuple(file)
            self._learnt.append(path)

    def forget(self, path: str) -> None:
        self.stamps.pop(path, None)
        self._files.pop(path, None)

    def save(self) -> None:
        """A change within the same tick of the file system's clock would not show, so wait for the next tick."""
        times = {path: self.stamps[path][0] for path in self._learnt if path in self.stamps}
        newest, until = max(times.values(), default=0), time.monotonic() + 3
        while (now := self._clock()) <= newest and time.monotonic() < until:
            time.sleep(0.002)
        for path, changed in times.items():
            if changed >= now:
                self.forget(path)
        self._learnt.clear()
        known = self.stamps, self._files, self._listings, self.cached, self.rules, self.setup
        self._index.unlink()  # ext4 would flush a file that is written over.
        self._index.write_bytes(marshal.dumps((FORMAT, psutil.boot_time(), *known)))

    def _prune(self, entries: Mapping[str, File]) -> tuple[set[str], set[str]]:
        """Remove all that is neither as `entries` has it nor cached. Returns the files removed and the folders left."""
        self.entries, self.folders = dict(entries), folders_of(entries)
        allowed = self.folders | folders_of(self.cached)
        left, self._as_left = self._as_left, None
        try:
            if left and left.closed.isdisjoint(allowed):
                tree = disk.Tree(left.files, left.folders & allowed, left.closed | (left.folders - allowed))
            else:
                tree = self.walk(allowed.__contains__)
        except (OSError, TooLarge):
            disk.remove(self.folder)
            self.folder.mkdir()
            tree = disk.Tree({}, set(), set())
        stale = {path for path, stamp in self.stamps.items() if tree.files.get(path) != stamp}
        stale |= {path for path, file in self._files.items() if entries.get(path) != file}
        for path in stale:
            self.forget(path)
        others = (tree.files.keys() - self.stamps.keys()) | tree.closed | (tree.folders & entries.keys())
        strays = {p for p in others if p in entries or p in stale or p in self.folders or not self.is_cached(p)}
        disk.remove(*(self.folder / path for path in strays))
        self._unstored = (others | (tree.folders - self.folders)) - strays
        return stale | (strays & tree.files.keys()), tree.folders

    def _write(self, path: str, pieces: Iterable[bytes], cancel: threading.Event) -> None:
        """Every folder on the way is a real one, and nothing is at the path itself."""
        if (file := self.entries[path]).link:
            (self.folder / path).symlink_to(os.fsdecode(b"".join(pieces)))
        else:
            with (self.folder / path).open("xb") as target:
                for piece in pieces:
                    if cancel.is_set():
                        raise Cancelled
                    target.write(piece)
        self.learn(path, file)

    def _clock(self) -> int:
        self._index.touch()
        return self._index.stat().st_ctime_ns


def folders_of(paths: Iterable[str]) -> set[str]:
    """The folders above these paths, at every level. A path that ends with a slash counts itself."""
    folders: set[str] = set()
    level = {path.rpartition("/")[0] for path in paths}
    while level := level - folders - {""}:
        folders |= level
        level = {path.rpartition("/")[0] for path in level}
    return folders
