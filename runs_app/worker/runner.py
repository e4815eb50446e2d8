"""One claimed run, from its claim until it ends, waits or is handed back. Exceptions propagate to here."""

import asyncio
import traceback
from contextlib import suppress

from runs_app import log_context
from runs_app.engine.claims import Claim, Fenced
from runs_app.loop.agent import drive
from runs_app.loop.failures import RetryLater, RunFailure
from runs_app.loop.llm.retry import ModelCaller, Providers
from runs_app.models import Run
from runs_app.tools.results import describe
from runs_app.user_code import db_scope
from runs_app.worker.journal import Journal
from runs_app.worker.tool_runner import ToolRunner
from sessions_app.text import clean, clip

RESEND_PAUSE = 0.2


class Runner:
    def __init__(self, claim: Claim, providers: Providers) -> None:
        log_context.add(session_id=claim.session_id)
        db_scope.owner.set(claim.user.pk)
        self.claim = claim
        self.journal = Journal(claim)
        self._interrupted = False
        self._showing: asyncio.TimerHandle | None = None
        self._show_at = 0.0
        caller = ModelCaller(providers, self.journal.emit, parks=True, retried_seconds=claim.retried_seconds)
        self._loop = asyncio.create_task(drive(self.journal, caller, ToolRunner(self.journal)))

    async def finish(self) -> None:
        """Wait for the loop and record how it ended. An exception without a name is raised again, for Celery."""
        with suppress(Fenced):
            await asyncio.wait([self._loop], timeout=self.claim.max_seconds - self.journal.seconds)
            out_of_time = not self._loop.done()
            self.interrupt()
            try:
                await self._loop
            except asyncio.CancelledError:
                if out_of_time:
                    await self.journal.stop(Run.Reason.BUDGET_EXHAUSTED, "max_seconds")
            except RunFailure as failure:
                await self.journal.stop(failure.reason, failure.detail or failure.reason)
            except RetryLater as wait:
                await self.journal.postpone(wait.seconds, wait.retried_seconds)
            except Fenced:
                raise
            except Exception as error:
                detail, trace = self._redact(describe(error), 2000), self._redact(traceback.format_exc(), 20_000)
                with suppress(Fenced):
                    await self.journal.stop(Run.Reason.UNCLASSIFIED, detail, trace)
                raise
            await self.journal.release()

    def interrupt(self) -> None:
        """Stop at once, which closes even a silent connection. The run's row then says whether it ends or goes on."""
        if not self._interrupted:
            self._interrupted = True
            self._loop.cancel()

    def show_again(self) -> None:
        """One resend serves all who asked in the meantime."""
        if self._showing is None:
            self._showing = asyncio.get_running_loop().call_at(self._show_at, self._show)

    def leave(self) -> None:
        """Start nothing more. Tools may finish; a model call is cheap to repeat, so it is dropped."""
        self.journal.leaving = True
        if self.journal.calling_model:
            self.interrupt()

    def _show(self) -> None:
        self._showing, self._show_at = None, asyncio.get_running_loop().time() + RESEND_PAUSE
        self.journal.draft.show_again()
        self.journal.outputs.show_again()

    def _redact(self, text: str, limit: int) -> str:
        endpoint = self.journal.draft.endpoint
        return clean(clip(endpoint.redact(text) if endpoint else text, limit))
