"""Drives the evaluations that this worker has claimed: starts their runs a few at a time, and checks those that end.

Any worker executes the runs. A hint says that one has ended, and the table is read now and then besides.
"""

import asyncio
import logging
import time
from collections import Counter
from contextlib import suppress

from django.db import Error

from runs_app.actions import evaluation_steps as steps
from runs_app.conf import app_settings
from runs_app.evaluations import outcomes
from runs_app.loop.llm.retry import Providers
from runs_app.models import Evaluation, Result
from runs_app.tools.results import describe
from runs_app.worker import checking
from sessions_app.db import threads
from sessions_app.text import clean, clip

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 2.0
POLL_SECONDS = 2.0
# While the process uses more of a core than this, runs are started more slowly.
CPU_SHARE, CPU_SHARE_BESIDE_PEOPLE = 0.6, 0.15
PEOPLE_SECONDS = 10  # For how long after a person's run the lower share holds.
LONGEST_PAUSE = 1.0
SAVED_SECONDS = 2.0  # Of idle time that can be spent later, so that a small evaluation never pauses.


class Evaluations:
    """Lives on the event loop, but for `sweep`. All of its evaluations share `size` runs at once."""

    def __init__(self, worker_id: str, concurrency: int, providers: Providers) -> None:
        self.size = max(min(app_settings.AGENTSITE_EVALUATION_RUNS, concurrency // 2), 1)
        self.sweep_at = self._people_until = 0.0
        self._worker_id, self._providers = worker_id, providers
        self._loop = asyncio.get_running_loop()
        self._drivers: dict[str, tuple[int, asyncio.Task[None]]] = {}  # With their owners.
        self._endings: dict[str, asyncio.Event] = {}
        self._pacing = asyncio.Lock()
        self._start_at = self._cpu = 0.0
        self._stopped = False

    def sweep(self, *, take_over: bool) -> None:
        """Look for evaluations that need a worker. It runs on the heartbeat's thread."""
        if (now := time.monotonic()) >= self.sweep_at and len(self._drivers) < self.size:
            self.sweep_at = now + SWEEP_SECONDS
            if found := list(steps.due(self._worker_id, take_over=take_over).values_list("id", "owner")[:1000]):
                self._loop.call_soon_threadsafe(self._take, found)

    def give_way(self) -> None:
        """Note that a person's run has started here, so that others are likely to follow."""
        self._people_until = time.monotonic() + PEOPLE_SECONDS

    def run_ended(self, run_id: str) -> None:
        if run_id in self._endings:
            self._endings[run_id].set()

    def cancel(self, evaluation_id: str) -> None:
        if evaluation_id in self._drivers:
            self._drivers[evaluation_id][1].cancel()

    def stop(self) -> None:
        """Another worker goes on once this one's lease is given up."""
        self._stopped = True
        for evaluation_id in self._drivers:
            self.cancel(evaluation_id)

    def _take(self, found: list[tuple[str, int]]) -> None:
        """One user's evaluations take half of the room at most."""
        if not self._drivers:
            self._start_at, self._cpu = 0.0, time.process_time()
        for evaluation_id, owner in found:
            theirs = Counter(owner for owner, _ in self._drivers.values())[owner]
            has_room = len(self._drivers) < self.size and theirs < max(self.size // 2, 1)
            if has_room and evaluation_id not in self._drivers and not self._stopped:
                self._add_driver(evaluation_id, owner)

    def _add_driver(self, evaluation_id: str, owner: int) -> None:
        task = asyncio.create_task(self._drive(evaluation_id))
        self._drivers[evaluation_id] = owner, task
        task.add_done_callback(lambda _: self._drivers.pop(evaluation_id))

    async def _drive(self, evaluation_id: str) -> None:
        under_way: set[asyncio.Task[None]] = set()
        try:
            claim, started = await threads.write(steps.claim, evaluation_id, self._worker_id)
            under_way |= {self._follow(claim, result, may_have_ended=True) for result in started}
            await self._fill(claim, under_way)
            while under_way:
                for task in (await asyncio.wait(under_way, return_when=asyncio.FIRST_COMPLETED))[0]:
                    under_way.remove(task)
                    task.result()
                await self._fill(claim, under_way)
            await threads.write(steps.complete, claim)
            self.sweep_at = 0.0
        except Evaluation.DoesNotExist:
            pass  # It was cancelled or deleted, or has passed to another worker.
        except Error as error:
            logger.warning("The evaluation %s waits for the database: %s", evaluation_id, error)
        except Exception:
            logger.exception("The evaluation %s failed, and will be taken up again", evaluation_id)
        finally:
            await _cancel(under_way)

    async def _fill(self, claim: steps.Claim, under_way: set[asyncio.Task[None]]) -> None:
        """Start runs until the evaluation has its share, or a result is done, or none may start now."""
        while len(under_way) < max(self.size // len(self._drivers), 1) and not any(task.done() for task in under_way):
            await self._pace()
            started = await threads.write(steps.start_next, claim, sum(not task.done() for task in under_way))
            if started is None:
                return
            if started.run_id:
                under_way.add(self._follow(claim, started, may_have_ended=False))

    async def _pace(self) -> None:
        """Wait until the process has been idle for its share of the time. With a slow model it always has."""
        async with self._pacing:
            now, cpu = time.monotonic(), time.process_time()
            share = CPU_SHARE_BESIDE_PEOPLE if now < self._people_until else CPU_SHARE
            earned = max(self._start_at + (cpu - self._cpu) / share, now - SAVED_SECONDS)
            self._start_at, self._cpu = min(earned, now + LONGEST_PAUSE), cpu
            await asyncio.sleep(self._start_at - now)

    def _follow(self, claim: steps.Claim, result: Result, *, may_have_ended: bool) -> asyncio.Task[None]:
        run_id = result.run_id or result.id
        self._endings[run_id] = ending = asyncio.Event()
        if may_have_ended:
            ending.set()
        task = asyncio.create_task(self._check_when_ended(claim, result.id, ending))
        task.add_done_callback(lambda _: self._endings.pop(run_id, None))
        return task

    async def _check_when_ended(self, claim: steps.Claim, result_id: str, ending: asyncio.Event) -> None:
        try:
            ended = None
            while ended is None:
                with suppress(TimeoutError):
                    await asyncio.wait_for(ending.wait(), POLL_SECONDS)
                ending.clear()
                ended = await threads.read(outcomes.read, result_id)
            await threads.write(steps.conclude, claim, ended, await checking.verdicts(ended, self._providers))
        except Result.DoesNotExist:
            pass  # Its case was deleted.
        except (Error, Evaluation.DoesNotExist):
            raise
        except Exception as error:
            logger.exception("The result %s could not be checked", result_id)
            detail = f"It could not be checked. {clean(clip(describe(error), 2000))}"
            await threads.write(steps.settle, claim, result_id, outcome=Result.Outcome.ERROR, detail=detail)


async def _cancel(tasks: set[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
