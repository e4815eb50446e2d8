"""Actions on MCP servers."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.db import IntegrityError

from runs_app import audit, encryption
from runs_app.mcp import pool
from runs_app.mcp.endpoint import endpoint_of
from runs_app.mcp.failures import Failure
from runs_app.models import Agent, ToolServer
from runs_app.tools import server_names
from runs_app.tools.registry import TOOLS
from sessions_app.errors import Conflict
from sessions_app.text import clean

if TYPE_CHECKING:
    from runs_app.mcp.listing import Listed


@dataclass(frozen=True)
class ServedTool:
    """`name` is what agents call it. `unavailable` says why it cannot be offered."""

    name: str
    own_name: str
    description: str
    schema: dict[str, Any]
    effect: str
    approval: str
    read_only: bool
    unavailable: str


def save(
    server: ToolServer,
    env: Mapping[str, Any] | None = None,
    headers: Mapping[str, Any] | None = None,
    oauth_secret: str | None = None,
) -> ToolServer:
    """Create or change a server. Of its secrets, those left out are kept, and those given as None are removed."""
    server.full_clean()
    server.set_secrets("env", env or {})
    server.set_secrets("headers", headers or {})
    if oauth_secret is not None or not server.oauth_client_id:
        server.encrypted_oauth_secret = encryption.encrypt(oauth_secret or "") if server.oauth_client_id else ""
    try:
        with audit.saving("tool_server", server):
            check_name(server.pk, server.name)
            server.save()
    except IntegrityError:
        raise ValidationError({"name": "That name has just been taken."}) from None
    return server


def check_name(pk: int | None, name: str) -> None:
    """A server keeps its name while agents know it by that."""
    before = ToolServer.objects.filter(pk=pk).exclude(name=name).first() if pk else None
    if before and (users := agents_using(before)):
        raise ValidationError({"name": f"It cannot be renamed while it is in use by: {', '.join(users)}."})


def delete(server: ToolServer) -> None:
    with audit.deleting("tool_server", server):
        if users := agents_using(server):
            raise Conflict("in_use", f"{server.name} is in use by: {', '.join(users)}.")
        server.delete()


def agents_using(server: ToolServer) -> list[str]:
    return [
        agent
        for agent, tools, approvals in Agent.objects.values_list("name", "tools", "approvals")
        if any(name not in TOOLS and server_names.server_of(name) == server.name for name in (*tools, *approvals))
    ]


def list_tools(server: ToolServer) -> list[ServedTool]:
    """Connect afresh from this process, which also tests the definition. For staff: it quotes the program's errors."""
    return [
        ServedTool(
            server_names.offered(server.name, tool.name),
            clean(tool.name),
            tool.description,
            tool.schema,
            *server.terms(tool.name),
            server.is_read_only(tool.name),
            tool.fault,
        )
        for tool in asyncio.run(_fetch(server))
    ]


async def _fetch(server: ToolServer) -> list["Listed"]:
    connection = None
    try:
        connection = await pool.connect(endpoint_of(server))
        await connection.opened()
        return connection.tools
    except Failure as failure:
        last_words = connection.last_words if connection else ""
        raise Conflict("unreachable", f"The tool server {server.name} {failure}.\n{last_words}".strip()) from None
    finally:
        if connection:
            await connection.close()
