"""Who is acting now. Interfaces say so, and the audit trail and agents' versions read it."""

from collections.abc import Iterator
from contextlib import contextmanager

from asgiref.local import Local

from runs_app import access

# Not a ContextVar: a callback or a task that a request hands to the worker's event loop would inherit that.
_acting = Local(thread_critical=True)


@contextmanager
def acting_as(caller: access.Caller | None) -> Iterator[None]:
    """Name the caller for what this thread does within the block."""
    before, _acting.caller = current(), caller
    try:
        yield
    finally:
        _acting.caller = before


def current() -> access.Caller | None:
    """Return None in a worker and in a command on the server."""
    return getattr(_acting, "caller", None)
