"""Observers, and the hooks of sessions and runs. Each follows the commits on a thread of its own."""

import copy
import inspect
import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

from asgiref.sync import async_to_sync
from django.db import DEFAULT_DB_ALIAS, connections, transaction

from runs_app import scopes
from runs_app.hooks.registry import HOOKS, OBSERVERS, TIMEOUT, Moment, RunEvent, SessionEvent
from runs_app.tools.scope import RunScope
from runs_app.user_code import db_scope
from sessions_app import changes
from sessions_app.models import Session
from sessions_app.payloads import Frame

logger = logging.getLogger(__name__)

MOMENTS: dict[str, Moment] = {
    "session.created": "session_start",
    "session.ended": "session_end",
    "run.started": "run_start",
    "run.ended": "run_end",
}

_lanes: dict[int, ThreadPoolExecutor] = {}  # By id, since a callable object need not be hashable.


def catch_up(seconds: float) -> None:
    """Before the process exits: wait for what is queued."""
    wait([lane.submit(lambda: None) for lane in tuple(_lanes.values())], seconds)


def _on_events(session: Session, frames: list[Frame]) -> None:
    if session.purpose == Session.Purpose.EVALUATION:  # They may reach outside, as webhooks do.
        return
    if OBSERVERS or any(HOOKS[moment] for moment in MOMENTS.values()):
        hooked = {frame["run"] for frame in frames if frame["type"] in MOMENTS and HOOKS[MOMENTS[frame["type"]]]}
        transaction.on_commit(partial(_dispatch, frames, {run: scopes.read(session, run) for run in hooked}))


def _dispatch(frames: list[Frame], by_run: dict[str | None, RunScope]) -> None:
    for frame in frames:
        for function in OBSERVERS:
            _queue(function, copy.deepcopy(frame))
        if moment := MOMENTS.get(frame["type"]):
            for function in HOOKS[moment]:
                if not (scope := by_run[frame["run"]]).isolated:
                    _queue(function, _event(frame, **scope.for_hook()))


def _event(frame: Frame, **scope: Any) -> SessionEvent | RunEvent:
    if not frame["run"]:
        return SessionEvent(frame["session"], **scope)
    if frame["type"] == "run.started":
        return RunEvent(frame["session"], frame["run"], **scope)
    run, usage = frame["data"], frame["data"]["usage"]
    took = datetime.fromisoformat(run["ended_at"]) - datetime.fromisoformat(run["started_at"] or run["ended_at"])
    tokens = usage["input_tokens"] + usage["output_tokens"]
    return RunEvent(frame["session"], run["id"], run["end_reason"], run["turns"], tokens, took.total_seconds(), **scope)


def _queue(function: Callable[..., Any], event: object) -> None:
    lane = _lanes.get(id(function)) or _lanes.setdefault(id(function), ThreadPoolExecutor(1, "observer"))
    with suppress(RuntimeError):  # The interpreter is exiting.
        lane.submit(_call, function, event)


def _call(function: Callable[..., Any], event: object) -> None:
    scope, done = db_scope.Scope(), threading.Event()
    db_scope.current.set(scope)
    watch = partial(_limit_transactions, function, connections[DEFAULT_DB_ALIAS], scope, done)
    threading.Thread(target=watch, name="observer-limit", daemon=True).start()
    try:
        (async_to_sync(function) if inspect.iscoroutinefunction(function) else function)(event)
    except BaseException:
        logger.exception("The observer %r failed", function)
    finally:
        done.set()
        db_scope.close_all()
        for used in connections.all(initialized_only=True):  # They are bound to this call's scope.
            del connections[used.alias]


def _limit_transactions(function: object, database: Any, scope: db_scope.Scope, done: threading.Event) -> None:
    """Roll back a transaction that stays open for too long. Outside one, an observer may take any time."""
    seconds, last = 0, None
    while not done.wait(1):
        current = database.run_on_commit if database.in_atomic_block else None  # Each transaction has its own list.
        seconds, last = seconds + 1 if current is not None and current is last else 0, current
        if seconds >= TIMEOUT:
            logger.error("The observer %r kept a transaction open for %g s. It is rolled back.", function, TIMEOUT)
            scope.revoke()
            return


changes.subscribers.append(_on_events)
