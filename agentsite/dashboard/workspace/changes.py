"""What changed between two workspaces, at a bounded cost."""

import time
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from agentsite.dashboard import diffs
from sessions_app import blobs, files
from sessions_app.files import File

MOST_FILES = 40
SECONDS = 1.0


class ChangedPath(NamedTuple):
    path: str
    old: File | None
    new: File | None
    diff: diffs.Diff


def between(before: Mapping[str, File], after: Mapping[str, File], past: str = "") -> tuple[list[ChangedPath], int]:
    """The first changes whose paths sort after `past`, and how many more there are."""
    changed = {path: file for path, file in files.differences(before, after).items() if path > past}
    pairs = {path: (before.get(path), file) for path, file in islice(changed.items(), MOST_FILES)}
    small = [path for path, pair in pairs.items() if all(file.size <= diffs.MOST_BYTES for file in pair if file)]
    contents = blobs.read_many({file.digest for path in small for file in pairs[path] if file})
    deadline, changes = time.thread_time() + SECONDS, []
    for path, (old, new) in pairs.items():
        diff = diffs.TOO_LARGE
        if path in small:
            diff = diffs.of_bytes(contents[old.digest] if old else b"", contents[new.digest] if new else b"")
        changes.append(ChangedPath(path, old, new, diff))
        if time.thread_time() > deadline:
            break
    return changes, len(changed) - len(changes)
