"""Sorting what a command left in its checkout into what is stored, what is cached, and what is dropped."""

import os
import stat
from collections import defaultdict
from dataclasses import dataclass, field
from functools import partial

from runs_app.sandbox import disk
from runs_app.sandbox.checkout import Checkout, folders_of
from runs_app.sandbox.tracking import Tracked
from sessions_app import ignoring
from sessions_app.files import normalize

DROPPED = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
RULES = (".gitignore", "/index", ".git/info/exclude")  # A submodule's index lies deep in .git.
UNFIT = "a path must be UTF-8, of at most 1,024 bytes, without control characters or \\"
SPECIAL = "a workspace holds no pipes, sockets or devices"


@dataclass
class Survey:
    """`files` and `folders` are to be stored. `left_out` has other paths by the reason against them."""

    files: dict[str, disk.Stamp] = field(default_factory=dict)
    touched: list[str] = field(default_factory=list)  # The files that may have changed.
    folders: set[str] = field(default_factory=set)
    cached: set[str] = field(default_factory=set)
    rules: dict[str, disk.Stamp] = field(default_factory=dict)
    left_out: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def survey(checkout: Checkout, *, with_cache: bool) -> Survey:
    """What is stored already stays so, and git is asked again about what was cached only if the rules have changed."""
    ignored, tracked = None, Tracked(checkout.folder)
    if with_cache:
        read = partial(disk.read, checkout.folder, most=ignoring.MAX_PATTERN_BYTES + 1)
        ignored = ignoring.Ignored(read)
    found = _survey(checkout, ignored, tracked, checkout.cached)
    if checkout.cached and found.rules != checkout.rules:
        found = _survey(checkout, ignored, tracked, set())
    # A folder that is there only for the cache's sake is rebuilt with it.
    found.folders -= folders_of(found.cached) - checkout.folders
    return found


def _survey(checkout: Checkout, ignored: ignoring.Ignored | None, tracked: Tracked, cached: set[str]) -> Survey:
    found = Survey()

    def keeps(path: str, slash: str = "") -> bool:
        in_git = ignoring.in_git(path + slash)
        if not in_git and DROPPED.intersection(path.split("/")) and path not in tracked:
            return False
        if ignored and not in_git and ignored.is_ignored(path + slash) and (path in cached or path not in tracked):
            found.cached.add(path)
            return False
        if not (fits := _fits(path) and len(os.fsencode(path + slash)) <= disk.LONGEST_PATH):
            found.left_out[UNFIT].append(path)
        return fits

    tree = checkout.walk(lambda path: path in checkout.folders or keeps(path, "/"))
    found.files, found.folders = dict(tree.files), set(tree.folders)
    if ignored:
        found.rules = {path: stamp for path, stamp in tree.files.items() if path.endswith(RULES)}
    for path in [path for path, stamp in tree.files.items() if checkout.stamps.get(path) != stamp]:
        if path not in checkout.entries and not keeps(path):
            del found.files[path]
        elif stat.S_IFMT(tree.files[path][3]) not in (stat.S_IFREG, stat.S_IFLNK):
            del found.files[path]
            found.left_out[SPECIAL].append(path)
        else:
            found.touched.append(path)
    return found


def _fits(path: str) -> bool:
    try:
        return normalize(path) == path
    except ValueError:
        return False
