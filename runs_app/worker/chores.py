"""Short jobs that fall due with time, or that a process left undone when it died. Any worker may do any of them."""

import logging
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db.models import QuerySet
from django.utils import timezone

from runs_app import broker
from runs_app.actions import decisions, schedules
from runs_app.engine import subagents
from runs_app.models import Delivery, Run, Schedule, ToolCall
from runs_app.sandbox import pool
from runs_app.worker import errands
from runs_app.worker.process import WorkerProcess
from sessions_app import threads

logger = logging.getLogger(__name__)

Job = Callable[[], object]

BATCH = 100
LOOK_SECONDS = 0.9
TIDY_SECONDS = 60


class Agenda:
    def __init__(self, worker: WorkerProcess) -> None:
        self._worker = worker
        self._look_at = self._tidy_at = 0.0

    def due(self) -> Iterator[Job]:
        """Each job checks again, under its lock, that it is still to be done."""
        if (clock := time.monotonic()) < self._look_at:
            return
        self._look_at = clock + LOOK_SECONDS
        now, worker = timezone.now(), self._worker
        yield from _each(ToolCall.objects.filter(expires_at__lte=now), decisions.expire)
        yield from _each(Run.objects.filter(unreported=True), subagents.report)
        yield from _each(Schedule.objects.filter(next_at__lte=now), schedules.fire)
        yield from _each(errands.due(worker.id), partial(broker.send, task=broker.RUN_ERRAND), worker.errands.room())
        deliveries = Delivery.objects.filter(due_at__lte=now).order_by("due_at")
        yield from _each(deliveries, partial(broker.send, task=broker.DELIVER), worker.deliveries.room())
        if clock >= self._tidy_at:
            self._tidy_at = clock + TIDY_SECONDS
            yield pool.sweep


def do(job: Job) -> None:
    try:
        threads.tidily(job)
    except ObjectDoesNotExist:
        pass  # Deleted meanwhile.
    except Exception:
        logger.exception("A chore failed, and will be tried again")


def _each(rows: QuerySet[Any], job: Callable[[str], object], most: int = BATCH) -> list[Job]:
    return [partial(job, row_id) for row_id in rows.values_list("id", flat=True)[:most]]
