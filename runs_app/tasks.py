"""The Celery tasks. A message only says which run to look at, so it may come late, twice or never."""

import asyncio

from celery import shared_task

from runs_app.broker import CARRY_RUN
from runs_app.worker.process import WorkerProcess


@shared_task(name=CARRY_RUN, ignore_result=True)
def carry_run(run_id: str) -> None:
    """Hand the run to the process's event loop and wait, so that an unclassified exception reaches Celery."""
    worker = WorkerProcess.current
    if worker is None:
        raise RuntimeError(
            "Runs are carried by `agentsite worker` and `agentsite serve`, not by a plain Celery worker."
        )
    asyncio.run_coroutine_threadsafe(worker.carry(run_id), worker.loop).result()
