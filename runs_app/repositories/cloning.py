"""Cloning: a commit's files and a working .git become changes to a workspace."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from runs_app.models import Repository
from runs_app.repositories import git_folder, mirrors, storing, trees
from runs_app.repositories.git import GitError, Job
from runs_app.repositories.git_folder import Author, Target
from runs_app.repositories.mirrors import Mirror
from runs_app.repositories.remotes import USUAL_DEFAULTS
from runs_app.tools import storage
from sessions_app import files, ignoring
from sessions_app.errors import TooLarge
from sessions_app.files import File
from sessions_app.workspace import Workspace

LONGEST_LINK = 4095
GIT_FOLDERS = (".git/refs/heads/", ".git/refs/tags/")  # Without refs/, git sees no repository.


@dataclass(frozen=True)
class Cloned:
    """The contents of the `changes` are held for the session."""

    sha: str
    ref: str
    changes: dict[str, File | None]
    report: str


def clone(repository: Repository, ref: str, session_id: str, files_id: str | None, author: Author, job: Job) -> Cloned:
    """Lay a commit over a file set. An earlier clone's .git and tracked files go, and other files stay."""
    job.show(f"Fetching {repository.name}\n")
    with mirrors.borrow(repository, job) as mirror:
        target = _fetch(mirror, ref)
        tree = trees.read(mirror.git, target.sha)
        left_out = [path for path, entry in tree.items() if not _fits(path, entry)]
        kept = {path: tree[path] for path in sorted(tree.keys() - left_out)}
        # Until the contents are stored, git's ids stand in for their digests.
        planned = {f"{path}/" if e.mode == trees.SUBMODULE else path: _planned(e) for path, e in kept.items()}
        _require_room({}, planned)
        own = git_folder.build(mirror, target, left_out, author)
        planned |= {path: File(path, source.stat().st_size, executable=False) for path, source in own.items()}
        planned |= dict.fromkeys(GIT_FOLDERS, files.FOLDER)
        before = storage.entries(files_id) if files_id else {}
        removed: dict[str, File | None] = dict.fromkeys(_in_the_way(before, planned))
        _require_room(before, removed | planned)
        count = f"{len(kept):,} file{'s' * (len(kept) != 1)}"
        job.show(f"Storing {count}\n")
        digests = storing.store(mirror.git, session_id, kept.values(), own)
    written = {path: file._replace(digest=digests.get(file.digest, file.digest)) for path, file in planned.items()}
    changes = removed | written
    replaced = [path for path in before if changes.get(path, before[path]) != before[path] and not _is_hidden(path)]
    ref = ref or target.branch
    lines = [f"Cloned {repository.name} at {ref} ({target.sha[:12]}) into the workspace: {count}."]
    if replaced:
        lines.append(f"Files that were there have been replaced or removed: {trees.name_some(replaced)}.")
    if submodules := [path for path, entry in kept.items() if entry.mode == trees.SUBMODULE]:
        lines.append(f"Submodules are not cloned, and their folders are empty: {trees.name_some(submodules)}.")
    if left_out:
        lines.append(f"Left out, since no workspace can hold them: {trees.name_some(left_out)}. A push keeps them.")
    return Cloned(target.sha, ref, changes, "\n".join(lines))


def _fetch(mirror: Mirror, ref: str) -> Target:
    """Bring the mirror up to date, and find what the ref names: a branch first, then a tag, then a commit."""
    listing = mirror.list_refs("refs/heads/*", "refs/tags/*", *[ref] * ref.startswith("refs/"))
    if not listing.refs:
        raise GitError("The repository is empty: it has no commit to clone.")
    usual = (branch for branch in USUAL_DEFAULTS if f"refs/heads/{branch}" in listing.refs)
    default = listing.default or next(usual, "")
    if ref in ("", "HEAD") and not (ref := default):
        raise GitError("The server names no default branch. Give a ref.")
    name = next((name for name in (f"refs/heads/{ref}", f"refs/tags/{ref}", ref) if name in listing.refs), "")
    missing = GitError(f"The repository has no branch, tag or commit {ref!r}.")
    if not name and not re.fullmatch(r"[0-9a-fA-F]{4,64}", ref):
        raise missing
    mirror.fetch_all()
    wanted = listing.refs.get(name, ref)
    if len(wanted) in (40, 64) and not mirror.fetch_commit(wanted):
        raise missing
    try:
        sha = mirror.git.run("rev-parse", "--verify", f"{wanted}^{{commit}}")
    except GitError:
        raise missing from None
    branch = name.removeprefix("refs/heads/") if name.startswith("refs/heads/") else ""
    tips = {each: listing.refs.get(f"refs/heads/{each}") for each in (default, branch)}
    return Target(sha, branch, {each: tip for each, tip in tips.items() if tip and mirror.has(tip)}, default)


def _fits(path: str, entry: trees.Entry) -> bool:
    try:
        return files.normalize(path) == path and (entry.mode != trees.LINK or 0 < entry.size <= LONGEST_LINK)
    except ValueError:
        return False


def _planned(entry: trees.Entry) -> File:
    if entry.mode == trees.SUBMODULE:
        return files.FOLDER
    return File(entry.sha, entry.size, entry.mode == trees.EXECUTABLE, entry.mode == trees.LINK)


def _is_hidden(path: str) -> bool:
    return path.endswith("/") or ignoring.in_git(path)


def _in_the_way(before: Mapping[str, File], planned: Mapping[str, File]) -> list[str]:
    """Return the paths of an earlier clone, and those that are a file on one side and a folder on the other."""
    tracked: set[str] = set()
    if (index := before.get(".git/index")) and index.size <= ignoring.MAX_INDEX_BYTES:
        tracked = ignoring.tracked(storage.read(index.digest))
    folders = {folder for path in planned for folder in _above(path)} if before else set()

    def goes(path: str) -> bool:
        clashes = path in folders or any(folder in planned for folder in _above(path))
        return clashes or path in tracked or path.startswith(".git/")

    return [path for path in before if path not in planned and goes(path)]


def _above(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _require_room(before: Mapping[str, File], wanted: Mapping[str, File | None]) -> None:
    try:
        Workspace(dict(before)).apply(wanted)
    except (TooLarge, ValueError) as error:
        raise GitError(f"The repository does not fit in the workspace. {error}") from None
