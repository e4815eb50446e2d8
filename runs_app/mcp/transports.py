"""The SDK's transports, set up for one endpoint."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import httpx2
from mcp.client.sse import sse_client
from mcp.client.stdio import StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from runs_app.mcp import oauth
from runs_app.mcp.endpoint import ServerEndpoint
from runs_app.mcp.wire import Wire

KEPT_ERROR_BYTES = 64_000
MAX_EVENT_BYTES = 32 * 2**20


@asynccontextmanager
async def stdio(endpoint: ServerEndpoint, errors: bytearray) -> AsyncIterator[Any]:
    """The end of the program's standard error is kept in `errors`. It may hold secrets, so it stays out of the log."""
    parameters = StdioServerParameters(
        command=sys.executable,
        args=["-I", "-S", str(Path(__file__).with_name("supervisor.py")), *endpoint.command],
        env=dict(endpoint.secrets),
        cwd=endpoint.directory or None,
    )
    loop, (ours, theirs) = asyncio.get_running_loop(), os.pipe()
    os.set_blocking(ours, False)
    with os.fdopen(ours, "rb", buffering=0) as source, os.fdopen(theirs, "w") as sink:

        def keep() -> None:
            errors[:] = (errors + (source.read(KEPT_ERROR_BYTES) or b""))[-KEPT_ERROR_BYTES:]

        loop.add_reader(source, keep)
        try:
            async with stdio_client(parameters, sink) as streams:
                yield streams
        finally:
            loop.remove_reader(source)
            keep()


@asynccontextmanager
async def http(endpoint: ServerEndpoint, wire: Wire) -> AsyncIterator[Any]:
    client = await asyncio.to_thread(  # It reads the machine's certificates.
        httpx2.AsyncClient,
        headers=dict(endpoint.secrets),
        auth=oauth.auth(endpoint) if endpoint.oauth else None,
        timeout=httpx2.Timeout(30, connect=5, read=None),
        # A socket that the server closes as a call is written makes an unknown outcome, so ours expire first.
        limits=httpx2.Limits(max_connections=None, keepalive_expiry=1),
        event_hooks={"response": [wire.note_response]},
    )
    options: dict[str, Any] = {"max_sse_event_size": MAX_EVENT_BYTES}
    if endpoint.sse:
        async with sse_client(endpoint.url, httpx_client_factory=lambda *_, **__: client, **options) as streams:
            yield streams
        return
    options["keep_open_on_network_error"] = True
    async with client, streamable_http_client(endpoint.url, http_client=client, **options) as streams:
        yield streams
