"""The loop's journal, kept in the database under one claim."""

import asyncio
import logging
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import timedelta
from typing import Any, TypeVar

from django.db import Error, OperationalError

from runs_app.actions import client_tools
from runs_app.engine import claims, queue, state_machine
from runs_app.hooks import CompactionEvent, deciding
from runs_app.loop.draft import Delta, Draft
from runs_app.loop.types import Answer, CallModel, Checked, Compacted, FileEdit, Media, NextStep, Result, Stop
from runs_app.models import Run
from runs_app.worker.model_context import ModelContext
from runs_app.worker.outputs import Outputs
from sessions_app.changes import Change
from sessions_app.db import threads
from sessions_app.db.retries import Retries
from sessions_app.pubsub import hub
from sessions_app.text import clean, clip

logger = logging.getLogger(__name__)

T = TypeVar("T")
Write = Callable[[Change, Run, state_machine.Report], T]

UNSTORED = "The call ran, but its result could not be stored, and its changes to files and state are lost: "


class Journal:
    def __init__(self, claim: claims.Claim) -> None:
        self.claim = claim
        self.draft = Draft(self._show)
        self.outputs = Outputs(claim.session_id, claim.run_id, claim.number)
        self.news = asyncio.Event()
        self.asked: CallModel | None = None
        self.calling_model = self.leaving = False
        self._began = time.monotonic()
        self._results: list[Result] = []
        self._context = ModelContext(claim)
        self._order = asyncio.Lock()
        self._writes: set[asyncio.Task[Any]] = set()
        self._held = True
        self._failing = False  # The last write was refused, and not for an outage.

    @property
    def seconds(self) -> float:
        """Of work on this run, by all its workers."""
        return self.claim.worked_seconds + time.monotonic() - self._began

    def note(self, result: Result) -> None:
        self._results.append(result)

    async def advance(
        self, answer: Answer | Compacted | None = None, in_flight: Collection[str] = (), checked: Checked | None = None
    ) -> NextStep:
        self.calling_model = False  # This write may start calls, which must then be run.
        step = await self._commit(self._advance, answer=answer, in_flight=in_flight, checked=checked)
        self.asked = None
        if not isinstance(step, CallModel):
            return step
        if self.leaving:
            return Stop()
        self.calling_model = True
        self.asked, self.draft = step, Draft(self._show, self.draft.attempt)
        context = self._context
        step = await context.load(step)
        for warning in context.take_warnings():
            await self.emit("run.warning", {"message": warning})
        return step

    async def before_compaction(self, messages: int) -> None:
        claim = self.claim
        if claim.scope.isolated:
            return
        event = CompactionEvent(claim.session_id, claim.run_id, messages, **claim.scope.for_hook())
        await deciding.before_compaction(event)

    async def emit(self, kind: str, data: dict[str, Any]) -> None:
        """Store an event of the run."""

        def write(change: Change, run: Run, report: state_machine.Report) -> None:
            state_machine.store_results(change, run, report.results)
            change.emit(kind, data, run.id)

        await self._commit(write)

    async def stop(self, reason: str, detail: str = "", traceback: str = "") -> None:
        def write(change: Change, run: Run, report: state_machine.Report) -> None:
            run.traceback = traceback
            state_machine.stop(change, run, report, reason, detail)

        await self._commit(write, last=True)

    async def postpone(self, seconds: float, retried_seconds: float) -> None:
        """Give up the run until its model is to be asked again. The wait counts toward `max_seconds`."""

        def write(change: Change, run: Run, report: state_machine.Report) -> None:
            state_machine.release(change, run, report)
            if not run.has_ended:
                wait = min(seconds, max(self.claim.max_seconds - run.worked_seconds, 0))
                run.worked_seconds += wait
                run.retrying_since = change.now - timedelta(seconds=retried_seconds)
                queue.postpone(run, change.now + timedelta(seconds=wait))

        await self._commit(write, last=True)

    async def release(self) -> None:
        """Does nothing if the run has ended or waits."""
        if self._held:
            with suppress(claims.Fenced):
                await self._commit(state_machine.release, last=True)

    def _advance(self, change: Change, run: Run, report: state_machine.Report) -> NextStep:
        step = state_machine.advance(change, run, report)
        return self._context.complete(step, run) if isinstance(step, CallModel) else step

    async def _commit(self, write: Write[T], *, last: bool = False, **reported: Any) -> T:
        """A write that has begun runs to its end, even if the run is cancelled meanwhile, and before any later one.

        The `last` write is the one that gives up the claim.
        """
        abandoned = asyncio.Event()
        task = asyncio.create_task(self._persist(write, reported, last, abandoned))
        self._writes.add(task)
        task.add_done_callback(self._forget)
        try:
            return await asyncio.shield(task)
        finally:
            abandoned.set()

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._writes.discard(task)
        if not task.cancelled():
            task.exception()  # Whoever waited for it has seen this, or was cancelled.

    async def _persist(self, write: Write[T], reported: dict[str, Any], last: bool, abandoned: asyncio.Event) -> T:
        """Outlast an outage, holding on to the results. If it outlasts the lease, another worker may take over.

        Any other error gets a few tries. Then the results fail one by one, and with none left the error is raised.
        The last write cannot leave that to a later one, so it goes on without the draft.
        """
        async with self._order:
            tries, failed_before, bare = Retries(), self._failing, False
            while True:
                results = tuple(self._results)
                shown: dict[str, Any] = {} if bare else {"draft": self.draft, "outputs": self.outputs.shown()}
                report = state_machine.Report(
                    self.seconds, results, asked=self.asked, leaving=self.leaving, **shown, **reported
                )
                try:
                    outcome = await threads.write(self._transact, write, report)
                except Error as error:
                    logger.warning("Run %s could not write to the database: %s", self.claim.run_id, error)
                    allowed = tries.allow(error)
                    self._failing = not (allowed and threads.is_transient(error))
                    if self._failing and (failed_before or not allowed) and not self._fail_largest_result(error):
                        if not last or (bare and not isinstance(error, OperationalError)):
                            raise
                        bare = True
                    await tries.pause(abandoned if self._failing else None)
                    if self._failing and abandoned.is_set() and not last:
                        raise  # The write that cancels or ends the run is waiting behind this one.
                else:
                    self._failing = False
                    del self._results[: len(results)]
                    if report.answer:
                        self.asked = None
                    return outcome

    def _fail_largest_result(self, error: Error) -> bool:
        """Put the error in the place of the result that most likely caused it. False if there is none."""
        whole = [each for each in self._results if each.status != "unknown" and not each.text.startswith(UNSTORED)]
        if not whole:
            return False
        largest = max(whole, key=_size)
        cause = clean(clip(str(error).partition("\n")[0], 500))  # Further lines may quote the result.
        self._results[self._results.index(largest)] = Result(largest.call, "failed", UNSTORED + cause)
        return True

    def _transact(self, write: Write[T], report: state_machine.Report) -> T:
        try:
            with claims.fenced(self.claim) as (change, run):
                run.worked_seconds = max(run.worked_seconds, report.seconds)  # A subagent's end may have raised it.
                outcome = write(change, run, report)
        except BaseException:
            self._context = ModelContext(self.claim)  # It may remember rows that were rolled back.
            raise
        self._held = run.worker_id is not None
        return outcome

    def _show(self, delta: Delta) -> None:
        if self.asked:
            hint = {
                "type": "delta",
                "run": self.claim.run_id,
                "turn": self.asked.turn,
                **vars(delta),
                "attempt": self.claim.number * 1_000_000 + delta.attempt,
            }
            if delta.name and _is_clients(delta.name, self.asked):
                hint["client"] = True
            hub.publish(hub.session_group(self.claim.session_id), hint)


def _is_clients(name: str, step: CallModel) -> bool:
    """The agent's own tool wins, should the session have changed agents since the client named its tools."""
    return any(spec.name == name for spec in step.client_tools) and not client_tools.is_taken(name, step.tools)


def _size(result: Result) -> int:
    contents: list[FileEdit | Media] = [*result.files.values(), *result.media]
    return len(result.text) + len(str(result.patch)) + sum(each.size or len(each.data or b"") for each in contents)
