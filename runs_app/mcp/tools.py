"""A server's tools in the form that the worker runs."""

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

from django.db import InterfaceError, OperationalError

from runs_app.loop.failures import ObservationRejected
from runs_app.loop.types import ToolSpec
from runs_app.mcp.failures import Broken, Declined, Lost, Unreachable
from runs_app.mcp.pool import POOL
from runs_app.models import ToolServer
from runs_app.tools import server_names
from runs_app.tools.context import ToolContext
from runs_app.tools.registry import OutcomeUnknown, Tool, ToolError
from sessions_app.db import threads

if TYPE_CHECKING:
    from runs_app.mcp.listing import Listed

_KNOWN: dict[str, ToolServer] = {}


async def servers(wanted: set[str | None]) -> dict[str, ToolServer]:
    """As they are defined now. While the database is away, as they last were: an outage must not end a run."""
    with suppress(OperationalError, InterfaceError):
        rows = await threads.read(lambda: list(ToolServer.objects.filter(name__in=wanted - {None})))
        for name in _KNOWN.keys() & wanted:
            del _KNOWN[name]
        _KNOWN.update((row.name, row) for row in rows)
    return {name: _KNOWN[name] for name in sorted(_KNOWN) if name in wanted}


async def pick(server: ToolServer, wanted: list[str]) -> tuple[dict[str, Tool], list[str]]:
    """The tools with these names, and a warning for each that cannot be had."""
    try:
        connection = await POOL.connection(server)
    except Unreachable as failure:
        return {}, [f"The tool server {server.name} {failure}. Its tools are unavailable."]
    # Sorted, because another order would spoil the provider's prompt cache.
    listed = dict(sorted({server_names.offered(server.name, tool.name): tool for tool in connection.tools}.items()))
    everything = server_names.everything(server.name)
    tools, warnings = {}, []
    for name in dict.fromkeys(each for asked in wanted for each in (listed if asked == everything else [asked])):
        if name not in listed:
            warnings.append(f"The tool server {server.name} has no tool {name}.")
        elif listed[name].fault:
            warnings.append(f"The tool {name} is unavailable: {listed[name].fault}.")
        else:
            tools[name] = _tool(server, name, listed[name], connection.instructions)
    return tools, warnings


def _tool(server: ToolServer, name: str, listed: "Listed", instructions: str) -> Tool:
    def bind(arguments: dict[str, Any], context: ToolContext) -> dict[str, Any]:
        arguments = listed.restore(arguments)
        listed.check(arguments)
        return {"arguments": arguments, "context": context}

    about = instructions and f"The tool server {server.name} says of its tools, {server.name}__*:\n\n{instructions}"
    spec, function = ToolSpec(name, listed.description, listed.schema, about), partial(_call, server, listed.name)
    read_only = server.is_read_only(listed.name)
    return Tool(spec, function, bind, *server.terms(listed.name), timeout=server.timeout, read_only=read_only)


async def _call(server: ToolServer, name: str, arguments: dict[str, Any], context: ToolContext) -> object:
    """Try once more on a new connection if the call never arrived, or if staff have said that it may be repeated."""
    subject, repeatable, sent = f"The tool server {server.name}", server.terms(name)[0] == "repeatable", False
    for _ in range(2):
        try:
            return await (await POOL.connection(server)).call(name, arguments, context.show)
        except Broken as failure:
            raise ObservationRejected(f"{subject}, asked for {name}, {failure}.") from None
        except Declined as failure:
            raise ToolError(f"{subject} {failure}") from None
        except Lost as failure:
            if not repeatable:
                raise OutcomeUnknown(f"{subject} {failure}.") from None
            cause, sent = str(failure), True
        except Unreachable as failure:
            cause = str(failure)
    raise ToolError(f"{subject} {cause}. The call {'may have taken effect' if sent else 'did not run'}.")
