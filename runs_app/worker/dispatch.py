"""Finding the runs and deliveries that wait, and starting those whose turn it is. This needs no broker."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any

from django.db.models import F, OuterRef, Q, QuerySet, Subquery, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from runs_app import tasks
from runs_app.engine import claims
from runs_app.models import Delivery, Run, Webhook
from runs_app.worker.process import DELIVERIES_PER_WEBHOOK, WorkerProcess
from runs_app.worker.slots import Candidate
from sessions_app.statements import Prepared

AT_ONCE = 1000
DELIVERY_SECONDS = 0.9


def _runs(matching: Q) -> QuerySet[Any, tuple[Any, ...]]:
    """Every user's first run comes before anyone's second, so that no backlog hides another user's run."""
    place = Window(RowNumber(), partition_by="session__owner", order_by=("-priority", "created_at"))
    runs = Run.objects.filter(id__in=Run.objects.filter(matching).values("id"))
    return runs.order_by(place, "created_at").values_list("id", "session__owner", "priority")[:AT_ONCE]


def _deliveries(now: datetime) -> QuerySet[Any, tuple[Any, ...]]:
    owner = Subquery(Webhook.objects.filter(id=OuterRef("webhook")).values("owner"))  # The webhook may be gone.
    place = Window(RowNumber(), partition_by=F("webhook"), order_by="due_at")
    due = Delivery.objects.filter(due_at__lte=now).annotate(owner=owner, place=place)
    first = due.filter(place__lte=DELIVERIES_PER_WEBHOOK + 1).order_by("place", "due_at")
    return first.values_list("id", "owner", "webhook")[:AT_ONCE]


_ORPHANED = Prepared(lambda worker_id: _runs(claims.orphaned(worker_id)), str)
_WOKEN = Prepared(lambda now: _runs(Q(wake_at__lte=now)), datetime)
_READY = Prepared(lambda: _runs(Q(ready=True)))
_DELIVERIES = Prepared(_deliveries, datetime)


class Dispatcher:
    def __init__(self, worker: WorkerProcess) -> None:
        self._worker = worker
        self._threads = ThreadPoolExecutor(worker.runs.size + worker.deliveries.size, "swept")
        self._deliver_at = 0.0

    def dispatch(self, *, take_over: bool) -> None:
        """With `take_over`, the runs of workers whose lease has lapsed count as waiting."""
        worker, now = self._worker, timezone.now()
        if worker.runs.room():
            found = [*(_ORPHANED.all(worker.id) if take_over else []), *_WOKEN.all(now), *_READY.all()]
            for run_id in worker.runs.assign(Candidate(*row) for row in found):
                self._threads.submit(tasks.carry_run.apply, (run_id,))
        else:
            worker.runs.backlog = True
        if worker.deliveries.room() and (worker.deliveries.backlog or time.monotonic() >= self._deliver_at):
            self._deliver_at = time.monotonic() + DELIVERY_SECONDS
            due = [Candidate(row_id, owner, group=webhook) for row_id, owner, webhook in _DELIVERIES.all(now)]
            for delivery_id in worker.deliveries.assign(due):
                self._threads.submit(tasks.deliver.apply, (delivery_id,))
