"""The shell. Without network its only effect is on the snapshot, so running it again after a crash is harmless."""

import asyncio
import math
import threading
from contextlib import suppress
from functools import partial
from typing import Annotated

from django.db import Error as DatabaseError
from pydantic import Field

from runs_app.conf import app_settings
from runs_app.loop.types import ToolOptions
from runs_app.sandbox import bubblewrap, capturing, disk, limits, pool, running
from runs_app.tools import ToolContext, ToolError, results, tool
from runs_app.tools.registry import Terms
from runs_app.user_code import isolation
from sessions_app.errors import TooLarge
from sessions_app.text import clip, plain

LONGEST_COMMAND = 120_000  # Linux takes no argument over 128 KiB.
COPYING_SECONDS = 300

Command = Annotated[str, Field(description="The command, or several lines of them. It starts in /workspace.")]


def _terms(options: ToolOptions) -> Terms:
    if app_settings.AGENTSITE_UNSANDBOXED_SHELL:
        return Terms("unsafe", always_ask=True)
    return Terms("unsafe" if options.network else "repeatable", unavailable=bubblewrap.fault())


@tool(approval="once", serial=True, terms=_terms, timeout=app_settings.AGENTSITE_SHELL_SECONDS + COPYING_SECONDS)
async def shell(ctx: ToolContext, command: Command) -> str:
    """Run a bash command in the workspace, and get its output and exit code.

    Changes to the workspace's files are kept. Nothing else lasts until the next call: no variables, current folder,
    background processes, /tmp, symbolic links or empty folders. There is no input, and usually no network.
    """
    if len(command.encode()) > LONGEST_COMMAND:
        raise ToolError(f"A command may have {LONGEST_COMMAND:,} bytes. Write a script to a file, and run that.")
    cancel = threading.Event()
    job = asyncio.create_task(isolation.attempt(partial(_carry_out, ctx, command, cancel), math.inf))
    try:
        outcome = await asyncio.shield(job)
    except asyncio.CancelledError:
        cancel.set()
        await asyncio.wait([job])
        raise
    if isinstance(outcome, BaseException):
        raise outcome
    return str(outcome[0])


def _carry_out(ctx: ToolContext, command: str, cancel: threading.Event) -> str:
    if fault := _terms(ctx.options).unavailable:  # Another worker may have offered the tool.
        raise ToolError(f"The tool shell is unavailable: {fault}")
    with pool.borrow(ctx.session_id) as checkout:
        with suppress(DatabaseError):
            pool.sweep()
        checkout.sync(ctx.files, cancel)
        ending = running.run(command, checkout.folder, network=ctx.options.network, show=ctx.show, cancel=cancel)
        if ending.code or ending.stopped:
            ctx.caveat = "nonzero_exit"
        try:
            return _report(ctx, ending, capturing.capture(checkout, ctx.files, ctx.session_id, cancel))
        except (TooLarge, OSError, DatabaseError) as error:
            disk.remove(checkout.folder)
            note = f"None of the command's changes to files were kept. {error}"
            raise ToolError(_report(ctx, ending, [note])) from None


def _report(ctx: ToolContext, ending: running.Ending, on_files: list[str]) -> str:
    how = f"The command was killed: {ending.stopped}." if ending.stopped else f"Exit code {ending.code}"
    notes = "\n".join(f"[{note}]" for note in (how, *limits.explain(ending.output), *on_files))
    output = plain(ending.output).removesuffix("\n")
    output = clip(output, max(results.room(output, ctx.context_window) - len(notes) - 100, 100))
    return f"{output}\n{notes}" if output else notes
