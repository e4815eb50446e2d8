"""One query every few seconds tells all of a process's watchers whether they have missed a hint."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError

from sessions_app import threads
from sessions_app.models import Session

logger = logging.getLogger(__name__)

SECONDS = 2
BATCH = 500

# It is given its session's last event number: None if the session is gone, and 0 if the database is away.
Feeler = Callable[[int | None], None]

_feelers: dict[Feeler, str] = {}
_beating: asyncio.Task[None] | None = None


@contextmanager
def feeling(session_id: str, feeler: Feeler) -> Iterator[None]:
    global _beating
    _feelers[feeler] = session_id
    if _beating is None or _beating.done():
        _beating = asyncio.create_task(_beat())
    try:
        yield
    finally:
        del _feelers[feeler]


async def _beat() -> None:
    while _feelers:
        await asyncio.sleep(SECONDS)
        feelers = _feelers.copy()
        try:
            latest = await threads.read(_last_seqs, list(set(feelers.values())))
        except (OperationalError, InterfaceError) as error:
            logger.warning("Watchers wait for the database: %s", error)
            latest = dict.fromkeys(feelers.values(), 0)
        for feeler, session_id in feelers.items():
            feeler(latest.get(session_id))


def _last_seqs(ids: list[str]) -> dict[str, int]:
    latest: dict[str, int] = {}
    for start in range(0, len(ids), BATCH):
        latest.update(Session.objects.filter(id__in=ids[start : start + BATCH]).values_list("id", "last_seq"))
    return latest
