"""The warm checkouts under AGENTSITE_HOME. Their locks are the kernel's, so a dead worker holds none."""

import fcntl
import itertools
import logging
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from runs_app.conf import app_settings
from runs_app.sandbox import disk
from runs_app.sandbox.checkout import Checkout
from sessions_app.db import threads
from sessions_app.models import Session

logger = logging.getLogger(__name__)

IDLE_SECONDS = 24 * 3600


@contextmanager
def borrow(session_id: str) -> Iterator[Checkout]:
    """The session's checkout, or a further one while a frozen worker or a cancelled call still has that."""
    _root().mkdir(mode=0o700, exist_ok=True)
    for number in itertools.count():
        place = _root() / f"{session_id}.{number}"
        place.mkdir(exist_ok=True)
        with _lock(place) as locked:
            if locked:
                os.utime(place)
                yield Checkout(place)
                return


def sweep() -> None:
    """Remove the checkouts of deleted sessions, those idle for a day, and the oldest beyond the allowed number."""
    used: dict[Path, float] = {}
    for place in _root().glob("*.*"):
        with suppress(FileNotFoundError):
            used[place] = place.stat().st_mtime
    if not used:
        return
    sessions = Session.objects.filter(id__in={place.stem for place in used}).values_list("id", flat=True)
    living = threads.read_now(lambda: set(sessions))
    fresh = [place for place in used if place.stem in living and used[place] > time.time() - IDLE_SECONDS]
    kept = sorted(fresh, key=used.__getitem__)[-app_settings.AGENTSITE_SHELL_CHECKOUTS :]
    for place in used.keys() - kept:
        try:
            with _lock(place) as locked:
                if locked:
                    disk.remove(place)
        except (OSError, subprocess.CalledProcessError) as error:
            logger.warning("The checkout %s could not be removed: %s", place, error)


def _root() -> Path:
    return Path(app_settings.AGENTSITE_HOME, "checkouts")


@contextmanager
def _lock(place: Path) -> Iterator[bool]:
    descriptor, locked = None, False
    try:
        with suppress(BlockingIOError, FileNotFoundError):
            descriptor = os.open(place, os.O_RDONLY | os.O_DIRECTORY)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            locked = os.path.samestat(os.fstat(descriptor), place.stat())  # A sweep may have removed it just now.
        yield locked
    finally:
        if descriptor is not None:
            os.close(descriptor)
