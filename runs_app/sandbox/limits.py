"""What a running command may use. Each limit has a sentence that tells the model about it."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

import psutil

from runs_app.conf import app_settings
from runs_app.sandbox import disk

OWN_PROCESSES = 3  # bubblewrap, its first shell and the lifeline.
CACHE_ENTRIES = 2_000_000
CACHE_SECONDS = 30


class Meter:
    """The kernel's own limits hold for one process at a time, and not all for root. This adds up the whole tree."""

    def __init__(self, leader: psutil.Process, folder: Path, seconds: float, *, with_cache: bool) -> None:
        self._leader, self._folder, self._seconds = leader, folder, seconds
        now = time.monotonic()
        self._deadline = now + seconds
        self._measured, self._free = now, os.statvfs(folder)
        disk_use = self._disk_with_cache if with_cache else self._disk
        self._due: dict[Callable[[], str], float] = {self._processes: now + 0.1, disk_use: now + 0.5}

    def exceeded(self, output_bytes: int) -> str:
        """The limit that the command is over, or nothing."""
        if time.monotonic() > self._deadline:
            return f"it reached the time limit of {self._seconds:g} s"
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
        return self._measure(2 * app_settings.AGENTSITE_MAX_WORKSPACE_BYTES, disk.most_entries())

    def _disk_with_cache(self) -> str:
        """A cache is large, so it is measured only when the disk has filled noticeably, or the command runs long."""
        room = 2 * app_settings.AGENTSITE_MAX_WORKSPACE_BYTES + app_settings.AGENTSITE_SHELL_CACHE_BYTES
        entries, free = disk.most_entries() + CACHE_ENTRIES, os.statvfs(self._folder)
        if (
            (self._free.f_bfree - free.f_bfree) * free.f_frsize < room // 16
            and self._free.f_ffree - free.f_ffree < entries // 16
            and time.monotonic() < self._measured + CACHE_SECONDS
        ):
            return ""
        self._measured, self._free = time.monotonic(), free
        return self._measure(room, entries)

    def _measure(self, room: int, entries: int) -> str:
        for count, size in enumerate(accumulate(disk.sizes(self._folder))):
            if size > room or count > entries:
                return f"its folder grew beyond the limit of {room:,} bytes or {entries:,} entries"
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
