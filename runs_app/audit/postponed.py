"""Entries that wait in memory until the database takes writes again. The log has them, should the process end first."""

import logging
import time
from contextlib import suppress
from queue import Full, Queue
from threading import Lock, Thread

from django.db import Error, connection

from runs_app.models import AuditEntry
from sessions_app.changes import writing

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 5.0
MOST_WAITING = 10_000

waiting: Queue[AuditEntry] = Queue(MOST_WAITING)
_started = Lock()


def add(entry: AuditEntry, cause: Exception) -> None:
    logger.warning("An audit entry could not be stored yet (%s): %a by %a", cause, str(entry), entry.actor)
    with suppress(Full):
        waiting.put_nowait(entry)
    if _started.acquire(blocking=False):
        Thread(target=_store_all, name="audit", daemon=True).start()


def _store_all() -> None:
    while True:
        entry = waiting.get()
        while not _try_to_store(entry):
            time.sleep(PAUSE_SECONDS)
        waiting.task_done()


def _try_to_store(entry: AuditEntry) -> bool:
    entry.pk = None  # An insert whose commit failed has set it.
    try:
        with writing():
            entry.save()
    except Error:
        return False
    finally:
        connection.close()
    return True
