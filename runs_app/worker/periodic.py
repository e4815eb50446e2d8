"""Short jobs that fall due with time, or that a process left undone when it died. Any worker may do any of them."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db.models import QuerySet
from django.utils import timezone

from runs_app import broker
from runs_app.actions import decisions, schedules
from runs_app.conf import app_settings
from runs_app.engine import disabled_accounts, ending, subagents
from runs_app.models import Run, Schedule, ToolCall
from runs_app.repositories import mirrors
from runs_app.sandbox import pool
from runs_app.worker import email_sender, follow_up_jobs, job_slots
from runs_app.worker.process import WorkerProcess
from runs_app.worker.retention import RetentionJob
from sessions_app.changes import yielding_to_writers
from sessions_app.db import threads
from sessions_app.search import index

logger = logging.getLogger(__name__)

Job = Callable[[], object]

BATCH = 100
POLL_SECONDS = 0.9
CLEANUP_SECONDS = 60
ACCOUNTS_SHARE = 0.005  # Of the time, for the search for disabled accounts' work.
ACCOUNTS_SECONDS = 5  # Between two such searches, at most.


class PeriodicJobs:
    def __init__(self, worker: WorkerProcess) -> None:
        self._worker = worker
        self._poll_at = self._cleanup_at = self._accounts_at = 0.0
        self._errand_threads = ThreadPoolExecutor(job_slots.SLOTS, "swept-job")
        self._retention = RetentionJob()
        self._email_thread = ThreadPoolExecutor(1, "email")
        self._sending: Future[None] | None = None

    def due(self) -> Iterator[Job]:
        """Each job checks again, under its lock, that it is still to be done."""
        if (clock := time.monotonic()) < self._poll_at:
            return
        self._poll_at = clock + POLL_SECONDS
        now, worker = timezone.now(), self._worker
        yield from _each(_ids(ToolCall.objects.filter(expires_at__lte=now)), decisions.expire)
        yield from _each(_ids(Run.objects.filter(unreported=True)), subagents.report)
        yield from _each(list(ending.abandoned().values_list("parent_call", flat=True)[:BATCH]), _cancel_subagent)
        yield from _each(self._sessions_of_disabled_accounts(), disabled_accounts.stop)
        yield from _each(_ids(Schedule.objects.filter(next_at__lte=now)), schedules.fire)
        yield from _each(_ids(follow_up_jobs.due(worker.id, now))[: worker.errands.room()], self._start_errand)
        if app_settings.AGENTSITE_SEND_EMAIL and email_sender.due().exists():
            yield self._start_sending
        if clock >= self._retention.due_at:
            yield self._retention
        if clock >= self._cleanup_at:
            self._cleanup_at = clock + CLEANUP_SECONDS
            yield pool.sweep
            yield mirrors.sweep
            yield index.catch_up_soon

    def _sessions_of_disabled_accounts(self) -> list[str]:
        """The query reads every unended run, so it is made less often where thousands of them wait."""
        if (began := time.monotonic()) < self._accounts_at:
            return []
        if not (found := disabled_accounts.sessions_at_work()):
            self._accounts_at = began + min((time.monotonic() - began) / ACCOUNTS_SHARE, ACCOUNTS_SECONDS)
        return found

    def _start_sending(self) -> None:
        """A slow mail server holds up only its own thread."""
        if self._sending is None or self._sending.done():
            self._sending = self._email_thread.submit(run_job, email_sender.send_due)

    def _start_errand(self, errand_id: str) -> None:
        self._errand_threads.submit(broker.run_here, errand_id, broker.RUN_ERRAND)


def run_job(job: Job) -> None:
    try:
        threads.closing_connections(job)
    except ObjectDoesNotExist:
        pass  # Deleted meanwhile.
    except Exception:
        logger.exception("A periodic job failed, and will be tried again")


def _cancel_subagent(call_id: str) -> None:
    with yielding_to_writers():
        ending.cancel_subagent(call_id)


def _ids(rows: QuerySet[Any]) -> list[str]:
    return list(rows.values_list("id", flat=True)[:BATCH])


def _each(ids: list[str], job: Callable[[str], object]) -> list[Job]:
    return [partial(job, row_id) for row_id in ids]
