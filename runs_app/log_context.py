"""The ids that each log line of a Celery task carries."""

from collections.abc import Mapping
from contextvars import ContextVar

_ids: ContextVar[dict[str, str]] = ContextVar("log_ids")


def begin(**ids: str) -> None:
    """They hold until this thread's next task, and so also for what Celery logs of this one's failure."""
    _ids.set(ids)


def add(**ids: str) -> None:
    """In place, so that the Celery thread learns what the event loop found out."""
    _ids.get({}).update(ids)


def current() -> Mapping[str, str]:
    return _ids.get({})
