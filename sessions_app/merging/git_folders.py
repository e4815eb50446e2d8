"""Merging the two sides' `.git`. Its files depend on each other, so one side's is kept whole, and it never conflicts.

Nothing in it is trusted: only refs are read, as plain text.
"""

import re
from collections.abc import Mapping

from sessions_app import files
from sessions_app.manifests import File
from sessions_app.merging.contents import Contents

MAX_LOOSE_REFS = 1000
MAX_PACKED_BYTES = 4 * 2**20

Listing = Mapping[str, File]  # By path below the `.git`, starting with a slash.

# What `git status` and `git add` write.
_STAGING = re.compile(r"/(?:index|sharedindex\.\w+|objects/.*|modules/.*/index)")
_OBJECT = re.compile(r"/objects/(?:[0-9a-f]{2}/[0-9a-f]+|pack/pack-[0-9a-f]+\.(?:pack|idx|promisor))")
_REF = re.compile(
    r"^([0-9a-f]{40}|[0-9a-f]{64}) (refs/(?:heads|tags|remotes)/[^\x00-\x20\x7f\\]{1,200})$", re.MULTILINE
)


def root_of(path: str) -> str:
    """Return the outermost `.git` that a path is or lies in, or ""."""
    at = f"/{path}/".find("/.git/")
    return "" if at < 0 else path[: at + 4]


def merge(base: Listing, ours: Listing, theirs: Listing, contents: Contents) -> tuple[Listing, list[str]]:
    """Return the merged `.git`, and what a person should know about it.

    It is theirs if we have at most staged files. Otherwise it is ours, with their objects and with those branches and
    tags that only they made or moved, apart from the branch that we are on.
    """
    if ours == base or (_only_staged(base, ours) and not _only_staged(base, theirs)):
        return theirs, []
    if _only_staged(base, theirs) or ours == theirs:
        return ours, []
    if not all("/HEAD" in side for side in (base, ours, theirs)) or ours.get("/shallow") != theirs.get("/shallow"):
        return ours, ["Both sides changed the repository, which stays as it is here."]
    merged = {path: file for path, file in theirs.items() if _OBJECT.fullmatch(path)} | dict(ours)
    old, here, there = (_refs(side, contents) for side in (base, ours, theirs))
    current = _text(ours["/HEAD"], 1000, contents).removeprefix("ref:").strip()
    folders = {name[: slash.start()] for name in here for slash in re.finditer("/", name)}
    notes = []
    for name, commit in there.items():
        if commit in (old.get(name), here.get(name)):
            continue
        is_free = name not in folders and not any(name[: slash.start()] in here for slash in re.finditer("/", name))
        if name != current and here.get(name) == old.get(name) and is_free:
            merged[f"/{name}"] = contents.add(f"{commit}\n".encode())
        elif not name.startswith("refs/remotes/"):
            notes.append(
                f"{name} stays as it is here. The other side's is at {commit[:12]}, which the repository now has; "
                "the changes that were merged from it are not committed."
            )
    return merged, notes[:10]


def _only_staged(base: Listing, side: Listing) -> bool:
    return all(map(_STAGING.fullmatch, files.differences(base, side)))


def _refs(side: Listing, contents: Contents) -> dict[str, str]:
    rows = [_text(side.get("/packed-refs"), MAX_PACKED_BYTES, contents)]
    loose = [path for path in side if path.startswith("/refs/") and not path.endswith("/")]
    rows += [f"{_text(side[path], 100, contents).strip()} {path[1:]}" for path in loose[:MAX_LOOSE_REFS]]
    found = {name: commit for commit, name in _REF.findall("\n".join(rows))}
    return {name: commit for name, commit in found.items() if _is_plain(name)}


def _is_plain(name: str) -> bool:
    try:
        return files.normalize(name) == name
    except ValueError:
        return False


def _text(file: File | None, limit: int, contents: Contents) -> str:
    return contents.read(file.digest).decode(errors="replace") if file and not file.link and file.size <= limit else ""
