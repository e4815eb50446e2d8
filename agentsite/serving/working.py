"""A worker within this process: the runs on its event loop, Celery and the keeper on threads beside it."""

import asyncio
import logging
import socket
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from django.conf import settings

from agentsite.celery import app
from runs_app.models import Agent
from runs_app.providers import clients
from runs_app.worker import side
from runs_app.worker.keeper import Keeper
from runs_app.worker.process import WorkerProcess
from sessions_app import threads

logger = logging.getLogger(__name__)


@asynccontextmanager
async def working(concurrency: int, hurry: asyncio.Event) -> AsyncIterator[None]:
    """Carry runs for the length of the block; then let running tools finish, and hand the runs back."""
    worker = WorkerProcess(concurrency)
    await worker.start()
    keeper = Keeper(worker)
    keeper.start()
    await asyncio.to_thread(keeper.leased.wait, settings.AGENTSITE_LEASE_SECONDS)
    threading.Thread(target=_consume, args=(worker,), name="celery", daemon=True).start()
    threading.Thread(target=_load_sdks, name="sdks", daemon=True).start()
    print(f"The worker is ready for {concurrency} runs at once.", flush=True)
    try:
        yield
    finally:
        if worker.runs.taken:
            logger.warning("Stopping: running tools have %g s to finish.", settings.AGENTSITE_GRACE_SECONDS)
        await worker.drain(settings.AGENTSITE_GRACE_SECONDS, hurry)
        with suppress(Exception):  # If the database is away, the lease lapses by itself.
            await asyncio.wait_for(asyncio.to_thread(keeper.stop), 3)


def _consume(worker: WorkerProcess) -> None:
    app.WorkController(
        hostname=f"{worker.id}@{socket.gethostname()}",
        pool_cls="threads",
        concurrency=worker.concurrency + 2 * side.SLOTS,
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
