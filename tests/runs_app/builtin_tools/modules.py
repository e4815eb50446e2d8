"""Loaded into the site `small`: tools that race, and a way to die between a subagent's end and its report."""

import os
import signal

from runs_app.engine import subagents
from runs_app.tools import ToolContext, tool
from tests.support.probes import Probe

plain_report = subagents.report


@tool(effect="repeatable")
def append_line(ctx: ToolContext, path: str, line: str) -> None:
    """Add a line to a file."""
    ctx.files[path] = ctx.files.get(path, b"") + f"{line}\n".encode()


@tool(effect="repeatable")
def count(ctx: ToolContext) -> None:
    """Add one to a number in the state."""
    ctx.state["count"] = ctx.state.get("count", 0) + 1


@tool(effect="repeatable")
def log(ctx: ToolContext, entry: str) -> None:
    """Add to a list in the state."""
    ctx.state.setdefault("log", []).append(entry)


@tool(effect="repeatable")
def scribble_and_fail(ctx: ToolContext) -> None:
    """Change a file and the state, and raise."""
    ctx.files["scribble"], ctx.state["scribble"] = b"x", 1
    raise RuntimeError("Too late.")


def report(child_id):
    if (orders := Probe(os.environ["REPORT_PROBE"])).trace[-1:] == ["die"]:
        orders.record("died")
        os.kill(os.getpid(), signal.SIGKILL)
    plain_report(child_id)


subagents.report = report
