"""Keeps a process small."""

import ctypes
import gc
import platform
from collections.abc import Iterator
from contextlib import contextmanager

M_ARENA_MAX = -8  # From malloc.h.

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def tune() -> None:
    """Set up the collector and the allocator. Call it before any thread starts."""
    gc.set_threshold(10_000)  # By default the collector takes a fifth of the start, and often runs under load.
    if _glibc:  # Its heap for each thread buys nothing under the GIL, and costs 17 MB.
        _glibc.mallopt(M_ARENA_MAX, 1)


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
