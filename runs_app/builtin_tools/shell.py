"""The shell. Without network its only effect is on the snapshot, so running it again after a crash is harmless."""

import asyncio
import math
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated

from django.db import Error as DatabaseError
from pydantic import Field

from runs_app.conf import app_settings
from runs_app.loop.types import Effect, ToolOptions
from runs_app.sandbox import bubblewrap, capturing, environments, forwarder, limits, pool, running
from runs_app.sandbox.checkout import Checkout
from runs_app.sandbox.setups import Setup
from runs_app.tools import ToolContext, ToolError, results, tool
from runs_app.tools.registry import Terms
from runs_app.user_code import isolation
from sessions_app.errors import TooLarge
from sessions_app.text import clip

LONGEST_COMMAND = 120_000  # Linux takes no argument over 128 KiB.
COPYING_SECONDS = 900
TIMEOUT = app_settings.AGENTSITE_SETUP_SECONDS + app_settings.AGENTSITE_SHELL_SECONDS + COPYING_SECONDS
SETUP_CHARACTERS = 1000  # Of the output of a setup that went well.
ISOLATED = "This run is isolated, so its commands have no network and no secrets"

Command = Annotated[str, Field(description="The command, or several lines of them. It starts in /workspace.")]
SkipSetup = Annotated[bool, Field(description="Only after a result has said that the environment's setup failed.")]


def _terms(options: ToolOptions) -> Terms:
    if app_settings.AGENTSITE_UNSANDBOXED_SHELL:
        return Terms("unsafe", always_ask=True)
    fault = bubblewrap.fault()
    if options.allowed_hosts:
        fault = fault or forwarder.fault()
    effect: Effect = "unsafe" if options.network or options.allowed_hosts else "repeatable"
    return Terms(effect, unavailable=fault, contained=not options.network)


@tool(approval="once", serial=True, terms=_terms, timeout=TIMEOUT)
async def shell(ctx: ToolContext, command: Command, skip_setup: SkipSetup = False) -> str:
    """Run a bash command in the workspace, and get its output and exit code.

    Changes to the workspace's files are kept. Nothing else lasts until the next call: no variables, current folder,
    background processes or /tmp. There is no input, and usually no network.
    """
    if len(command.encode()) > LONGEST_COMMAND:
        raise ToolError(f"A command may have {LONGEST_COMMAND:,} bytes. Write a script to a file, and run that.")
    cancel = threading.Event()
    job = asyncio.create_task(isolation.attempt(partial(_carry_out, ctx, command, skip_setup, cancel), math.inf))
    try:
        outcome = await asyncio.shield(job)
    except asyncio.CancelledError:
        cancel.set()
        await asyncio.wait([job])
        raise
    if isinstance(outcome, BaseException):
        raise outcome
    return str(outcome[0])


def _carry_out(ctx: ToolContext, command: str, skip_setup: bool, cancel: threading.Event) -> str:
    if fault := _terms(ctx.options).unavailable:  # Another worker may have offered the tool.
        raise ToolError(f"The tool shell is unavailable: {fault}")
    isolated = ctx.options.isolated
    if isolated and app_settings.AGENTSITE_UNSANDBOXED_SHELL:
        raise ToolError("The command did not run: this run is isolated, and this worker has no sandbox.")
    environment, conditions = environments.load(ctx.options)
    with pool.borrow(ctx.session_id) as checkout:
        with suppress(DatabaseError):
            pool.sweep()
        call = _Call(ctx, checkout, conditions, cancel)
        setup = Setup(checkout, environment, ctx.place.files_id)
        notes = call.set_up(setup) if setup.sync(ctx.files, cancel) and not skip_setup else []
        if isolated:
            call = _Call(ctx, checkout, environments.isolate(environment, conditions), cancel)
        ending = call.run(command, app_settings.AGENTSITE_SHELL_SECONDS)
        if ending.code or ending.stopped:
            ctx.caveat = "nonzero_exit"
            if isolated and (conditions.hosts or conditions.network or (environment and environment.encrypted_secrets)):
                notes.append(ISOLATED)
        how = f"The command was killed: {ending.stopped}." if ending.stopped else f"Exit code {ending.code}"
        captured = call.capture(ending, how, "the command's")
        setup.note_command(captured.changes)
        checkout.leave()
        return call.report(ending, how, [*captured.notes(), *notes])


class _Call:
    """The steps that a setup and a command share."""

    def __init__(
        self, ctx: ToolContext, checkout: Checkout, conditions: running.Conditions, cancel: threading.Event
    ) -> None:
        self._ctx, self._checkout, self._conditions, self._cancel = ctx, checkout, conditions, cancel
        self._mask = conditions.secrets.mask

    def set_up(self, setup: Setup) -> list[str]:
        """Run the setup, and return notes on it. Raises ToolError if it fails."""
        subject = f"The setup of the environment {setup.name}"
        self._ctx.show(f"[{subject} is running]\n")
        setup.begin()
        ending = self.run(setup.script, app_settings.AGENTSITE_SETUP_SECONDS, stop_at_error=True)
        if ending.code or ending.stopped:
            cause = f", as {ending.stopped}" if ending.stopped else f" with exit code {ending.code}"
            advice = "It is tried again at the next call. To run a command without it, pass skip_setup."
            self._checkout.discard(self._ctx.files.entries)
            raise ToolError(self.report(ending, f"{subject} failed{cause}. The command did not run.", [advice]))
        captured = self.capture(ending, f"{subject} failed to be stored. The command did not run.", "its")
        setup.finish(captured.changes)
        self._ctx.show(f"[{subject} is done]\n")
        output = ending.output.strip()
        end = f"…{output[-SETUP_CHARACTERS:]}" if len(output) > SETUP_CHARACTERS else output
        notes = [*ending.notes, *captured.notes(cache=False)]
        return [f"{subject} ran first" + (f", and printed:\n{end}" if end else ""), *(f"Setup: {n}" for n in notes)]

    def run(self, command: str, seconds: float, *, stop_at_error: bool = False) -> running.Ending:
        folder, show = self._checkout.folder, self._ctx.show
        return running.run(command, folder, self._conditions, seconds, show, self._cancel, stop_at_error=stop_at_error)

    def capture(self, ending: running.Ending, how: str, whose: str) -> capturing.Captured:
        """Raises ToolError if the changes cannot be kept."""
        ctx = self._ctx
        try:
            return capturing.capture(self._checkout, ctx.files, ctx.session_id, self._conditions, self._cancel)
        except (TooLarge, OSError, DatabaseError) as error:
            self._checkout.discard(ctx.files.entries)
            note = f"None of {whose} changes to files were kept. {self._mask(str(error))}"
            raise ToolError(self.report(ending, how, [note])) from None

    def report(self, ending: running.Ending, how: str, further: Sequence[str]) -> str:
        output = ending.output.removesuffix("\n")
        notes = "\n".join(f"[{note}]" for note in (how, *limits.explain(output), *ending.notes, *further))
        output = clip(output, max(results.room(output, self._ctx.context_window) - len(notes) - 100, 100))
        return f"{output}\n{notes}" if output else notes
