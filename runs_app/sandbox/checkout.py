"""A workspace on disk. It is only a cache: the database is the truth, and the disk is compared with it each time."""

import json
import os
import posixpath
import stat
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import psutil

from runs_app.sandbox import disk
from runs_app.sandbox.running import Cancelled
from runs_app.tools.context import Files
from sessions_app.files import File


class Checkout:
    """Knows a file by its inode and change time, which no command can set, and so need not read it again."""

    def __init__(self, place: Path) -> None:
        self.folder = place / "files"
        self._index = place / "index.json"
        self._known: dict[str, list[int | str]] = {}
        with suppress(OSError, ValueError):
            booted, known = json.loads(self._index.read_bytes())
            if booted == psutil.boot_time():  # A power cut can lose a file's content and keep its status.
                self._known = known

    def sync(self, files: Files, cancel: threading.Event) -> None:
        """Make the folder hold these files and nothing else, whatever was left in it."""
        wanted, folders, kept = files.stored, folders_of(files.stored), {}
        strays = []
        if self.folder.is_symlink() or not self.folder.is_dir():
            disk.remove(self.folder)
            self.folder.mkdir()
        for path, status in disk.walk(self.folder, enter=folders.__contains__):
            if path in wanted and self.holds(path, status, wanted[path]):
                kept[path] = self._known[path]
            elif not (path in folders and disk.is_folder(status)):
                strays.append(self.folder / path)
        disk.remove(*strays)
        self._known = kept
        for folder in sorted(folders):
            (self.folder / folder).mkdir(exist_ok=True)
        for path, data in files.read_many(wanted.keys() - kept.keys()):
            if cancel.is_set():
                raise Cancelled
            with (self.folder / path).open("xb") as file:
                file.write(data)
            self.learn(path, wanted[path])
        self.save()

    def holds(self, path: str, status: os.stat_result, file: File) -> bool:
        return self._known.get(path) == _signature(status, file)

    def learn(self, path: str, file: File) -> None:
        """Note that the path holds this file. Hard links are left to be rewritten, as a new checkout has none."""
        place, mode = self.folder / path, 0o755 if file.executable else 0o644
        if stat.S_IMODE(place.lstat().st_mode) != mode:
            place.chmod(mode)
        if (status := place.lstat()).st_nlink == 1:
            self._known[path] = _signature(status, file)

    def save(self) -> None:
        """A change within the same tick of the file system's clock would not show, so wait for the next tick."""
        newest = max((int(signature[0]) for signature in self._known.values()), default=0)
        until = time.monotonic() + 3
        while (now := self._clock()) <= newest and time.monotonic() < until:
            time.sleep(0.002)
        self._known = {path: signature for path, signature in self._known.items() if int(signature[0]) < now}
        self._index.write_text(json.dumps([psutil.boot_time(), self._known]))

    def _clock(self) -> int:
        self._index.touch()
        return self._index.stat().st_ctime_ns


def folders_of(paths: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    for path in paths:
        while (path := posixpath.dirname(path)) and path not in folders:
            folders.add(path)
    return folders


def _signature(status: os.stat_result, file: File) -> list[int | str]:
    return [status.st_ctime_ns, status.st_mtime_ns, status.st_ino, status.st_size, file.digest, file.executable]
