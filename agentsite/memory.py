"""Keeps a process small."""

import ctypes
import gc
import os
import platform
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

M_ARENA_MAX = -8  # From malloc.h.

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def tune() -> None:
    """Set up the collector and the allocator. Call it before any thread starts."""
    gc.set_threshold(10_000)  # By default the collector takes a fifth of the start, and often runs under load.
    if _glibc:  # Its heap for each thread buys nothing under the GIL, and costs 17 MB.
        _glibc.mallopt(M_ARENA_MAX, 1)


def succeeds_in_fork(work: Callable[[], object]) -> bool:
    """Do the work in a child process, whose memory ends with it. False if it raised, or if no fork would be safe."""
    if not _glibc or threading.active_count() > 1:
        return False
    if not (child := os.fork()):
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


@contextmanager
def released() -> Iterator[None]:
    """Collect a block's garbage early, and give its memory back to the system at the end."""
    thresholds = gc.get_threshold()
    gc.set_threshold(700, 10, 10)  # Python's own.
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.collect()
        if _glibc:
            _glibc.malloc_trim(0)
