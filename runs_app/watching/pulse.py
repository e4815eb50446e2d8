"""Every few seconds, this tells all of a process's watchers whether they have missed a hint, and may still watch."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from django.db import InterfaceError, OperationalError

from sessions_app import threads
from sessions_app.models import Session

logger = logging.getLogger(__name__)

SECONDS = 2
BATCH = 200
FAILED_CHECKS = 3


class Feeler(NamedTuple):
    """`feel` is given the session's last event number: None if the watch is over, and 0 if the database is away."""

    session_id: str
    allowed: Callable[[], bool]
    feel: Callable[[int | None], None]


_feelers: set[Feeler] = set()
_failures: dict[Feeler, int] = {}  # Checks in a row.
_beating: asyncio.Task[None] | None = None


@contextmanager
def feeling(feeler: Feeler) -> Iterator[None]:
    global _beating
    _feelers.add(feeler)
    if _beating is None or _beating.done():
        _beating = asyncio.create_task(_beat())
    try:
        yield
    finally:
        _feelers.remove(feeler)
        _failures.pop(feeler, None)


async def _beat() -> None:
    while _feelers:
        await asyncio.sleep(SECONDS)
        feelers = list(_feelers)
        found: dict[Feeler, int | None] = {}
        for start in range(0, len(feelers), BATCH):
            try:
                found |= await threads.read(_look, feelers[start : start + BATCH])
            except (OperationalError, InterfaceError) as error:
                logger.warning("Watchers wait for the database: %s", error)
                break
            except Exception:
                logger.exception("The check of watchers failed, and will be tried again")
        for feeler in feelers:
            try:
                feeler.feel(found.get(feeler, 0))
            except Exception:
                logger.exception("A watcher of the session %s failed", feeler.session_id)


def _look(feelers: list[Feeler]) -> dict[Feeler, int | None]:
    sessions = Session.objects.filter(id__in={feeler.session_id for feeler in feelers})
    latest = dict(sessions.values_list("id", "last_seq"))
    return {feeler: latest.get(feeler.session_id) if _is_allowed(feeler) else None for feeler in feelers}


def _is_allowed(feeler: Feeler) -> bool:
    """A watch whose rights cannot be checked a few times in a row is over, unless the database is away."""
    try:
        allowed = feeler.allowed()
    except (OperationalError, InterfaceError):
        raise
    except Exception:
        logger.exception("The rights of a watcher of the session %s could not be checked", feeler.session_id)
        _failures[feeler] = _failures.get(feeler, 0) + 1
        return _failures[feeler] < FAILED_CHECKS
    _failures.pop(feeler, None)
    return allowed
