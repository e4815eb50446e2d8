"""Who is acting now. Interfaces say so, and the audit trail and agents' versions read it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from runs_app import access

_ACTOR: ContextVar[access.Caller | None] = ContextVar("actor", default=None)


@contextmanager
def acting_as(caller: access.Caller | None) -> Iterator[None]:
    token = _ACTOR.set(caller)
    try:
        yield
    finally:
        _ACTOR.reset(token)


def current() -> access.Caller | None:
    """Return None in a worker and in a command on the server."""
    return _ACTOR.get()
