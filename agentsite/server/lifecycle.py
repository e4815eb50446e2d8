"""How a process starts and stops."""

import asyncio
import gc
import logging
import os
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from typing import NoReturn

from django.db import DatabaseError, connection

from agentsite.server.worker_host import running_worker, start_consumer
from runs_app.hooks import observing
from sessions_app.db import threads
from sessions_app.pubsub import hub

logger = logging.getLogger(__name__)


async def run(concurrency: int, close: Callable[[], Awaitable[None]] | None = None) -> NoReturn:
    """Work, unless `concurrency` is 0, until SIGTERM or Ctrl-C. A second signal cuts the grace period short."""
    stop, hurry = asyncio.Event(), asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, lambda: (hurry if stop.is_set() else stop).set())
    gc.freeze()  # It is mostly code by now, on which each full collection would spend a quarter second.
    hub.start()
    try:
        async with AsyncExitStack() as stack:
            if close:
                stack.push_async_callback(close)
            if concurrency:
                start_consumer(await stack.enter_async_context(running_worker(concurrency, hurry)))
            await stop.wait()
    except Exception:
        logger.exception("The process failed")
        _exit(1)
    await asyncio.to_thread(observing.catch_up, 5)
    await asyncio.sleep(0.1)  # For the last hints and responses to leave.
    with suppress(DatabaseError, TimeoutError):
        await asyncio.wait_for(threads.read(_checkpoint), 2)
    _exit(0)


def _checkpoint() -> None:
    """Leave a SQLite file that is whole without its log, for whoever copies it."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _exit(code: int) -> NoReturn:
    """All that matters is committed. An orderly exit would wait for pool threads that may be stuck on a lost server."""
    logging.shutdown()
    sys.stdout.flush()
    os._exit(code)
