"""All the runs that this process carries."""

import asyncio
import logging
from contextlib import AsyncExitStack

from runs_app.engine import claims
from runs_app.mcp.pool import POOL
from runs_app.providers.clients import Clients
from runs_app.worker.carrying import Carry
from runs_app.worker.journal import OUTAGE
from runs_app.worker.side import Side
from sessions_app import live, threads
from sessions_app.ids import new_id

logger = logging.getLogger(__name__)

HAND_BACK_SECONDS = 5


class WorkerProcess:
    """Lives on the event loop. Other threads only read `taken`, `carries` and `draining`."""

    current: "WorkerProcess | None" = None

    def __init__(self, concurrency: int) -> None:
        self.id = new_id()
        self.concurrency = concurrency
        self.loop = asyncio.get_running_loop()
        self.providers = Clients()
        self.taken: list[str] = []
        self.carries: set[Carry] = set()
        self.errands, self.deliveries = Side(), Side()
        self.draining = False
        self._empty = asyncio.Event()
        self._empty.set()
        self._exits = AsyncExitStack()

    async def start(self) -> None:
        await self._exits.enter_async_context(live.listening(live.WORKERS, self.hear))
        self._exits.push_async_callback(POOL.close)
        WorkerProcess.current = self

    async def carry(self, run_id: str) -> None:
        """Claim the run and carry it, if there is room and it needs a worker. If not, a sweep will find it."""
        if self.draining or len(self.taken) >= self.concurrency:
            return
        self.taken.append(run_id)
        self._empty.clear()
        try:
            if claim := await self._claim(run_id):
                await self._carry(Carry(claim, self.providers))
        finally:
            self.taken.remove(run_id)
            if not self.taken:
                self._empty.set()

    def hear(self, hint: live.Hint) -> None:
        if hint["type"] == "cancel":
            self.errands.cancel(hint["run"])
        for carry in self.carries:
            if carry.claim.run_id == hint["run"]:
                match hint["type"]:
                    case "cancel":
                        carry.interrupt()
                    case "decision":
                        carry.journal.news.set()
                    case "resend":
                        carry.show_again()

    async def drain(self, grace: float, hurry: asyncio.Event) -> None:
        """Take nothing new, give running tools `grace` seconds or until `hurry`, and hand every run back."""
        self.draining = True
        for carry in self.carries:
            carry.leave()
        await _first_of(grace, self._empty, hurry)
        for carry in self.carries:
            carry.interrupt()
        await _first_of(HAND_BACK_SECONDS, self._empty)
        await self._exits.aclose()

    async def _claim(self, run_id: str) -> claims.Claim | None:
        try:
            return await threads.write(claims.claim, run_id, self.id)
        except OUTAGE as error:
            logger.warning("Run %s could not be claimed now: %s", run_id, error)
            return None

    async def _carry(self, carry: Carry) -> None:
        self.carries.add(carry)
        try:
            if self.draining:
                carry.leave()
            await carry.finish()
        finally:
            self.carries.discard(carry)


async def _first_of(seconds: float, *events: asyncio.Event) -> None:
    waits = [asyncio.create_task(event.wait()) for event in events]
    await asyncio.wait(waits, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    for wait in waits:
        wait.cancel()
