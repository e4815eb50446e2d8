"""Turning what a command left in its checkout into changes to the workspace."""

import os
import stat
import threading
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from runs_app.sandbox import disk, surveying
from runs_app.sandbox.checkout import Checkout, folders_of
from runs_app.sandbox.masking import Secrets
from runs_app.sandbox.running import Cancelled, Conditions
from runs_app.tools import staging
from runs_app.tools.context import Files
from sessions_app import blobs
from sessions_app.files import FOLDER, File
from sessions_app.workspace import require_file_size, require_room

NAMED = 5

Changes = dict[str, tuple[File | None, File | None]]  # Each path's entry before and after.


@dataclass(frozen=True)
class Captured:
    changes: Changes
    newly_cached: Collection[str]
    left_out: Mapping[str, list[str]]
    secrets: Secrets

    def notes(self, *, cache: bool = True) -> list[str]:
        """All that changed in .git counts as one change, so that it does not crowd out the others."""
        groups = defaultdict(set)
        for path, (before, after) in self.changes.items():
            if path.startswith(".git/"):
                groups["Changed"].add(".git/")
            elif not path.endswith("/"):
                groups["Changed" if before and after else "Created" if after else "Removed"].add(path)
        notes = [f"{verb}: {self._name_some(paths)}" for verb, paths in sorted(groups.items())]
        if cache and self.newly_cached:
            notes.append(f"Ignored by git, so not stored, and only for commands: {self._name_some(self.newly_cached)}")
        return notes + [f"Not kept, as {why}: {self._name_some(paths)}" for why, paths in sorted(self.left_out.items())]

    def _name_some(self, paths: Collection[str]) -> str:
        names = [path if path.isprintable() else ascii(path) for path in map(self.secrets.mask, sorted(paths)[:NAMED])]
        more = f" and {len(paths) - NAMED:,} more" if len(paths) > NAMED else ""
        return ", ".join(name if len(name) <= 120 else f"{name[:120]}…" for name in names) + more


def capture(
    checkout: Checkout, files: Files, session_id: str, conditions: Conditions, cancel: threading.Event
) -> Captured:
    """Write the changes to `files`. Raises TooLarge before it reads any file. The caller saves the checkout.

    Contents go to the database as they are read, so memory holds a piece of a large file or a batch of small ones.
    """
    found = surveying.survey(checkout, with_cache=conditions.with_cache)
    filled = folders_of(chain(found.files, found.folders))
    empty = {f"{folder}/" for folder in found.folders - filled}
    if found.touched or empty - checkout.entries.keys():
        for path in found.touched:
            require_file_size(path, found.files[path][2])
        require_room(len(found.files) + len(empty), sum(size for _, _, size, _ in found.files.values()))
    changes: Changes = {}
    for path in checkout.entries.keys() - found.files.keys() - empty:
        changes[path] = checkout.entries[path], None
        checkout.forget(path)
        if path.endswith("/"):
            files.remove_folder(path)
        else:
            del files[path]
    for path in empty - checkout.entries.keys():
        changes[path] = None, FOLDER
        files.make_folder(path)
    unstaged = 0
    for path in found.touched:
        if cancel.is_set():
            raise Cancelled
        before = checkout.entries.get(path)
        file, data = _read(checkout.folder / path, found.files[path], session_id, cancel)
        checkout.learn(path, file)
        if file != before:
            changes[path] = before, file
            _write(files, path, file, data)
            if (unstaged := unstaged + len(data or b"")) > blobs.BATCH_BYTES:
                files.edits, unstaged = staging.stage_edits(session_id, files.edits, cancel), 0
    for path, (_, after) in changes.items():
        if after:
            checkout.entries[path] = after
        else:
            del checkout.entries[path]
    newly_cached = [path for path in found.cached if not checkout.is_cached(path)]
    checkout.folders = found.folders | filled
    checkout.cached, checkout.rules = found.cached, found.rules
    return Captured(changes, newly_cached, found.left_out, conditions.secrets)


def _read(place: Path, stamp: disk.Stamp, session_id: str, cancel: threading.Event) -> tuple[File, bytes | None]:
    """Describe a file or a link, and return its content too unless that is large, and stored by now."""
    _, _, size, mode = stamp
    if stat.S_ISLNK(mode):
        target = os.readlink(os.fsencode(place))  # noqa: PTH115 - pathlib would respell it
        return File(blobs.digest(target), len(target), executable=False, link=True), target
    if not mode & stat.S_IRUSR:
        place.chmod(0o600)
    executable = bool(mode & stat.S_IXUSR)
    with os.fdopen(os.open(place, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as source:
        if size > blobs.PIECE_BYTES:
            return staging.hold_file(session_id, source, cancel, executable=executable), None
        data = source.read(size)
    return File(blobs.digest(data), len(data), executable), data


def _write(files: Files, path: str, file: File, data: bytes | None) -> None:
    if data is None:
        files.write_stored(path, file)
    elif file.link:
        files.write_link(path, data)
    else:
        files.write(path, data, file.executable)
