"""All the runs that this process executes."""

import asyncio
import logging
import threading
import traceback
from contextlib import AsyncExitStack

from django.db import Error

from runs_app.engine import claims
from runs_app.mcp.pool import POOL
from runs_app.providers.clients import Clients
from runs_app.tools.results import describe
from runs_app.user_code.executors import EngineExecutor
from runs_app.worker import webhook_sender
from runs_app.worker.evaluations import Evaluations
from runs_app.worker.job_slots import JobSlots
from runs_app.worker.runner import Runner
from runs_app.worker.slots import Slots
from sessions_app.db import threads
from sessions_app.db.retries import Retries
from sessions_app.ids import new_id
from sessions_app.pubsub import hub
from sessions_app.text import clean, clip

logger = logging.getLogger(__name__)

HAND_BACK_SECONDS = 5
DELIVERIES = 64
DELIVERIES_PER_WEBHOOK = 8


class WorkerProcess:
    """Lives on the event loop. Other threads use the slots and `wake`, and read `runners` and `draining`."""

    current: "WorkerProcess | None" = None

    def __init__(self, concurrency: int) -> None:
        self.id = new_id()
        self.concurrency = concurrency
        self.loop = asyncio.get_running_loop()
        self.providers = Clients()
        self.wake = threading.Event()
        self.runs = Slots(concurrency, self.wake)
        self.deliveries = Slots(DELIVERIES, self.wake, DELIVERIES_PER_WEBHOOK)
        self.runners: set[Runner] = set()
        self.errands = JobSlots()
        self.evaluations = Evaluations(self.id, concurrency, self.providers)
        self.stalled = False
        self.draining = False
        self._empty = asyncio.Event()
        self._empty.set()
        self._exits = AsyncExitStack()

    async def start(self) -> None:
        self.loop.set_default_executor(EngineExecutor(thread_name_prefix="asyncio"))
        await self._exits.enter_async_context(hub.listening(hub.WORKERS, self.on_hint))
        self._exits.push_async_callback(POOL.close)
        WorkerProcess.current = self

    async def execute(self, run_id: str) -> None:
        """Claim the run and execute it, if it gets a slot and needs a worker. If not, a sweep will find it."""
        if not (slot := self.runs.enter(run_id)):
            return
        self._empty.clear()
        try:
            if not (self.draining or self.stalled) and (claim := await self._claim(run_id)):
                slot.owner = claim.user.pk
                if not claim.scope.isolated:
                    self.evaluations.give_way()
                await self._run(Runner(claim, self.providers))
        finally:
            self.runs.leave(slot)
            if not any(slot.entered for slot in self.runs.taken.copy()):
                self._empty.set()

    async def deliver(self, delivery_id: str) -> None:
        if slot := self.deliveries.enter(delivery_id):
            try:
                await webhook_sender.attempt(delivery_id)
            finally:
                self.deliveries.leave(slot)

    def on_hint(self, hint: hub.Hint) -> None:
        match hint["type"]:
            case "cancel":
                self.errands.cancel(hint["run"])
                self.evaluations.cancel(hint["run"])
            case "ended":
                self.evaluations.run_ended(hint["run"])
            case "evaluation":
                self.evaluations.sweep_at = 0.0
                self.wake.set()
        for runner in self.runners:
            if runner.claim.run_id == hint["run"]:
                match hint["type"]:
                    case "cancel":
                        runner.interrupt()
                    case "decision":
                        runner.journal.news.set()
                    case "resend":
                        runner.show_again()

    async def drain(self, grace: float, hurry: asyncio.Event) -> None:
        """Take nothing new, give running tools `grace` seconds or until `hurry`, and hand every run back."""
        self.draining = True
        self.evaluations.stop()
        for runner in self.runners:
            runner.leave()
        await _first_of(grace, self._empty, hurry)
        for runner in self.runners:
            runner.interrupt()
        await _first_of(HAND_BACK_SECONDS, self._empty)
        await self._exits.aclose()

    async def _claim(self, run_id: str) -> claims.Claim | None:
        """An outage leaves the run to a later sweep. Any other error fails it, after a few tries."""
        tries = Retries()
        while True:
            try:
                return await threads.write(claims.claim, run_id, self.id)
            except Exception as error:
                if not isinstance(error, Error) or not tries.allow(error):
                    detail, trace = clean(clip(describe(error), 2000)), clean(clip(traceback.format_exc(), 20_000))
                    await threads.write(claims.give_up, run_id, self.id, detail, trace)
                    raise
                logger.warning("Run %s could not be claimed now: %s", run_id, error)
                if threads.is_outage(error):
                    return None
            await tries.pause()

    async def _run(self, runner: Runner) -> None:
        self.runners.add(runner)
        try:
            if self.draining:
                runner.leave()
            await runner.finish()
        finally:
            self.runners.discard(runner)


async def _first_of(seconds: float, *events: asyncio.Event) -> None:
    waits = [asyncio.create_task(event.wait()) for event in events]
    await asyncio.wait(waits, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    for wait in waits:
        wait.cancel()
