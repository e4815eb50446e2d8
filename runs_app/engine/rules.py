"""The AGENTS.md files that join an agent's instructions.

The one at the top always does. A nested one does once the branch's history shows work in its folder, so nothing is
stored for it, and a crash, a summary, a rewind or a fork needs no care.
"""

import posixpath
import re
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from runs_app.skills.discovery import RULES_FILE, read_text
from runs_app.tools.context import MOUNT
from sessions_app import files, ignoring, tree
from sessions_app.models import Message, Snapshot
from sessions_app.text import clip, parse_arguments

LONGEST_RULES = 32_000
LONGEST_NESTED = 48_000  # Of all together. One may have half of that.
SHORTEST_NESTED = 2_000
MOST_NAMED = 20
CACHED_BRANCHES = 1000
SEARCHED_ANCESTORS = 20

FILE_TOOLS = {"read_file": "path", "write_file": "path", "edit_file": "path"}
FILE_TOOLS |= {"list_files": "glob", "search_files": "glob"}

_WORD = re.compile(r"""[^\s"'`;&|<>()=:,]+""")
_QUOTED = re.compile(r""""([^"\n]*)"|'([^'\n]*)'|\\(.)""")
_ARGUMENT = r"""(?:"[^"\n]*"|'[^'\n]*'|\\.|[^\s"'`;&|<>()\\])++"""  # A word as the shell splits it.
_CD = re.compile(rf"(?<![\w-])(?:cd|pushd|-C)\s+({_ARGUMENT})")
_HERE = re.compile(r"\$(?:PWD\b|\{PWD\}|\(pwd\))")

Visits = dict[str, tuple[int, bool]]  # For each folder: the depth of its last visit, and whether a call named it.

_visits: dict[tuple[str, frozenset[str]], Visits] = {}  # By snapshot and folders. The oldest comes first.
_visits_lock = threading.Lock()


@lru_cache(maxsize=512)
def at_top(file_set_id: str) -> str:
    file = files.find(file_set_id, RULES_FILE)
    if file is None or file.link or (text := _text(file.digest, LONGEST_RULES)) is None:
        return ""
    return f"The workspace's {RULES_FILE} says:\n\n{text}"


def nested(rules: Mapping[str, str], tip: Snapshot, window: int | None) -> str:
    """Return the instructions for the folders that were worked in before the open snapshot `tip`.

    `rules` has the files' digests by folder. They come in the order of their paths: outer before inner, and the same
    in each turn. If they do not all fit, those of the latest work are told, and the others named.
    """
    visits = _visited(tip, frozenset(rules))
    room = min(LONGEST_NESTED, max(window or LONGEST_NESTED, SHORTEST_NESTED))  # A quarter of the window's tokens.
    longest = room // 2 - 300
    told: dict[str, str] = {}
    left_out: list[str] = []
    for folder in sorted(visits, key=lambda folder: (visits[folder], folder), reverse=True):
        if len(left_out) < MOST_NAMED and (text := _text(rules[folder], longest)) and text.strip():
            text = f"For work under {folder}, where it overrides outer rules, {folder}{RULES_FILE} says:\n\n{text}"
            if len(text) <= room:
                told[folder], room = text, room - len(text)
            else:
                left_out.append(folder + RULES_FILE)
    note = f"These are left out for lack of room. Read one before you work under it: {', '.join(sorted(left_out))}"
    return "\n\n".join([*(told[folder] for folder in sorted(told)), *([note] if left_out else [])])


def named_paths(tool: str, arguments: Mapping[str, Any]) -> Iterator[str]:
    """Yield the workspace's paths that a call may name. Of a command, that is each word from each folder it enters."""
    starts, words = [""], []
    if tool in FILE_TOOLS and isinstance(given := arguments.get(FILE_TOOLS[tool]), str):
        words = [given]
    elif tool == "shell" and isinstance(command := arguments.get("command"), str):
        command = _HERE.sub(".", command)
        for folder in map(_unquoted, _CD.findall(command)[:5]):
            starts += [folder, posixpath.join(starts[-1], folder)]
        quoted = map("".join, _QUOTED.findall(command))
        whole = map(_unquoted, re.findall(_ARGUMENT, command))
        words = list(dict.fromkeys([*_WORD.findall(command), *quoted, *whole]))[:2000]
    for start in set(starts):
        for word in words:
            if len(word) <= 2000:
                yield posixpath.normpath(posixpath.join(MOUNT, start, word)).removeprefix(f"{MOUNT}/")


def _unquoted(word: str) -> str:
    return _QUOTED.sub(lambda found: "".join(found.groups("")), word)


@lru_cache(maxsize=512)
def _text(digest: str, longest: int) -> str | None:
    return None if (text := read_text(digest)) is None else clip(text, longest)


def _visited(tip: Snapshot, folders: frozenset[str]) -> Visits:
    """Return the visits on the branch. Only the turns since the last answer for it are read."""
    if tip.parent_id is None:
        return {}
    recent = tree.branch(tip.parent_id, tip.depth - SEARCHED_ANCESTORS).reverse().values_list("id", "depth")
    known: Visits = {}
    from_depth = 0
    for snapshot_id, depth in recent:
        if (cached := _visits.get((snapshot_id, folders))) is not None:
            known, from_depth = cached, depth + 1
            break
    visits = known | _read_visits(tip.parent_id, from_depth, folders, tip.files_id)
    with _visits_lock:
        _visits[tip.parent_id, folders] = visits
        if len(_visits) > CACHED_BRANCHES:
            del _visits[next(iter(_visits))]
    return visits


def _read_visits(snapshot_id: str, from_depth: int, folders: Collection[str], files_id: str | None) -> Visits:
    """Read the turns from a depth on, latest first. A clone is no turn of a model, and an upload no turn at all."""
    answers = tree.messages(snapshot_id, from_depth).filter(role=Message.Role.ASSISTANT).exclude(turn__model="")
    columns = ("parts", "snapshot__depth", "snapshot__files", "snapshot__parent__files")
    rows = answers.filter(snapshot__depth__gte=from_depth).values_list(*columns, "snapshot__parent__files__depth")
    ignored = cache(lambda: ignoring.of(files.listing(files_id)))
    visits: Visits = {}
    for parts, depth, after, before, depth_before in rows.reverse():
        if len(visits) == len(folders):
            break
        calls = [part for part in parts if part["type"] == "call" and not part.get("client")]
        for call in calls:
            with suppress(ValueError):
                for path in named_paths(call["name"], parse_arguments(call["arguments"])):
                    for folder in _above(path, folders):
                        visits.setdefault(folder, (depth, True))
        if after and after != before and any(call["name"] not in FILE_TOOLS for call in calls):
            for path in files.changes(after, 0 if depth_before is None else depth_before + 1):
                fresh = [folder for folder in _above(path, folders) if folder not in visits]
                if fresh and not ignored().hides(path):
                    visits |= dict.fromkeys(fresh, (depth, False))
    return visits


def _above(path: str, folders: Collection[str]) -> Iterator[str]:
    """Yield those of the folders that hold the path, or are it."""
    while path:
        if f"{path}/" in folders:
            yield f"{path}/"
        path = path.rpartition("/")[0]
