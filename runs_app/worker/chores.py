"""Short jobs that fall due with time, or that a process left undone when it died. Any worker may do any of them."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial
from typing import Any

from django.core.exceptions import ObjectDoesNotExist
from django.db.models import QuerySet
from django.utils import timezone

from runs_app import tasks
from runs_app.actions import decisions, schedules
from runs_app.engine import disabled, subagents
from runs_app.models import Run, Schedule, ToolCall
from runs_app.sandbox import pool
from runs_app.worker import errands, side
from runs_app.worker.process import WorkerProcess
from sessions_app import index, threads
from sessions_app.statements import Prepared

logger = logging.getLogger(__name__)

Job = Callable[[], object]

BATCH = 100
LOOK_SECONDS = 0.9
TIDY_SECONDS = 60


def _ids(rows: QuerySet[Any]) -> QuerySet[Any, tuple[str]]:
    return rows.values_list("id")[:BATCH]


_EXPIRED = Prepared(lambda now: _ids(ToolCall.objects.filter(expires_at__lte=now)), datetime)
_UNREPORTED = Prepared(lambda: _ids(Run.objects.filter(unreported=True)))
_SCHEDULES = Prepared(lambda now: _ids(Schedule.objects.filter(next_at__lte=now)), datetime)
_ERRANDS = Prepared(lambda worker_id, now: _ids(errands.due(worker_id, now)), str, datetime)


class Agenda:
    def __init__(self, worker: WorkerProcess) -> None:
        self._worker = worker
        self._look_at = self._tidy_at = 0.0
        self._side = ThreadPoolExecutor(side.SLOTS, "swept-job")

    def due(self) -> Iterator[Job]:
        """Each job checks again, under its lock, that it is still to be done."""
        if (clock := time.monotonic()) < self._look_at:
            return
        self._look_at = clock + LOOK_SECONDS
        now, worker = timezone.now(), self._worker
        yield from _each(_EXPIRED.all(now), decisions.expire)
        yield from _each(_UNREPORTED.all(), subagents.report)
        yield from _each(disabled.sessions_at_work(), disabled.stop)
        yield from _each(_SCHEDULES.all(now), schedules.fire)
        yield from _each(_ERRANDS.all(worker.id, now)[: worker.errands.room()], self._here(tasks.run_errand))
        if clock >= self._tidy_at:
            self._tidy_at = clock + TIDY_SECONDS
            yield pool.sweep
            yield index.catch_up_soon

    def _here(self, task: Any) -> Callable[[str], object]:
        """Starts the task in this process, since the broker may be away."""
        return lambda row_id: self._side.submit(task.apply, (row_id,))


def do(job: Job) -> None:
    try:
        threads.tidily(job)
    except ObjectDoesNotExist:
        pass  # Deleted meanwhile.
    except Exception:
        logger.exception("A chore failed, and will be tried again")


def _each(rows: list[tuple[str]], job: Callable[[str], object]) -> list[Job]:
    return [partial(job, row_id) for (row_id,) in rows]
