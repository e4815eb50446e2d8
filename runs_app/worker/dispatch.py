"""Finding the runs, deliveries and evaluations that wait, and starting those whose turn it is. It needs no broker."""

import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any

from django.db.models import F, OuterRef, Q, Subquery, Window
from django.db.models.functions import RowNumber
from django.utils import timezone

from runs_app import broker
from runs_app.engine import claims
from runs_app.models import Delivery, Run, Webhook
from runs_app.worker.process import DELIVERIES_PER_WEBHOOK, WorkerProcess
from runs_app.worker.slots import Candidate

AT_ONCE = 1000
DELIVERY_SECONDS = 0.9


def _runs(matching: Q) -> Iterable[tuple[Any, ...]]:
    """Every user's first run comes before anyone's second, so that no backlog hides another user's run."""
    if not Run.objects.filter(matching).exists():  # The usual case, and far cheaper to build.
        return []
    place = Window(RowNumber(), partition_by="session__owner", order_by=("-priority", "created_at"))
    runs = Run.objects.filter(id__in=Run.objects.filter(matching).values("id"))
    return runs.order_by(place, "created_at").values_list("id", "session__owner", "priority")[:AT_ONCE]


def _deliveries(now: datetime) -> Iterable[tuple[Any, ...]]:
    if not Delivery.objects.filter(due_at__lte=now).exists():
        return []
    owner = Subquery(Webhook.objects.filter(id=OuterRef("webhook")).values("owner"))  # The webhook may be gone.
    place = Window(RowNumber(), partition_by=F("webhook"), order_by="due_at")
    due = Delivery.objects.filter(due_at__lte=now).annotate(owner=owner, place=place)
    first = due.filter(place__lte=DELIVERIES_PER_WEBHOOK + 1).order_by("place", "due_at")
    return first.values_list("id", "owner", "webhook")[:AT_ONCE]


class Dispatcher:
    def __init__(self, worker: WorkerProcess) -> None:
        self._worker = worker
        self._threads = ThreadPoolExecutor(worker.runs.size + worker.deliveries.size, "swept")
        self._deliver_at = 0.0

    def dispatch(self, *, take_over: bool) -> None:
        """With `take_over`, the runs of workers whose lease has lapsed count as waiting."""
        worker, now = self._worker, timezone.now()
        if worker.runs.room():
            waiting = [*[claims.orphaned(worker.id)] * take_over, Q(wake_at__lte=now), Q(ready=True)]
            found = [row for matching in waiting for row in _runs(matching)]
            if found:
                self._learn_owners()
            for run_id in worker.runs.assign(Candidate(*row) for row in found):
                self._threads.submit(broker.run_here, run_id, broker.EXECUTE_RUN)
        else:
            worker.runs.backlog = True
        if worker.deliveries.room() and (worker.deliveries.backlog or time.monotonic() >= self._deliver_at):
            self._deliver_at = time.monotonic() + DELIVERY_SECONDS
            due = [Candidate(row_id, owner, group=webhook) for row_id, owner, webhook in _deliveries(now)]
            for delivery_id in worker.deliveries.assign(due):
                self._threads.submit(broker.run_here, delivery_id, broker.DELIVER)
        worker.evaluations.sweep(take_over=take_over)

    def _learn_owners(self) -> None:
        """A run that came by message has its slot before its claim names the owner, who would count as idle."""
        slots = self._worker.runs
        slots.backlog = True  # No more come in that way until `assign`.
        if unnamed := {slot.id: slot for slot in slots.taken.copy() if slot.owner is None}:
            for run_id, owner in Run.objects.filter(id__in=unnamed).values_list("id", "session__owner"):
                unnamed[run_id].owner = owner
