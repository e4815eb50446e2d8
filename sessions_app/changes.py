"""Every write to a session happens inside `changing`: one lock, one transaction, and the events that tell of it."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from sessions_app import labels, payloads
from sessions_app.db import pacing, statements, threads
from sessions_app.models import Event, Session
from sessions_app.pubsub import hub
from sessions_app.search import index

# Called inside the transaction with each batch of new events, so that what follows from an event is stored with it.
subscribers: list[Callable[[Session, list[payloads.Frame]], None]] = []

_LOCKED = statements.Prepared(
    lambda pk: Session.with_imports.select_for_update(no_key=True).defer("metadata").filter(pk=pk), str
)
SLICE_SECONDS = 0.05


class Change:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.now = timezone.now()
        self._events: list[Event] = []
        self._frames: list[payloads.Frame] = []

    def emit(self, kind: str, data: Mapping[str, Any], run_id: str = "", subject: str = "") -> int:
        """Add an event and return its number. With a `subject`, readers rebuild the data from that row."""
        self.session.last_seq += 1
        event = Event(
            session_id=self.session.id,
            seq=self.session.last_seq,
            type=kind,
            run_id=run_id,
            subject=subject,
            data=None if subject else data,
            at=self.now,
        )
        self._events.append(event)
        self._frames.append(payloads.frame(event, data))
        return event.seq

    def flush(self) -> None:
        session = self.session
        created = bool(self._events) and self._events[0].seq == 1
        if self._events:
            statements.insert(self._events)
            session.updated_at = self.now
            if not created:
                publish_on_commit(hub.session_group(session.id), {"type": "events", "frames": self._frames})
            for subscriber in subscribers:
                subscriber(session, self._frames)
        changed = session.save_changes()
        if created or "title" in changed:
            index.set_title(session.id, session.title, replace=not created)
        if created or "metadata" in changed:
            labels.store(session, replace=not created)
        if created or not {"title", "status", "importing"}.isdisjoint(changed):
            notify_owner(session)


@contextmanager
def changing(session_id: str) -> Iterator[Change]:
    """Lock the session, always before any of its runs or calls, so that writers cannot deadlock.

    Do not nest it for one session: pass the Change on. Raises Session.DoesNotExist.
    """
    with writing():
        change = Change(_LOCKED.get(session_id))
        yield change
        change.flush()


@contextmanager
def writing() -> Iterator[None]:
    """A transaction. On SQLite, whose own lock is polled with ever longer sleeps, this process's threads queue."""
    with pacing.transaction(), threads.write_lock(), transaction.atomic():
        yield


@contextmanager
def yielding_to_writers() -> Iterator[None]:
    """Pause after one transaction of many. SQLite has one writer and no queue, so others would not get the lock."""
    began, cpu = time.monotonic(), time.thread_time()
    with pacing.long_work():
        yield
    if not connection.in_atomic_block:
        pacing.give_way(time.thread_time() - cpu, time.monotonic() - began if connection.vendor == "sqlite" else 0)


def in_slices(steps: Iterator[None]) -> None:
    """Do long work in short transactions. The generator yields wherever what it has done so far may be committed."""
    while True:
        with yielding_to_writers(), writing():
            began = time.monotonic()
            for _ in steps:
                if time.monotonic() - began > (pacing.SHORTEST_WORK if pacing.is_busy() else SLICE_SECONDS):
                    break
            else:
                return


def publish_on_commit(group: str, message: dict[str, Any]) -> None:
    """Publish a hint once the transaction has committed."""
    transaction.on_commit(partial(hub.publish, group, message))


def notify_owner(session: Session) -> None:
    publish_on_commit(hub.owner_group(session.owner_id), {"type": "session", "session": session.id})
