"""Handling a folder in which a command may have left anything: links, pipes, locked or endless folders."""

import os
import stat
import subprocess
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path

from runs_app.conf import app_settings

FOLDER_MODE = 0o755
LONGEST_PATH = 1024


def walk(
    root: Path, *, in_use: bool = False, enter: Callable[[str], bool] = lambda path: True
) -> Iterator[tuple[str, os.stat_result]]:
    """Every entry with its status, a folder before what it holds. Links are never followed.

    Folders are unlocked on the way, unless a command is using them; then those that cannot be read are passed over.
    """
    folders = [""]
    while folders:
        folder = folders.pop()
        with suppress(OSError) if in_use else nullcontext():
            if not in_use:
                _unlock(root / folder)
            with os.scandir(root / folder) as entries:
                for entry in entries:
                    path, status = folder + entry.name, entry.stat(follow_symlinks=False)
                    yield path, status
                    if is_folder(status) and len(os.fsencode(path)) <= LONGEST_PATH and enter(path):
                        folders.append(f"{path}/")


def remove(*paths: Path) -> None:
    """Folders are left to `rm`: shutil.rmtree spends a stack frame and an open file on each level."""
    folders = []
    for path in paths:
        if path.is_symlink() or not path.is_dir():
            path.unlink(missing_ok=True)
        else:
            folders.append(os.fsencode(path))
    if folders:
        xargs = partial(subprocess.run, input=b"\0".join(folders), capture_output=True)
        xargs(["xargs", "-0", "chmod", "-R", "u+rwx"])
        xargs(["xargs", "-0", "rm", "-rf"], check=True)


def most_entries() -> int:
    """Room for a full workspace with its folders and caches."""
    return int(max(10 * app_settings.AGENTSITE_MAX_FILES, 1000))


def is_file(status: os.stat_result) -> bool:
    return stat.S_ISREG(status.st_mode)


def is_folder(status: os.stat_result) -> bool:
    return stat.S_ISDIR(status.st_mode)


def _unlock(folder: Path) -> None:
    if not is_folder(status := folder.lstat()):
        raise NotADirectoryError(f"{folder.name} is no longer a folder.")
    if stat.S_IMODE(status.st_mode) != FOLDER_MODE:
        folder.chmod(FOLDER_MODE)
