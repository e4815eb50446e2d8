"""Telling the workers to look at a run. A lost message costs a moment: their sweeps find the run anyway."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor

from django.db import transaction

from runs_app.celery import app
from sessions_app.changes import publish_on_commit
from sessions_app.pubsub import hub

logger = logging.getLogger(__name__)

EXECUTE_RUN = "agentsite.carry_run"
RUN_ERRAND = "agentsite.run_errand"
DELIVER = "agentsite.deliver"
STALE_SECONDS = 2

# On a thread of its own, so that a broker that is down holds up no request.
_sender = ThreadPoolExecutor(1, "announce")


def send_on_commit(row_id: str, task: str = EXECUTE_RUN) -> None:
    """Once the transaction has committed, offer the run, errand or delivery to any worker."""
    transaction.on_commit(lambda: _sender.submit(_send_if_fresh, row_id, task, time.monotonic()))


def notify_worker(run_id: str, about: str) -> None:
    """Once the transaction has committed, tell the worker that holds the run of a "cancel" or a "decision".

    Workers are also told of a new "evaluation", and that one of its runs has "ended".
    """
    publish_on_commit(hub.WORKERS, {"type": about, "run": run_id})


def send(row_id: str, task: str) -> None:
    try:
        app.send_task(task, (row_id,), retry=False, ignore_result=True)
    except Exception as error:
        logger.warning("The broker is unreachable; a sweep will find %s: %r", row_id, error)


def run_here(row_id: str, task: str) -> None:
    """Run the task on this thread, as a worker does with what its sweep finds. It needs no broker."""
    app.tasks[task].apply((row_id,))


def _send_if_fresh(row_id: str, task: str, announced_at: float) -> None:
    """A silent broker takes seconds to fail each message. A backlog would grow without end, and hold up the exit."""
    if time.monotonic() - announced_at < STALE_SECONDS:
        send(row_id, task)
