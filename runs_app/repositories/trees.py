"""Reading a commit's tree."""

import os
from typing import NamedTuple

from runs_app.conf import app_settings
from runs_app.repositories.git import Git, GitError

FILE, EXECUTABLE, LINK, SUBMODULE = "100644", "100755", "120000", "160000"


class Entry(NamedTuple):
    mode: str
    sha: str
    size: int


def read(git: Git, commit: str) -> dict[str, Entry]:
    """Return a commit's files, links and submodules by path. It stops reading at the workspace's limit."""
    found, unread, most, count = {}, b"", app_settings.AGENTSITE_MAX_FILES, 0
    with git.open("ls-tree", "-r", "-l", "-z", commit) as output:
        while chunk := output.read(2**16):
            *records, unread = (unread + chunk).split(b"\0")
            if (count := count + len(records)) > most:
                raise GitError(f"The commit has over {most:,} files, which is all that a workspace may hold.")
            for record in records:
                about, _, path = os.fsdecode(record).partition("\t")
                mode, _, sha, size = about.split()
                found[path] = Entry(mode, sha, int(size) if size.isdigit() else 0)
    return found


def name_some(paths: list[str]) -> str:
    """List the first few paths, for a message."""
    more = f" and {len(paths) - 5:,} more" if len(paths) > 5 else ""
    return ", ".join(map(repr, paths[:5])) + more
