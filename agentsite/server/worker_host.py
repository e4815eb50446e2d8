"""Hosts a worker in this process: the runs on its event loop, the heartbeat and Celery on threads beside it."""

import asyncio
import logging
import socket
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from importlib import import_module

from agentsite.conf import app_settings
from runs_app.celery import app
from runs_app.models import Agent
from runs_app.providers import clients
from runs_app.worker import job_slots
from runs_app.worker.heartbeat import Heartbeat
from runs_app.worker.process import WorkerProcess
from sessions_app.db import threads

logger = logging.getLogger(__name__)

SPARE_THREADS = 2 * job_slots.SLOTS  # For errands and deliveries, while runs hold all the others.


@asynccontextmanager
async def running_worker(concurrency: int, hurry: asyncio.Event) -> AsyncIterator[WorkerProcess]:
    """Execute runs for the length of the block; then let running tools finish, and release the runs."""
    import_module("runs_app.tasks")  # A sweep may start one before Celery has imported them.
    worker = WorkerProcess(concurrency)
    await worker.start()
    heartbeat = Heartbeat(worker)
    heartbeat.start()
    await asyncio.to_thread(heartbeat.leased.wait, app_settings.AGENTSITE_LEASE_SECONDS)
    threading.Thread(target=_load_sdks, name="sdks", daemon=True).start()
    print(f"The worker is ready for {concurrency} runs at once.", flush=True)
    try:
        yield worker
    finally:
        if worker.runs.taken:
            logger.warning("Stopping: running tools have %g s to finish.", app_settings.AGENTSITE_GRACE_SECONDS)
        await worker.drain(app_settings.AGENTSITE_GRACE_SECONDS, hurry)
        with suppress(Exception):  # If the database is away, the lease lapses by itself.
            await asyncio.wait_for(asyncio.to_thread(heartbeat.stop), 3)


def start_consumer(worker: WorkerProcess) -> None:
    """Start a Celery worker on a thread, for a process that `celery worker` did not start."""
    threading.Thread(target=_consume, args=(worker,), name="celery", daemon=True).start()


def _consume(worker: WorkerProcess) -> None:
    app.WorkController(
        hostname=f"{worker.id}@{socket.gethostname()}",
        pool_cls="threads",
        concurrency=worker.concurrency + SPARE_THREADS,
        use_eventloop=False,
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    ).start()


def _load_sdks() -> None:
    """Those of the agents' own models, ahead of the first run, which would otherwise wait seconds for them."""
    in_use = Agent.objects.exclude(model__provider="local").values_list("model__provider", flat=True)
    for provider in threads.read_now(lambda: set(in_use)):
        clients.sdk(provider)
