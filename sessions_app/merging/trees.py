"""A three-way merge of workspaces. It reads contents, and stores nothing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from sessions_app import files, ignoring
from sessions_app.manifests import File
from sessions_app.merging import git_folders
from sessions_app.merging.contents import Contents, Unmergeable

Entries = Mapping[str, File]

MOST_NAMED = 20


@dataclass(frozen=True)
class Merge:
    """`changes` are to be made to our side. They leave each path in `conflicts`, which says why, as we have it.

    `ignored` has the rules of the merged workspace. `made` holds the contents that are not stored yet, by digest.
    """

    changes: dict[str, File | None]
    conflicts: dict[str, str]
    notes: list[str]
    ignored: ignoring.Ignored
    made: Mapping[str, bytes]

    def edits(self) -> files.Edits:
        return dict(files.as_edits(self.changes)) | {
            path: files.Content(self.made[file.digest], file.executable, link=file.link)
            for path, file in self.changes.items()
            if file and file.digest in self.made
        }


def combine(base: Entries, ours: Entries, theirs: Entries, contents: Contents | None = None) -> Merge:
    """Bring what `theirs` changed since `base` to `ours`. An ignored path never conflicts: ours stays."""
    contents = contents or Contents()
    merged, conflicts, repositories = dict(ours), {}, set()
    for path, file in files.differences(base, theirs).items():
        if root := git_folders.root_of(path):
            repositories.add(root)
        elif ours.get(path) != file:
            try:
                untouched = ours.get(path) == base.get(path)
                _put(merged, path, file if untouched else contents.merge(base.get(path), ours.get(path), file))
            except Unmergeable as error:
                conflicts[path] = str(error)
    notes = _merge_repositories(merged, repositories, (base, ours, theirs), contents)
    conflicts |= dict.fromkeys(_undo_clashes(merged, ours), "It is a file on one side and a folder on the other.")
    _drop_needless_folders(merged)
    ignored = ignoring.of(merged, contents.read)
    if kept := sorted(filter(ignored.hides, conflicts)):
        notes.append(f"Both sides changed these ignored paths, which stay as they are here: {named(kept)}.")
    conflicts = {path: conflicts[path] for path in sorted(conflicts.keys() - set(kept))}
    return Merge(files.differences(ours, merged), conflicts, notes, ignored, contents.made)


def named(paths: list[str], most: int = MOST_NAMED) -> str:
    return ", ".join(paths[:most]) + (f" and {len(paths) - most:,} more" if len(paths) > most else "")


def _merge_repositories(
    merged: dict[str, File], roots: set[str], sides: tuple[Entries, Entries, Entries], contents: Contents
) -> list[str]:
    if not roots:
        return []
    base, ours, theirs = map(_by_repository, sides)
    notes = []
    for root in sorted(roots):
        result, said = git_folders.merge(base[root], ours[root], theirs[root], contents)
        for path, file in files.differences(ours[root], result).items():
            _put(merged, root + path, file)
        notes += [f"In {root}: {note}" for note in said]
    return notes


def _by_repository(entries: Entries) -> dict[str, dict[str, File]]:
    found: dict[str, dict[str, File]] = defaultdict(dict)
    for path, file in entries.items():
        if ".git" in path and (root := git_folders.root_of(path)):
            found[root][path.removeprefix(root)] = file
    return found


def _undo_clashes(merged: dict[str, File], ours: Entries) -> set[str]:
    """Find the files that others would lie below, and restore our side at and below them."""
    folders = {path.rpartition("/")[0] for path in merged if not path.endswith("/")}
    clashes = {above for folder in folders for above in _upwards(folder) if above in merged}
    if clashes:
        for path in files.differences(ours, merged):
            if not clashes.isdisjoint(_upwards(path)):
                _put(merged, path, ours.get(path))
    return clashes


def _drop_needless_folders(merged: dict[str, File]) -> None:
    """Remove the entry of an empty folder that the other side has filled, or where it has put a file."""
    for path in [path for path in merged if path.endswith("/")]:
        if any(above in merged for above in _upwards(path[:-1])):
            del merged[path]
    for folder in {path.removesuffix("/").rpartition("/")[0] for path in merged}:
        for above in _upwards(folder):
            merged.pop(f"{above}/", None)


def _upwards(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


def _put(entries: dict[str, File], path: str, file: File | None) -> None:
    if file:
        entries[path] = file
    else:
        entries.pop(path, None)
