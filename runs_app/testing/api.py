"""The public helpers. Each sets Django up before it imports anything that needs models."""

# ruff: noqa: PLC0415

import asyncio
import inspect
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict, Unpack

from django.db import transaction
from pydantic_core import to_jsonable_python

from runs_app.loop.types import ToolInvocation, ToolOptions
from runs_app.testing import database
from runs_app.testing.script import Step, ToolOrName, name_of
from runs_app.tools import ToolContext, results
from runs_app.tools.registry import TOOLS
from runs_app.tools.unquoting import unquote
from sessions_app.ids import new_id

if TYPE_CHECKING:
    from django.contrib.auth.models import User

    from runs_app.testing.runs import AgentRun

Contents = Mapping[str, bytes | str]


class Served(TypedDict, total=False):
    """Whom the session serves, as `POST sessions/` takes it."""

    end_user: str
    context: dict[str, Any]
    metadata: dict[str, Any]
    secrets: dict[str, str]


@dataclass(frozen=True)
class ToolResult:
    """`value` is what the function returned, `text` what a model would get, and `output` what it gave `ctx.show`."""

    value: Any
    text: str
    output: str
    files: dict[str, bytes]
    state: dict[str, Any]


def make_context(
    *,
    files: Contents | None = None,
    state: dict[str, Any] | None = None,
    user: "User | None" = None,
    **served: Unpack[Served],
) -> ToolContext:
    """Make the context of a call in a new session, to pass to a tool's function or to an approval function."""
    return _context(files, state, user, served, [])


def call_tool(
    tool: ToolOrName,
    arguments: Mapping[str, Any] | None = None,
    *,
    files: Contents | None = None,
    state: dict[str, Any] | None = None,
    user: "User | None" = None,
    **served: Unpack[Served],
) -> ToolResult:
    """Call a tool in a new session, with arguments that are validated as a model's are. Its exceptions propagate.

    Approval, hooks and the timeout do not apply; `run_agent` has them.
    """
    shown: list[str] = []
    context = _context(files, state, user, served, shown)
    if (found := TOOLS.get(name := name_of(tool))) is None:
        raise ValueError(f"No tool is named {name!r}. Import its module first.")
    bound = found.bind(unquote(to_jsonable_python(dict(arguments or {})), found.spec.schema), context)
    with transaction.atomic() if found.effect == "transactional" else nullcontext():
        value = found.function(**bound)
        if inspect.iscoroutine(value):
            value = asyncio.run(value)
        text = results.returned(context.call_id, value, context).text
    return ToolResult(value, text, "".join(shown), dict(context.files), context.state)


def run_agent(
    input: str,  # noqa: A002 - the API's name for it
    *,
    script: Sequence[Step],
    tools: Sequence[ToolOrName] = (),
    instructions: str = "",
    approvals: Mapping[str, str] | None = None,
    budget: Mapping[str, Any] | None = None,
    mode: str = "chat",
    output_schema: dict[str, Any] | None = None,
    files: Contents | None = None,
    state: dict[str, Any] | None = None,
    user: "User | None" = None,
    **served: Unpack[Served],
) -> "AgentRun":
    """Run a new agent in a new session until the run ends or waits. The model answers with the script's steps."""
    database.setup()
    from runs_app.testing import runs, sessions

    agent = sessions.create_agent(
        tools=list(map(name_of, tools)),
        instructions=instructions,
        approvals=dict(approvals or {}),
        budget=dict(budget or {}),
        output_schema=output_schema,
    )
    return runs.AgentRun(sessions.create(agent, files, user, state=state, **_checked(served)).id, input, script, mode)


def _context(
    files: Contents | None, state: dict[str, Any] | None, user: "User | None", served: Served, shown: list[str]
) -> ToolContext:
    database.setup()
    from runs_app import access, scopes
    from runs_app.testing import sessions

    session, key = sessions.create(sessions.create_agent(), files, user, state=state, **_checked(served)), new_id()
    call = ToolInvocation(key, key, "", "", sessions.place(session.id), ToolOptions())
    acting = access.acting_user(session.owner, session.end_user)
    return ToolContext(call, session.id, new_id(), acting, shown.append, scope=scopes.read(session, None))


def _checked(served: Served) -> Served:
    if unknown := served.keys() - Served.__annotations__.keys():
        raise TypeError(f"Unexpected keyword argument {min(unknown)!r}.")
    return served
