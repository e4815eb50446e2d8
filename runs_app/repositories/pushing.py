"""Pushing a workspace's changes as one commit. It is never forced, and doing it twice makes no second commit."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from runs_app.models import Commit, git_names
from runs_app.repositories import committing, mirrors, trees
from runs_app.repositories.git import GitError, Job
from runs_app.repositories.git_folder import Author
from runs_app.repositories.mirrors import Mirror
from runs_app.repositories.origins import Origin
from runs_app.repositories.remotes import USUAL_DEFAULTS

KEPT = "The workspace keeps all its changes."


@dataclass(frozen=True)
class Push:
    """`at` dates the commit. It is the same on each try, and so is the commit's id.

    `last` is the earlier push to the branch that this one goes on from, if there is one.
    """

    branch: str
    message: str
    author: Author
    at: datetime
    last: Commit | None


def push(origin: Origin, files_id: str | None, request: Push, job: Job) -> tuple[str, str]:
    """Commit a file set's differences from the clone, and push that. Returns the commit's id and a report."""
    repository, branch = origin.repository, request.branch
    assert repository
    try:
        git_names.check_branch(branch, repository.branch_prefix)
    except ValueError as error:
        raise GitError(str(error)) from None
    job.show(f"Fetching {repository.name}\n")
    with mirrors.borrow(repository, job) as mirror:
        tip = _fetch(mirror, origin.clone.sha, branch)
        # A branch that has been deleted since, as after a merge, starts anew.
        last = request.last if tip else None
        parent = last.sha if last else origin.clone.sha
        if not mirror.has(parent):
            raise _moved_on(branch)
        job.show("Committing the changes\n")
        tree, left_out = committing.build_tree(mirror.git, origin.clone.sha, origin.clone.snapshot.files_id, files_id)
        note = f"\nChanges inside submodules are left out: {trees.name_some(left_out)}." if left_out else ""
        if tree == mirror.git.run("rev-parse", f"{parent}^{{tree}}"):
            since = f"the last push to {branch}" if last else "the clone"
            raise GitError(f"There is nothing to push: apart from ignored ones, no file changed since {since}.{note}")
        sha = _commit(mirror, tree, parent, request)
        if tip and (earlier := _pushed_before(mirror, tip, sha, tree, parent)):
            sha = earlier
        elif tip and not mirror.git.succeeds("merge-base", "--is-ancestor", tip, parent):
            raise _moved_on(branch)
        else:
            job.show(f"Pushing to {branch}\n")
            _send(mirror, sha, branch)
        size = mirror.git.run("diff-tree", "-r", "--shortstat", parent, sha).strip()
    return sha, f"Pushed {sha[:12]} to the branch {branch} of {repository.name}: {size}.{note}"


def _fetch(mirror: Mirror, cloned: str, branch: str) -> str:
    """Have the mirror hold the cloned commit and the branch. Returns its tip, or nothing if it is new."""
    name = f"refs/heads/{branch}"
    listing = mirror.list_refs(name)
    if branch.casefold() in ([listing.default.casefold()] if listing.default else USUAL_DEFAULTS):
        raise GitError(f"{branch} is the repository's default branch, which takes no pushes. Name another.")
    tip = listing.refs.get(name, "")
    mirror.fetch_all()
    if not mirror.fetch_commit(cloned):
        raise GitError(f"The server no longer has the commit {cloned[:12]} that was cloned. {KEPT}")
    return tip


def _commit(mirror: Mirror, tree: str, parent: str, request: Push) -> str:
    about = {"NAME": request.author.name, "EMAIL": request.author.email, "DATE": f"@{request.at.timestamp():.0f} +0000"}
    env = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in about.items()}
    message = request.message.replace("\r\n", "\n").strip()
    return mirror.git.run("commit-tree", tree, "-p", parent, given=f"{message}\n".encode(), env=env)


def _pushed_before(mirror: Mirror, tip: str, sha: str, tree: str, parent: str) -> str:
    """Find the commit of an earlier try whose end nobody saw: the same files, on the same parent."""
    if mirror.git.succeeds("merge-base", "--is-ancestor", sha, tip):
        return sha
    return tip if mirror.git.run("log", "-1", "--format=%T %P", tip) == f"{tree} {parent}" else ""


def _send(mirror: Mirror, sha: str, branch: str) -> None:
    name, remote = f"refs/heads/{branch}", mirror.remote
    try:
        remote.run(mirror.git, "push", "--progress", "--no-verify", "--", remote.url, f"{sha}:{name}")
    except GitError as error:
        with suppress(GitError):  # The connection may have broken after the server took it.
            if mirror.list_refs(name).refs.get(name) == sha:
                return
        cause = "\n".join(line for line in str(error).split("\n") if not line.startswith("hint:"))
        raise GitError(f"The push to {branch} failed. {KEPT}\n{cause}") from None


def _moved_on(branch: str) -> GitError:
    return GitError(
        f"The push was rejected as a non-fast-forward: {branch} has commits that this session does not build on, "
        f"and no push is forced. {KEPT} Push them to another branch."
    )
