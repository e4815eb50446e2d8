"""A server built with the official SDK: on stdio, or with a port as its argument, on HTTP or SSE."""

import io
import os
import sys
from pathlib import Path

import anyio
from mcp.server.mcpserver import Context, Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import CallToolResult, TextContent, ToolAnnotations
from PIL import Image as Pillow

server = MCPServer("official", instructions="Add small numbers first.", log_level="ERROR")


@server.tool(annotations=ToolAnnotations(read_only_hint=True, idempotent_hint=True))
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


@server.tool()
def refuse() -> str:
    raise ToolError("Not today.")


@server.tool()
def picture() -> Image:
    Pillow.new("RGB", (8, 8), "red").save(png := io.BytesIO(), "PNG")
    return Image(data=png.getvalue(), format="png")


@server.tool()
def rows() -> CallToolResult:
    return CallToolResult(content=[TextContent(text="Found 1 row.")], structured_content={"rows": ["alpha"]})


@server.tool()
def words() -> list[str]:
    return ["one", "two"]


@server.tool()
def header(name: str, ctx: Context) -> str:
    return ctx.request_context.request.headers[name]


@server.tool()
async def linger(trace: str) -> str:
    _record(trace, "started")
    try:
        await anyio.sleep_forever()
    finally:
        _record(trace, "cancelled")


@server.tool()
def die() -> str:
    os._exit(1)


def _record(path, line):
    with Path(path).open("a") as trace:
        trace.write(f"{line}\n")


if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            server.run()
        case [port, *transport]:
            server.run(*transport or ["streamable-http"], port=int(port))
