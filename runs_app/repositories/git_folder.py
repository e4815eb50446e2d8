"""Making the .git that a clone puts in the workspace. It holds no credential and no hook."""

import os
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from runs_app.conf import app_settings
from runs_app.repositories.mirrors import Mirror

# Files go in and out byte for byte, so git in the sandbox must not expect to convert them.
ATTRIBUTES = "* -text -filter -ident -working-tree-encoding\n"


@dataclass(frozen=True)
class Target:
    """The commit to check out, the `branch` if one was named, and the server's branches that come along."""

    sha: str
    branch: str
    branches: dict[str, str]
    default: str


@dataclass(frozen=True)
class Author:
    name: str
    email: str


def build(mirror: Mirror, target: Target, left_out: Collection[str], author: Author) -> dict[str, Path]:
    """Turn the job's scratch repository into one with a work tree, and return its files by workspace path.

    `left_out` are the commit's paths that the workspace will lack, which are not to show as deleted.
    """
    git, folder = mirror.git, mirror.git.folder
    refs = mirror.tags_within(target.sha) | {f"refs/remotes/origin/{name}": at for name, at in target.branches.items()}
    if target.branch:
        refs[f"refs/heads/{target.branch}"] = target.sha
    git.run("read-tree", target.sha)
    if left_out:
        paths = b"".join(os.fsencode(path) + b"\0" for path in left_out)
        git.run("update-index", "--skip-worktree", "-z", "--stdin", given=paths, env={"GIT_WORK_TREE": "."})
    # With one thread the same history gives the same pack, which the database then stores once.
    largest = f"--max-pack-size={max(app_settings.AGENTSITE_MAX_FILE_BYTES, 2**20)}"
    tips = "".join(f"{sha}\n" for sha in sorted({target.sha, *refs.values()})).encode()
    words = ("--revs", "--delta-base-offset", "--threads=1", "--progress", largest, str(folder / "objects/pack/pack"))
    git.run("pack-objects", *words, given=tips)
    settings = {"core.bare": "false", "user.name": author.name, "user.email": author.email}
    settings |= {"remote.origin.url": mirror.remote.url, "remote.origin.fetch": "+refs/heads/*:refs/remotes/origin/*"}
    if target.branch:
        section = f"branch.{target.branch}"
        settings |= {f"{section}.remote": "origin", f"{section}.merge": f"refs/heads/{target.branch}"}
    for key, value in settings.items():
        git.run("config", "--file", str(folder / "config"), "--", key, value)
    (folder / "objects/info/alternates").unlink()
    (folder / "info").mkdir(exist_ok=True)
    (folder / "info/attributes").write_text(ATTRIBUTES)
    (folder / "packed-refs").write_bytes(os.fsencode("".join(f"{refs[name]} {name}\n" for name in sorted(refs))))
    if target.default in target.branches:
        (folder / "refs/remotes/origin").mkdir(parents=True)
        (folder / "refs/remotes/origin/HEAD").write_bytes(os.fsencode(f"ref: refs/remotes/origin/{target.default}\n"))
    head = f"ref: refs/heads/{target.branch}" if target.branch else target.sha
    (folder / "HEAD").write_bytes(os.fsencode(f"{head}\n"))
    return {f".git/{path.relative_to(folder)}": path for path in sorted(folder.rglob("*")) if path.is_file()}
