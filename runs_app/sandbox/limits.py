"""What a running command may use. Each limit has a sentence that tells the model about it."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from runs_app.conf import app_settings
from runs_app.sandbox import disk

OWN_PROCESSES = 3  # bubblewrap, its first shell and the lifeline.


class Meter:
    """The kernel's own limits hold for one process at a time, and not all for root. This adds up the whole tree."""

    def __init__(self, leader: psutil.Process, folder: Path) -> None:
        self._leader, self._folder = leader, folder
        now = time.monotonic()
        self._deadline = now + app_settings.AGENTSITE_SHELL_SECONDS
        self._due: dict[Callable[[], str], float] = {self._processes: now + 0.1, self._disk: now + 0.5}

    def exceeded(self, output_bytes: int) -> str:
        """The limit that the command is over, or nothing."""
        if time.monotonic() > self._deadline:
            return f"it reached the time limit of {app_settings.AGENTSITE_SHELL_SECONDS:g} s"
        if output_bytes > (limit := app_settings.AGENTSITE_SHELL_OUTPUT_BYTES):
            return f"it printed more than the output limit of {limit:,} bytes"
        for measure, due in self._due.items():
            if time.monotonic() >= due:
                began = time.thread_time()
                if reason := measure():
                    return reason
                self._due[measure] = time.monotonic() + max(0.1, 20 * (time.thread_time() - began))
        return ""

    def _processes(self) -> str:
        tree = [self._leader, *self._leader.children(recursive=True)]
        if len(tree) - OWN_PROCESSES > (limit := app_settings.AGENTSITE_SHELL_PROCESSES):
            return f"it had more than the limit of {limit:,} processes"
        limit = app_settings.AGENTSITE_SHELL_MEMORY_BYTES
        if _memory(tree, exact=False) > limit and _memory(tree, exact=True) > limit:
            return f"it used more than the memory limit of {limit:,} bytes"
        return ""

    def _disk(self) -> str:
        """A command may go over the workspace's limits for a while, but not fill the disk."""
        room, size = 2 * app_settings.AGENTSITE_MAX_WORKSPACE_BYTES, 0
        for count, (_, status) in enumerate(disk.walk(self._folder, in_use=True)):
            size += status.st_size if disk.is_file(status) else 0
            if size > room or count > disk.most_entries():
                return f"its folder grew beyond the limit of {room:,} bytes or {disk.most_entries():,} entries"
        return ""


def largest_file() -> int:
    return int(max(app_settings.AGENTSITE_MAX_WORKSPACE_BYTES, app_settings.AGENTSITE_SHELL_TMP_BYTES))


def explain(output: str) -> list[str]:
    """The kernel reports two limits only to the program that meets them."""
    notes = []
    if "File size limit exceeded" in output or "File too large" in output:
        notes.append(f"A command may write no file larger than {largest_file():,} bytes.")
    if "No space left on device" in output and not app_settings.AGENTSITE_UNSANDBOXED_SHELL:
        notes.append(f"/tmp holds at most {app_settings.AGENTSITE_SHELL_TMP_BYTES:,} bytes.")
    return notes


def _memory(tree: list[psutil.Process], *, exact: bool) -> int:
    """The exact figure counts shared pages once, and takes longer to get."""
    total = 0
    for process in tree:
        size = 0
        with suppress(psutil.Error):
            size = process.memory_info().rss
            if exact:
                size = getattr(process.memory_full_info(), "pss", size)
        total += size
    return total
