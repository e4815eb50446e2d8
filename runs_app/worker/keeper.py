"""The thread that renews a worker's lease and makes up for every lost message.

It is a thread of its own, so that neither a busy event loop nor a wait for a session's lock can cost the lease.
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
from django.db import connection
from django.db.models import Exists, OuterRef
from django.db.models.functions import Now

from runs_app import tasks
from runs_app.engine import claims, line
from runs_app.models import Run, ToolCall, Worker
from runs_app.worker import chores
from runs_app.worker.process import WorkerProcess
from sessions_app import threads
from sessions_app.changes import changing, writing
from sessions_app.statements import Prepared

logger = logging.getLogger(__name__)

TICK = 0.5
SWEPT_AT_ONCE = 500

_HELD = Prepared(
    lambda worker_id: (
        Run.objects.filter(worker=worker_id)
        .annotate(approved=Exists(ToolCall.objects.filter(run=OuterRef("pk"), status=ToolCall.Status.PENDING)))
        .values_list("id", "claim", "session", "status", "approved")
    ),
    str,
)
_ORPHANED = Prepared(
    lambda worker_id: Run.objects.filter(claims.orphaned(worker_id)).values_list("id")[:SWEPT_AT_ONCE], str
)
_READY = Prepared(lambda: Run.objects.filter(ready=True).order_by("created_at").values_list("id")[:SWEPT_AT_ONCE])


class Keeper(threading.Thread):
    def __init__(self, worker: WorkerProcess) -> None:
        super().__init__(name="keeper", daemon=True)
        self._worker = worker
        self._lease: float = settings.AGENTSITE_LEASE_SECONDS
        self._renew_at = 0.0
        self._take_over_at = 0.0
        self._stopping = threading.Event()
        self._carriers = ThreadPoolExecutor(worker.concurrency, "swept-run")
        self._chores = ThreadPoolExecutor(1, "chores")
        self._chore = self._chores.submit(lambda: None)
        self._agenda = chores.Agenda(worker)
        self.leased = threading.Event()

    def run(self) -> None:
        threads.leave_pool()
        failing = False
        while not self._stopping.is_set():
            try:
                self._renew()
                self._check_held()
                self._sweep()
                failing = False
            except Exception as error:
                if not failing:
                    logger.warning("The worker cannot reach the database, and keeps trying: %r", error)
                failing = True
                self._renew_at = -math.inf
                connection.close()
            self._stopping.wait(min(TICK, self._lease / 4))
        connection.close()

    def stop(self) -> None:
        """Give up the lease, so that any run that could not be handed back passes on at once."""
        self._stopping.set()
        self.join(2)
        threads.tidily(Worker.objects.filter(id=self._worker.id).delete)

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
        taken, carries = set(worker.taken.copy()), worker.carries.copy()
        held = {row[:2]: row[2:] for row in _HELD.all(worker.id)}
        for carry in carries:
            row = held.get((carry.claim.run_id, carry.claim.number))
            if row is None or row[1] == Run.Status.CANCELLING:
                worker.loop.call_soon_threadsafe(carry.interrupt)
            elif row[2]:
                worker.loop.call_soon_threadsafe(carry.journal.news.set)
        taken.update(worker.taken.copy())
        for (run_id, number), row in held.items():
            if run_id not in taken:
                self._chores.submit(threads.tidily, partial(_let_go, row[0], run_id, number))

    def _sweep(self) -> None:
        """Take up runs that need a worker, as many as there is room for. This needs no broker."""
        worker = self._worker
        room = 0 if worker.draining else worker.concurrency - len(worker.taken)
        if room > 0:
            found = [*(_ORPHANED.all(worker.id) if self._may_take_over() else []), *_READY.all()]
            for run_id in {run_id for (run_id,) in found[:room]} - set(worker.taken.copy()):
                self._carriers.submit(tasks.carry_run.apply, (run_id,))
        if self._chore.done() and not worker.draining:
            for job in self._agenda.due():
                self._chore = self._chores.submit(chores.do, job)

    def _may_take_over(self) -> bool:
        return time.monotonic() >= self._take_over_at


def _let_go(session_id: str, run_id: str, number: int) -> None:
    """Offer again a run that was claimed here and is not carried, as when the claim's confirmation was lost."""
    with changing(session_id):
        if run := Run.objects.filter(id=run_id, claim=number, worker__isnull=False).first():
            line.offer(run)
