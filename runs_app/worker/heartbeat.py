"""The thread that renews a worker's lease and makes up for every lost message.

It is a thread of its own, so that neither a busy event loop nor a wait for a session's lock can cost the lease.
But a worker whose event loop or database threads have stopped lets its lease lapse, so that its runs pass on.
"""

import logging
import math
import os
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from functools import partial

from django.db import Error, connection
from django.db.models import Exists, OuterRef
from django.db.models.functions import Now

from runs_app.conf import app_settings
from runs_app.engine import queue
from runs_app.models import Run, ToolCall, Worker
from runs_app.worker import periodic
from runs_app.worker.dispatch import Dispatcher
from runs_app.worker.process import WorkerProcess
from sessions_app.changes import changing, writing
from sessions_app.db import threads

logger = logging.getLogger(__name__)

TICK = 0.5
SHORTEST_PAUSE = 0.02


class Heartbeat(threading.Thread):
    def __init__(self, worker: WorkerProcess) -> None:
        super().__init__(name="heartbeat", daemon=True)
        self._worker = worker
        self._lease: float = app_settings.AGENTSITE_LEASE_SECONDS
        self._renew_at = 0.0
        self._take_over_at = 0.0
        self._stopping = threading.Event()
        self._stall_seconds = max(self._lease + 5, 10)  # Longer than a wait for a lock or a connection can be.
        self._pinged_at: float | None = None
        self._dispatcher = Dispatcher(worker)
        self._job_thread = ThreadPoolExecutor(1, "periodic")
        self._job = self._job_thread.submit(lambda: None)
        self._periodic = periodic.PeriodicJobs(worker)
        self.leased = threading.Event()

    def run(self) -> None:
        threads.leave_pool()
        failure, tick_at = "", 0.0
        while not self._stopping.is_set():
            began = time.monotonic()
            self._worker.wake.clear()
            try:
                if began >= tick_at:
                    tick_at = began + min(TICK, self._lease / 4)
                    self._tick()
                self._dispatch()
                failure = ""
            except Exception as error:
                failure = _report(error, failure)
                self._renew_at = -math.inf
                connection.close()
            # However often it is woken, looking for work takes a fifth of this thread's time at most.
            self._stopping.wait(min(max(4 * (time.monotonic() - began), SHORTEST_PAUSE), tick_at - time.monotonic()))
            self._worker.wake.wait(tick_at - time.monotonic())
        connection.close()

    def stop(self) -> None:
        """Give up the lease, so that any run that could not be handed back passes on at once."""
        self._stopping.set()
        self._worker.wake.set()
        self.join(2)
        threads.closing_connections(Worker.objects.filter(id=self._worker.id).delete)

    def _tick(self) -> None:
        worker = self._worker
        self._check_progress()
        if worker.stalled:
            return
        self._renew()
        self._check_held()
        if self._job.done() and not worker.draining:
            for job in self._periodic.due():
                self._job = self._job_thread.submit(periodic.run_job, job)

    def _check_progress(self) -> None:
        now = time.monotonic()
        if (pinged_at := self._pinged_at) is None:
            self._pinged_at = pinged_at = now
            self._worker.loop.call_soon_threadsafe(setattr, self, "_pinged_at", None)
        stalled = max(now - pinged_at, threads.stalled_seconds()) > self._stall_seconds
        if stalled and not self._worker.stalled:
            part = "event loop" if now - pinged_at > self._stall_seconds else "database threads"
            logger.error(
                "The worker's %s made no progress for %g s. It lets its lease lapse.", part, self._stall_seconds
            )
        self._worker.stalled = stalled

    def _dispatch(self) -> None:
        if not (self._worker.draining or self._worker.stalled) and self._renew_at > 0:
            self._dispatcher.dispatch(take_over=time.monotonic() >= self._take_over_at)

    def _renew(self) -> None:
        if time.monotonic() < self._renew_at:
            return
        until = Now() + timedelta(seconds=self._lease)
        with writing():
            if not Worker.objects.filter(id=self._worker.id).update(lease_until=until):
                Worker.objects.filter(lease_until__lt=Now() - timedelta(hours=1)).delete()
                about = {"host": socket.gethostname(), "pid": os.getpid(), "concurrency": self._worker.concurrency}
                Worker.objects.create(id=self._worker.id, lease_until=until, **about)
        now = time.monotonic()
        if self.leased.is_set() and now > self._renew_at + self._lease / 2:
            # What held this renewal up may have held up everyone's. The other workers get a moment to renew.
            self._take_over_at = now + self._lease / 2
        self._renew_at = now + self._lease / 5
        self.leased.set()

    def _check_held(self) -> None:
        """Compare the runs that this process executes with those that the database says it does."""
        worker = self._worker
        taken, runners = worker.runs.ids(), worker.runners.copy()
        approved = Exists(ToolCall.objects.filter(run=OuterRef("pk"), status=ToolCall.Status.PENDING))
        rows = Run.objects.filter(worker=worker.id).values_list("id", "claim", "session", "status", approved)
        held = {row[:2]: row[2:] for row in rows}
        for runner in runners:
            row = held.get((runner.claim.run_id, runner.claim.number))
            if row is None or row[1] == Run.Status.CANCELLING:
                worker.loop.call_soon_threadsafe(runner.interrupt)
            elif row[2]:
                worker.loop.call_soon_threadsafe(runner.journal.news.set)
        taken |= worker.runs.ids()
        for (run_id, number), row in held.items():
            if run_id not in taken:
                self._job_thread.submit(threads.closing_connections, partial(_release, row[0], run_id, number))


def _report(error: Exception, last: str) -> str:
    """Log the error unless it is of the same kind as the last, and return its kind."""
    kind = "outage" if isinstance(error, Error) and threads.is_transient(error) else type(error).__name__
    if kind == last:
        return kind
    if kind == "outage":
        logger.warning("The worker cannot reach the database, and keeps trying: %r", error)
    else:
        logger.error("The worker failed to renew its lease or to look for work, and keeps trying", exc_info=error)
    return kind


def _release(session_id: str, run_id: str, number: int) -> None:
    """Offer again a run that was claimed here and has no runner, as when the claim's confirmation was lost."""
    with changing(session_id):
        if run := Run.objects.filter(id=run_id, claim=number, worker__isnull=False).first():
            queue.mark_ready(run)
