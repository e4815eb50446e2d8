"""Every write to a session happens inside `changing`: one lock, one transaction, and the events that tell of it."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from typing import Any

from django.db import connection, transaction
from django.utils import timezone

from sessions_app import index, live, shapes, statements
from sessions_app.models import Event, Session

# Called inside the transaction with each batch of new events, so that what follows from an event is stored with it.
subscribers: list[Callable[[Session, list[shapes.Frame]], None]] = []

_LOCKED = statements.Prepared(
    lambda pk: Session.objects.select_for_update(no_key=True).defer("metadata").filter(pk=pk), str
)
_sqlite_writer = threading.RLock()


class Change:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.now = timezone.now()
        self._events: list[Event] = []
        self._frames: list[shapes.Frame] = []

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
        self._frames.append(shapes.frame(event, data))
        return event.seq

    def flush(self) -> None:
        session = self.session
        created = bool(self._events) and self._events[0].seq == 1
        if self._events:
            statements.insert(self._events)
            session.updated_at = self.now
            if not created:
                tell(live.session_group(session.id), {"type": "events", "frames": self._frames})
            for subscriber in subscribers:
                subscriber(session, self._frames)
        changed = session.save_changes()
        if created or "title" in changed:
            index.set_title(session.id, session.title, replace=not created)
        if created or "title" in changed or "status" in changed:
            tell_owner(session)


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
    queue: AbstractContextManager[Any] = nullcontext()
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        queue = _sqlite_writer
    with queue, transaction.atomic():
        yield


def tell(group: str, message: dict[str, Any]) -> None:
    """Publish a hint once the transaction has committed."""
    transaction.on_commit(partial(live.publish, group, message))


def tell_owner(session: Session) -> None:
    tell(live.owner_group(session.owner_id), {"type": "session", "session": session.id})
