"""What changed between two workspaces, at a bounded cost. `.git` and ignored paths are left out unless asked for."""

import time
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from django.http import QueryDict

from agentsite.dashboard import diffs
from sessions_app import blobs, files, ignoring, patches
from sessions_app.files import File
from sessions_app.files.listings import workspace_of

MOST_FILES = 40
MOST_NAMED = 6
SECONDS = 1.0


class ChangedPath(NamedTuple):
    path: str
    old: File | None
    new: File | None
    diff: diffs.Diff


class Summary(NamedTuple):
    """What a step did: to `file_count` files, to empty `folders`, and to `left_out` files in `.git` or ignored."""

    file_count: int
    folders: int
    left_out: int
    names: tuple[str, ...]
    only_deletes: bool


@lru_cache(maxsize=2000)
def summary(before_id: str | None, after_id: str, from_depth: int) -> Summary | None:
    """Sum up the file sets from that depth to `after_id`. They never change, so a page's updates cost nothing here."""
    before, after = workspace_of(before_id).files, workspace_of(after_id).files
    changed = sorted(path for path in files.changes(after_id, from_depth) if before.get(path) != after.get(path))
    rules_before, rules_after = ignoring.of(before), ignoring.of(after)
    shown = [
        path
        for path in changed
        if (path in after and not rules_after.hides(path)) or (path in before and not rules_before.hides(path))
    ]
    named = [path for path in shown if path[-1] != "/"]
    left_out = sum(path[-1] != "/" for path in changed) - len(named)
    if not (shown or left_out):
        return None
    only_deletes = not any(path in after for path in changed)
    return Summary(len(named), len(shown) - len(named), left_out, tuple((named or shown)[:MOST_NAMED]), only_deletes)


def context(before_id: str | None, after_id: str | None, address: str, query: QueryDict) -> dict[str, Any]:
    """What workspace/diff.html needs. `address` serves more of it, as `past` and `hidden` in the query ask."""
    hidden, past = bool(query.get("hidden")), query.get("past", "")
    changed = patches.changed(before_id, after_id, hidden)
    rest = {path: pair for path, pair in changed.files.items() if path > past}
    shown = _compare(dict(islice(rest.items(), MOST_FILES)))
    return {
        "changes": shown,
        "count": len(changed.files),
        "more": len(rest) - len(shown),
        "left_out": changed.left_out,
        "hidden": hidden,
        "past": past,
        "address": address,
    }


def _compare(pairs: dict[str, patches.Pair]) -> list[ChangedPath]:
    """Compare as many as the time allows, and at least one."""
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
    return changes
