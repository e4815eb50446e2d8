"""Handling a folder in which a command may have left anything: links, pipes, locked or endless folders."""

import os
import stat
import subprocess
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from runs_app.conf import app_settings
from sessions_app.errors import TooLarge

FOLDER_MODE = 0o755
LONGEST_PATH = 1024

Stamp = tuple[int, int, int, int]  # The change time, which no command can set, the inode, the size and the mode.
Listings = dict[str, tuple[Stamp, list[str]]]


class Tree(NamedTuple):
    """What a walk found: all that is no folder, the folders that it entered, and those that it did not."""

    files: dict[str, Stamp]
    folders: set[str]
    closed: set[str]


def walk(root: Path, listings: Listings, now: int, enter: Callable[[str], bool]) -> Tree:
    """Look at every entry of a folder that no command is using. Links are never followed, and folders are unlocked.

    A folder is listed only if it has changed since its entry in `listings`, which is brought up to date. `now` is the
    file system's time. Raises TooLarge if there are too many entries.
    """
    files: dict[str, Stamp] = {}
    tree, room = Tree(files, set(), set()), most_entries()
    before, folders = dict(listings), [("", root.lstat())]
    listings.clear()
    _unlock(root, folders[0][1])
    with _opened(root, os.O_DIRECTORY) as top:
        while folders:
            folder, status = folders.pop()
            listing = before.get(folder)
            if listing is None or listing[0] != stamp(status):
                _unlock(root / folder, status)
                with os.scandir(root / folder) as entries:
                    listing = stamp(status), [folder + entry.name for entry in islice(entries, room + 1)]
            if (room := room - len(listing[1])) < 0:
                limit = app_settings.AGENTSITE_MAX_FILES
                message = f"It left over {most_entries():,} entries; a workspace holds {limit:,} files."
                raise TooLarge("too_many_files", message)
            if status.st_ctime_ns < now:  # Otherwise it could change again and keep its stamp.
                listings[folder] = listing
            for path in listing[1]:
                status = os.lstat(path, dir_fd=top)
                if not stat.S_ISDIR(mode := status.st_mode):
                    files[path] = (status.st_ctime_ns, status.st_ino, status.st_size, mode)
                elif enter(path):
                    tree.folders.add(path)
                    folders.append((f"{path}/", status))
                else:
                    tree.closed.add(path)
    return tree


def stamp(status: os.stat_result) -> Stamp:
    return status.st_ctime_ns, status.st_ino, status.st_size, status.st_mode


def sizes(root: Path) -> Iterator[int]:
    """The size of every entry of a folder that a command is using. What cannot be read is passed over."""
    folders = [""]
    while folders:
        folder = folders.pop()
        with suppress(OSError), os.scandir(root / folder) as entries:
            for entry in entries:
                status = entry.stat(follow_symlinks=False)
                yield status.st_size if stat.S_ISREG(status.st_mode) else 0
                if stat.S_ISDIR(status.st_mode) and len(folder) <= LONGEST_PATH:
                    folders.append(f"{folder}{entry.name}/")


def read(root: Path, path: str, most: int) -> bytes | None:
    """The first bytes of a regular file, or None if there is none or a link is on the way to it."""
    *folders, name = path.split("/")
    with suppress(OSError), ExitStack() as stack:
        parent = stack.enter_context(_opened(root, os.O_DIRECTORY))
        for folder in folders:
            parent = stack.enter_context(_opened(folder, os.O_DIRECTORY, parent))
        descriptor = stack.enter_context(_opened(name, os.O_NONBLOCK, parent))
        if stat.S_ISREG((status := os.fstat(descriptor)).st_mode):
            with open(descriptor, "rb", closefd=False) as file:
                return file.read(min(most, status.st_size))
    return None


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
    """Room for a full workspace with its folders and what Python's tools leave in it."""
    return int(max(3 * app_settings.AGENTSITE_MAX_FILES, 1000))


@contextmanager
def _opened(path: Path | str, flags: int, parent: int | None = None) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | flags, dir_fd=parent)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _unlock(folder: Path, status: os.stat_result) -> None:
    if not stat.S_ISDIR(status.st_mode):
        raise NotADirectoryError(f"{folder.name} is no longer a folder.")
    if stat.S_IMODE(status.st_mode) != FOLDER_MODE:
        folder.chmod(FOLDER_MODE)
