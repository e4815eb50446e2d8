"""Polls the database for all of a process's watchers: whether they have missed a hint, and may still watch."""

import asyncio
import logging
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar, cast

from django.db import InterfaceError, OperationalError

from sessions_app.db import threads
from sessions_app.models import Session

logger = logging.getLogger(__name__)

T = TypeVar("T")

SECONDS = 2
BATCH = 200
FAILED_CHECKS = 3


class Subscription(NamedTuple):
    """`notify` is given the session's last event number: None if the watch is over, and 0 if the database is away."""

    session_id: str
    allowed: Callable[[], bool]
    notify: Callable[[int | None], None]


_subscriptions: set[Subscription] = set()
_failures: dict[Subscription, int] = {}  # Checks in a row.
_polling: asyncio.Task[None] | None = None
_answers: ContextVar[dict[Hashable, Any]] = ContextVar("answers")


def once_per_poll(key: Hashable, read: Callable[[], T]) -> T:
    """Call `read`. Within a poll, the watchers that give the same key share one call."""
    answers = _answers.get({})
    if key not in answers:
        answers[key] = read()
    return cast(T, answers[key])


@contextmanager
def subscribed(subscription: Subscription) -> Iterator[None]:
    global _polling
    _subscriptions.add(subscription)
    if _polling is None or _polling.done():
        _polling = asyncio.create_task(_poll())
    try:
        yield
    finally:
        _subscriptions.remove(subscription)
        _failures.pop(subscription, None)


async def _poll() -> None:
    while _subscriptions:
        await asyncio.sleep(SECONDS)
        subscriptions = list(_subscriptions)
        found: dict[Subscription, int | None] = {}
        for start in range(0, len(subscriptions), BATCH):
            try:
                found |= await threads.read(_check, subscriptions[start : start + BATCH])
            except (OperationalError, InterfaceError) as error:
                logger.warning("Watchers wait for the database: %s", error)
                break
            except Exception:
                logger.exception("The check of watchers failed, and will be tried again")
        for subscription in subscriptions:
            try:
                subscription.notify(found.get(subscription, 0))
            except Exception:
                logger.exception("A watcher of the session %s failed", subscription.session_id)


def _check(subscriptions: list[Subscription]) -> dict[Subscription, int | None]:
    sessions = Session.objects.filter(id__in={subscription.session_id for subscription in subscriptions})
    latest = dict(sessions.values_list("id", "last_seq"))
    reset = _answers.set({})
    try:
        return {each: latest.get(each.session_id) if _is_allowed(each) else None for each in subscriptions}
    finally:
        _answers.reset(reset)


def _is_allowed(subscription: Subscription) -> bool:
    """A watch whose rights cannot be checked a few times in a row is over, unless the database is away."""
    try:
        allowed = subscription.allowed()
    except (OperationalError, InterfaceError):
        raise
    except Exception:
        logger.exception("The rights of a watcher of the session %s could not be checked", subscription.session_id)
        _failures[subscription] = _failures.get(subscription, 0) + 1
        return _failures[subscription] < FAILED_CHECKS
    _failures.pop(subscription, None)
    return allowed
