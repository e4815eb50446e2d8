"""The Celery tasks. A message only says which row to look at, so it may come late, twice or never.

Each hands its work to the process's event loop and waits, so that an exception without a name reaches Celery.
"""

import asyncio
from collections.abc import Coroutine
from functools import partial
from typing import Any

from celery import shared_task

from runs_app import broker, log_context
from runs_app.worker import errands
from runs_app.worker.process import WorkerProcess


@shared_task(name=broker.CARRY_RUN, ignore_result=True)
def carry_run(run_id: str) -> None:
    log_context.begin(run_id=run_id)
    _wait_for(_worker().carry(run_id))


@shared_task(name=broker.RUN_ERRAND, ignore_result=True)
def run_errand(errand_id: str) -> None:
    log_context.begin(errand_id=errand_id)
    worker = _worker()
    _wait_for(worker.errands.run(errand_id, partial(errands.run, errand_id, worker.id, worker.providers)))


@shared_task(name=broker.DELIVER, ignore_result=True)
def deliver(delivery_id: str) -> None:
    log_context.begin(delivery_id=delivery_id)
    _wait_for(_worker().deliver(delivery_id))


def _worker() -> WorkerProcess:
    if WorkerProcess.current is None:
        raise RuntimeError("These tasks need `agentsite worker` or `agentsite serve`, not a plain Celery worker.")
    return WorkerProcess.current


def _wait_for(work: Coroutine[Any, Any, None]) -> None:
    asyncio.run_coroutine_threadsafe(work, _worker().loop).result()
