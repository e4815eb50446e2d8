"""Turning what a command left in its checkout into changes to the workspace."""

import os
import stat
import threading
from collections import defaultdict
from collections.abc import Mapping

from runs_app.conf import app_settings
from runs_app.sandbox import disk
from runs_app.sandbox.checkout import Checkout, folders_of
from runs_app.tools import staging
from runs_app.tools.context import Files
from sessions_app import blobs
from sessions_app.errors import TooLarge
from sessions_app.files import File, normalize

CACHES = {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}
NAMED = 5


def capture(checkout: Checkout, files: Files, session_id: str, cancel: threading.Event) -> list[str]:
    """Write the changes to `files`, and return notes on them. Raises TooLarge before it reads any file.

    Contents go to the database as they are read, so memory holds one large file or a batch of small ones.
    """
    found, left_out = _survey(checkout, files.stored)
    touched = [
        path
        for path, status in found.items()
        if path not in files.stored or not checkout.holds(path, status, files.stored[path])
    ]
    _check_limits(found, touched)
    changes, unstaged = defaultdict(list), 0
    for path in touched:
        if not found[path].st_mode & stat.S_IRUSR:
            (checkout.folder / path).chmod(0o600)
        data = (checkout.folder / path).read_bytes()
        file = File(blobs.digest(data), len(data), bool(found[path].st_mode & stat.S_IXUSR))
        checkout.learn(path, file)
        if file != files.stored.get(path):
            files.write(path, data, file.executable)
            changes["Changed" if path in files.stored else "Created"].append(path)
            if (unstaged := unstaged + file.size) > blobs.BATCH_BYTES:
                files.edits, unstaged = staging.stage_edits(session_id, files.edits, cancel), 0
    for path in files.stored.keys() - found.keys():
        del files[path]
        changes["Removed"].append(path)
    checkout.save()
    notes = [f"{verb}: {_name_some(paths)}" for verb, paths in sorted(changes.items())]
    return notes + [f"Not kept, as {why}: {_name_some(paths)}" for why, paths in sorted(left_out.items())]


def _survey(checkout: Checkout, stored: Mapping[str, File]) -> tuple[dict[str, os.stat_result], dict[str, list[str]]]:
    """The files to keep, and the other paths by the reason against them."""
    found: dict[str, os.stat_result] = {}
    left_out = defaultdict(list)
    folders, seen = set(), []
    stored_folders = folders_of(stored)
    for count, (path, status) in enumerate(disk.walk(checkout.folder, enter=_fits)):
        if count > disk.most_entries():
            limit = app_settings.AGENTSITE_MAX_FILES
            raise TooLarge("too_many_files", f"It left over {count - 1:,} entries; a workspace holds {limit:,} files.")
        seen.append(path)
        if CACHES.intersection(path.split("/")) and path not in stored:
            continue
        if not _fits(path):
            left_out["a path must be UTF-8, of at most 1,024 bytes, without control characters or \\"].append(path)
        elif disk.is_file(status):
            found[path] = status
        elif disk.is_folder(status):
            folders.add(path)
        elif stat.S_ISLNK(status.st_mode):
            left_out["a workspace holds no symbolic links"].append(path)
        else:
            left_out["a workspace holds no pipes, sockets or devices"].append(path)
    if empty := folders - folders_of(seen) - stored_folders:
        left_out["a workspace holds no empty folders"] = list(empty)
    return found, left_out


def _check_limits(found: Mapping[str, os.stat_result], touched: list[str]) -> None:
    for path in touched:
        if (size := found[path].st_size) > (limit := app_settings.AGENTSITE_MAX_FILE_BYTES):
            raise TooLarge("file_too_large", f"{path} has {size:,} bytes; a file may have {limit:,}.")
    if touched and len(found) > (limit := app_settings.AGENTSITE_MAX_FILES):
        raise TooLarge("too_many_files", f"The workspace would hold {len(found):,} files; it may hold {limit:,}.")
    size = sum(status.st_size for status in found.values())
    if touched and size > (limit := app_settings.AGENTSITE_MAX_WORKSPACE_BYTES):
        raise TooLarge("workspace_too_large", f"The workspace would hold {size:,} bytes; it may hold {limit:,}.")


def _fits(path: str) -> bool:
    try:
        return normalize(path) == path
    except ValueError:
        return False


def _name_some(paths: list[str]) -> str:
    names = [path if path.isprintable() else ascii(path) for path in sorted(paths)[:NAMED]]
    more = f" and {len(paths) - NAMED:,} more" if len(paths) > NAMED else ""
    return ", ".join(name if len(name) <= 120 else f"{name[:120]}…" for name in names) + more
