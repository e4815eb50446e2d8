"""The tools that a site under test loads.

One that takes a `probe` adds the line "CALL_ID PID" to its trace each time it runs. With `block` it then stays
until the test opens the probe.
"""

import datetime
import decimal
import os
import sys
from typing import Any

from django.contrib.auth.models import Group

from runs_app.tools import File, OutcomeUnknown, ToolContext, tool
from tests.support.probes import Probe, unique


def visit(ctx, probe, block=False):
    Probe(probe).record(f"{ctx.call_id} {os.getpid()}")
    if block:
        Probe(probe).pass_gate()
    return "done"


@tool(effect="repeatable")
async def add(a: int, b: int) -> int:
    """Return a + b."""
    return a + b


@tool(effect="repeatable")
async def echo(text: str, times: int = 1) -> str:
    """Return the text."""
    return text * times


@tool(effect="repeatable")
def whoami(ctx: ToolContext) -> dict[str, str]:
    """Describe the context of this call."""
    return {"user": str(ctx.user), "session": str(ctx.session_id), "call": str(ctx.call_id)}


@tool()
def unsafe(ctx: ToolContext, probe: str, block: bool = False) -> str:
    """Run at most once."""
    return visit(ctx, probe, block)


@tool()
async def unsafe_async(ctx: ToolContext, probe: str, block: bool = False) -> str:
    """Run at most once, and allow a cancel to interrupt."""
    visit(ctx, probe)
    if block:
        await Probe(probe).apass_gate()
    return "done"


@tool(effect="repeatable")
def repeatable(ctx: ToolContext, probe: str, block: bool = False) -> str:
    """Run at least once."""
    return visit(ctx, probe, block)


@tool(effect="transactional")
def transactional(ctx: ToolContext, probe: str, block: bool = False, fail: bool = False) -> str:
    """Write one row, exactly once."""
    Group.objects.create(name=unique(f"{probe}:"))
    result = visit(ctx, probe, block)
    if fail:
        raise RuntimeError("Failed after writing.")
    return result


@tool(effect="repeatable")
def committed(probe: str) -> int:
    """Count the rows that `transactional` has committed for a probe."""
    return Group.objects.filter(name__startswith=f"{probe}:").count()


@tool(timeout=0.2)
def impatient(ctx: ToolContext, probe: str) -> str:
    """Block, and so run into a short timeout."""
    return visit(ctx, probe, block=True)


@tool(approval="always")
def lose_outcome(ctx: ToolContext, probe: str) -> str:
    """Take effect, and not know whether it did."""
    visit(ctx, probe)
    raise OutcomeUnknown


@tool(effect="repeatable", polls=True)
async def poll() -> str:
    """Give the same result every time."""
    return "not yet"


@tool(approval="always")
def ask_always(ctx: ToolContext, probe: str, block: bool = False) -> str:
    """Need approval for every call."""
    return visit(ctx, probe, block)


@tool(approval="once")
def ask_once(ctx: ToolContext, probe: str) -> str:
    """Need approval once in a session."""
    return visit(ctx, probe)


@tool(approval=lambda ctx, arguments: arguments["amount"] > 100)
def ask_over_100(ctx: ToolContext, probe: str, amount: int) -> str:
    """Need approval for a large amount."""
    return visit(ctx, probe)


@tool(effect="repeatable")
def awkward(kind: str) -> Any:
    """Return something that is hard to store or to send to a model."""
    circle = []
    circle.append(circle)
    return {
        "blank": " \n",
        "bytes": b"\x80\x00",
        "circular": circle,
        "datetime": datetime.datetime(2001, 2, 3, 4, 5, tzinfo=datetime.UTC),
        "decimal": decimal.Decimal("1.10"),
        "empty": "",
        "html": "<script>document.title = 'ran'</script>",
        "huge": "0123456789" * 500_000,
        "nan": [float("nan"), float("inf")],
        "none": None,
        "nul": "before\x00after",
        "object": object(),
        "set": {1},
        "surrogate": "before\ud83eafter",
        "tuple_key": {(1, 2): 3},
    }[kind]


@tool()
def explode(kind: str = "ValueError", message: str = "Exploded on purpose.") -> str:
    """Raise an exception."""
    kinds = (ValueError, TimeoutError, StopIteration, SystemExit, KeyboardInterrupt)
    raise {error.__name__: error for error in kinds}[kind](message)


@tool(effect="repeatable")
def set_state(ctx: ToolContext, key: str, value: Any) -> str:
    """Set a key of the session's state."""
    ctx.state[key] = value
    return "set"


@tool(effect="repeatable")
def get_state(ctx: ToolContext) -> dict[str, Any]:
    """Return the session's state."""
    return dict(ctx.state)


@tool(effect="repeatable")
def put_file(ctx: ToolContext, path: str, text: str | None) -> str:
    """Write one of the session's files, or delete it if the text is null."""
    if text is None:
        del ctx.files[path]
    else:
        ctx.files[path] = text.encode()
    return "put"


@tool(effect="repeatable")
def get_file(ctx: ToolContext, path: str) -> str:
    """Return one of the session's files."""
    return ctx.files[path].decode()


@tool(effect="repeatable")
def is_imported(module: str) -> bool:
    """Whether the worker has loaded this module."""
    return module in sys.modules


@tool(effect="repeatable")
def show_files(ctx: ToolContext, paths: list[str], caption: str = "") -> list[str | File]:
    """Return files of the workspace for the model to look at.

    Args:
        paths: The files to show.
        caption: Text that comes before them.
    """
    return [*filter(None, [caption]), *(File(ctx.files[path], path) for path in paths)]


@tool(effect="repeatable")
def connect(host: str) -> str:
    """Fail as a client library does, with credentials in the message."""
    password = "hunter" + "2"
    raise ConnectionError(f"Could not reach postgres://shop:{password}@{host}/orders")


@tool(effect="repeatable")
def served(ctx: ToolContext) -> dict[str, Any]:
    """Describe whom this call serves, and with what rights."""
    rights = [ctx.user.is_staff, ctx.user.is_superuser, ctx.user.has_perm("sessions_app.review_session")]
    lengths = {name: len(value) for name, value in ctx.secrets.items()}
    about = {"end_user": ctx.end_user, "context": ctx.context, "metadata": ctx.metadata}
    return about | {"secrets": lengths, "rights": any(rights)}


@tool(effect="repeatable")
def spill(ctx: ToolContext) -> str:
    """Fail with the session's secrets in the message."""
    raise PermissionError(f"The shop refused {ctx.secrets}")
