"""The bootstep that makes a plain `celery -A agentsite worker --pool threads` execute runs."""

import asyncio
import threading
from concurrent.futures import Future
from typing import Any

from celery import bootsteps
from celery.concurrency.thread import TaskPool as ThreadPool
from django.core.management import CommandError
from django.db import connection

from agentsite.conf import app_settings
from agentsite.ops import checks, schema_updates
from agentsite.server.worker_host import SPARE_THREADS, running_worker
from runs_app.celery import QUEUE
from runs_app.hooks import observing
from runs_app.worker.process import WorkerProcess


class RunWorker(bootsteps.StartStopStep):
    """Runs the worker's event loop and heartbeat beside Celery's consumer. A worker of other queues goes without."""

    requires = ("celery.worker.components:Pool",)

    def __init__(self, worker: Any, **options: Any) -> None:
        super().__init__(worker, **options)
        self.enabled = QUEUE in worker.app.amqp.queues.consume_from
        if not self.enabled:
            return
        if not issubclass(worker.pool_cls, ThreadPool):
            raise SystemExit("agentsite: Runs share one event loop, so their worker needs `--pool threads`.")
        if not app_settings.REDIS_URL:
            raise SystemExit("agentsite: A separate worker needs REDIS_URL. Without it, `agentsite serve` runs one.")
        self._concurrency = worker.concurrency
        worker.min_concurrency += SPARE_THREADS
        self._stop, self._hurry = asyncio.Event(), asyncio.Event()
        self._started: Future[WorkerProcess] = Future()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._work()), name="runs", daemon=True)

    def start(self, worker: Any) -> None:
        try:
            schema_updates.migrate()
        except CommandError as error:
            raise SystemExit(f"agentsite: {error}") from None
        checks.log_findings()
        connection.close()
        self._thread.start()
        self._started.result()

    def stop(self, worker: Any) -> None:
        """Give running tools their grace period, and release the runs. The pool's threads then end by themselves."""
        if self._thread.is_alive():
            self._started.result().loop.call_soon_threadsafe(self._stop.set)
            self._thread.join()

    def terminate(self, worker: Any) -> None:
        if self._thread.is_alive():
            self._started.result().loop.call_soon_threadsafe(self._hurry.set)
        self.stop(worker)

    def info(self, worker: Any) -> Any:
        """Add to `celery inspect stats` the runs in progress, also those that a sweep found without a message."""
        process = self._started.result()
        return {"agentsite": {"worker": process.id, "slots": self._concurrency, "runs": sorted(process.runs.ids())}}

    async def _work(self) -> None:
        try:
            async with running_worker(self._concurrency, self._hurry) as process:
                self._started.set_result(process)
                await self._stop.wait()
            await asyncio.to_thread(observing.catch_up, 5)
        except Exception as error:
            if self._started.done():
                raise
            self._started.set_exception(error)
