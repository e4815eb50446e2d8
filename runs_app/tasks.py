"""The Celery tasks. A message only says which row to look at, so it may come late, twice or never.

Each hands its work to the process's event loop and waits, so that an exception without a name reaches Celery.
"""

import asyncio
from collections.abc import Coroutine
from functools import partial
from typing import Any

from runs_app import broker, log_context
from runs_app.celery import app
from runs_app.worker import follow_up_jobs
from runs_app.worker.process import WorkerProcess


@app.task(name=broker.EXECUTE_RUN, shared=False)
def execute_run(run_id: str) -> None:
    log_context.begin(run_id=run_id)
    _wait_for(_worker().execute(run_id))


@app.task(name=broker.RUN_ERRAND, shared=False)
def run_errand(errand_id: str) -> None:
    log_context.begin(errand_id=errand_id)
    worker = _worker()
    _wait_for(worker.errands.run(errand_id, partial(follow_up_jobs.run, errand_id, worker.id, worker.providers)))


@app.task(name=broker.DELIVER, shared=False)
def deliver(delivery_id: str) -> None:
    log_context.begin(delivery_id=delivery_id)
    _wait_for(_worker().deliver(delivery_id))


def _worker() -> WorkerProcess:
    if WorkerProcess.current is None:
        raise RuntimeError("These tasks need `agentsite serve`, `agentsite worker` or `celery -A agentsite worker`.")
    return WorkerProcess.current


def _wait_for(work: Coroutine[Any, Any, None]) -> None:
    asyncio.run_coroutine_threadsafe(work, _worker().loop).result()
