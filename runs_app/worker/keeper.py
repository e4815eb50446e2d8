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

from django.conf import settings
from django.db import Error, connection
from django.db.models import Exists, OuterRef
from django.db.models.functions import Now

from runs_app.engine import line
from runs_app.models import Run, ToolCall, Worker
from runs_app.worker import chores, retries
from runs_app.worker.dispatch import Dispatcher
from runs_app.worker.process import WorkerProcess
from sessions_app import threads
from sessions_app.changes import changing, writing
from sessions_app.statements import Prepared

logger = logging.getLogger(__name__)

TICK = 0.5
SHORTEST_PAUSE = 0.02

_HELD = Prepared(
    lambda worker_id: (
        Run.objects.filter(worker=worker_id)
        .annotate(approved=Exists(ToolCall.objects.filter(run=OuterRef("pk"), status=ToolCall.Status.PENDING)))
        .values_list("id", "claim", "session", "status", "approved")
    ),
    str,
)


class Keeper(threading.Thread):
    def __init__(self, worker: WorkerProcess) -> None:
        super().__init__(name="keeper", daemon=True)
        self._worker = worker
        self._lease: float = settings.AGENTSITE_LEASE_SECONDS
        self._renew_at = 0.0
        self._take_over_at = 0.0
        self._stopping = threading.Event()
        self._stall_seconds = max(self._lease + 5, 10)  # Longer than a wait for a lock or a connection can be.
        self._pinged_at: float | None = None
        self._dispatcher = Dispatcher(worker)
        self._chores = ThreadPoolExecutor(1, "chores")
        self._chore = self._chores.submit(lambda: None)
        self._agenda = chores.Agenda(worker)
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
        threads.tidily(Worker.objects.filter(id=self._worker.id).delete)

    def _tick(self) -> None:
        worker = self._worker
        self._check_progress()
        if worker.stalled:
            return
        self._renew()
        self._check_held()
        if self._chore.done() and not worker.draining:
            for job in self._agenda.due():
                self._chore = self._chores.submit(chores.do, job)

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
        """Compare the runs that this process carries with those that the database says it does."""
        worker = self._worker
        taken, carries = worker.runs.ids(), worker.carries.copy()
        held = {row[:2]: row[2:] for row in _HELD.all(worker.id)}
        for carry in carries:
            row = held.get((carry.claim.run_id, carry.claim.number))
            if row is None or row[1] == Run.Status.CANCELLING:
                worker.loop.call_soon_threadsafe(carry.interrupt)
            elif row[2]:
                worker.loop.call_soon_threadsafe(carry.journal.news.set)
        taken |= worker.runs.ids()
        for (run_id, number), row in held.items():
            if run_id not in taken:
                self._chores.submit(threads.tidily, partial(_let_go, row[0], run_id, number))


def _report(error: Exception, last: str) -> str:
    """Log the error unless it is of the same kind as the last, and return its kind."""
    kind = "outage" if isinstance(error, Error) and retries.is_passing(error) else type(error).__name__
    if kind == last:
        return kind
    if kind == "outage":
        logger.warning("The worker cannot reach the database, and keeps trying: %r", error)
    else:
        logger.error("The worker failed to renew its lease or to look for work, and keeps trying", exc_info=error)
    return kind


def _let_go(session_id: str, run_id: str, number: int) -> None:
    """Offer again a run that was claimed here and is not carried, as when the claim's confirmation was lost."""
    with changing(session_id):
        if run := Run.objects.filter(id=run_id, claim=number, worker__isnull=False).first():
            line.offer(run)
