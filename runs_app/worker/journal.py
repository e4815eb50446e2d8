"""The loop's journal, kept in the database under one claim."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, TypeVar

from django.db import IntegrityError, InterfaceError, OperationalError

from runs_app.engine import claims, steps
from runs_app.hooks import CompactionEvent, deciding
from runs_app.loop.draft import Delta, Draft
from runs_app.loop.moves import Answer, Ask, Compacted, Move, Rest, Result
from runs_app.models import Run
from runs_app.worker.briefing import Briefing
from runs_app.worker.outputs import Outputs
from sessions_app import live, threads
from sessions_app.changes import Change

logger = logging.getLogger(__name__)

T = TypeVar("T")
Write = Callable[[Change, Run, steps.Report], T]

OUTAGE = (OperationalError, InterfaceError)


class Journal:
    def __init__(self, claim: claims.Claim) -> None:
        self.claim = claim
        self.draft = Draft(self._show)
        self.outputs = Outputs(claim.session_id, claim.run_id, claim.number)
        self.news = asyncio.Event()
        self.asked: Ask | None = None
        self.asking = self.leaving = False
        self._began = time.monotonic()
        self._results: list[Result] = []
        self._briefing = Briefing(claim)
        self._order = asyncio.Lock()
        self._writes: set[asyncio.Task[Any]] = set()
        self._held = True

    @property
    def seconds(self) -> float:
        """Of work on this run, by all its workers."""
        return self.claim.worked_seconds + time.monotonic() - self._began

    def note(self, result: Result) -> None:
        self._results.append(result)

    async def advance(self, answer: Answer | Compacted | None = None, in_flight: Collection[str] = ()) -> Move:
        self.asking = False  # This write may start calls, which must then be run.
        move = await self._commit(self._advance, answer=answer, in_flight=in_flight)
        self.asked = None
        if not isinstance(move, Ask):
            return move
        if self.leaving:
            return Rest()
        self.asking = True
        self.asked, self.draft = move, Draft(self._show, self.draft.attempt)
        return move

    async def before_compaction(self, messages: int) -> None:
        await deciding.before_compaction(CompactionEvent(self.claim.session_id, self.claim.run_id, messages))

    async def tell(self, kind: str, data: dict[str, Any]) -> None:
        """Store an event of the run."""

        def write(change: Change, run: Run, report: steps.Report) -> None:
            steps.store_results(change, run, report.results)
            change.emit(kind, data, run.id)

        await self._commit(write)

    async def stop(self, reason: str, detail: str = "", traceback: str = "") -> None:
        def write(change: Change, run: Run, report: steps.Report) -> None:
            run.traceback = traceback
            steps.stop(change, run, report, reason, detail)

        await self._commit(write)

    async def hand_back(self) -> None:
        """Does nothing if the run has ended or waits."""
        if self._held:
            with suppress(claims.Fenced):
                await self._commit(steps.hand_back)

    def _advance(self, change: Change, run: Run, report: steps.Report) -> Move:
        move = steps.advance(change, run, report)
        return self._briefing.complete(move, run) if isinstance(move, Ask) else move

    async def _commit(self, write: Write[T], **reported: Any) -> T:
        """A write that has begun runs to its end, even if the run is cancelled meanwhile, and before any later one."""
        task = asyncio.create_task(self._persist(write, reported))
        self._writes.add(task)
        task.add_done_callback(self._forget)
        return await asyncio.shield(task)

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._writes.discard(task)
        if not task.cancelled():
            task.exception()  # Whoever waited for it has seen this, or was cancelled.

    async def _persist(self, write: Write[T], reported: dict[str, Any]) -> T:
        """Outlast an outage, holding on to the results. If it outlasts the lease, another worker may take over."""
        async with self._order:
            pause, raced = 0.05, False
            while True:
                results = tuple(self._results)
                report = steps.Report(
                    self.seconds, results, asked=self.asked, draft=self.draft, leaving=self.leaving, **reported
                )
                try:
                    outcome = await threads.write(self._transact, write, report)
                except OUTAGE as error:
                    logger.warning("Run %s waits for the database: %s", self.claim.run_id, error)
                    await asyncio.sleep(pause := min(pause * 2, 1))
                except IntegrityError:  # A session's deletion can take a blob that this write shares with it.
                    if raced:
                        raise
                    raced = True
                else:
                    del self._results[: len(results)]
                    if report.answer:
                        self.asked = None
                    return outcome

    def _transact(self, write: Write[T], report: steps.Report) -> T:
        try:
            with claims.fenced(self.claim) as (change, run):
                run.worked_seconds = report.seconds
                outcome = write(change, run, report)
        except BaseException:
            self._briefing = Briefing(self.claim)  # It may remember rows that were rolled back.
            raise
        self._held = run.worker_id is not None
        return outcome

    def _show(self, delta: Delta) -> None:
        if self.asked:
            hint = {
                "type": "delta",
                "run": self.claim.run_id,
                "turn": self.asked.turn,
                "kind": delta.kind,
                "attempt": self.claim.number * 1_000_000 + delta.attempt,
                "offset": delta.offset,
                "text": delta.text,
            }
            live.publish(live.session_group(self.claim.session_id), hint)
