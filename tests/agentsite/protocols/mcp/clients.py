"""The MCP SDK's client, and plain HTTP for what it would never send."""

import asyncio
import json
from contextlib import asynccontextmanager, contextmanager
from functools import wraps

import httpx2
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from tests.support.waiting import PATIENCE

NEWEST = "2026-07-28"


def in_event_loop(test):
    @wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


@asynccontextmanager
async def connect(api, mode="auto", path="/mcp/"):
    async with (
        httpx2.AsyncClient(headers=api.authorization, timeout=PATIENCE, trust_env=False) as http,
        Client(streamable_http_client(api.url + path, http_client=http), mode=mode) as client,
    ):
        yield client


async def begin(client, agent, arguments):
    """Start a call, and return its task and its session once progress has named that."""
    told = asyncio.Queue()

    async def hear(progress, total, message):
        told.put_nowait(message)

    task = asyncio.create_task(client.call_tool(agent, arguments, progress_callback=hear))
    return task, (await asyncio.wait_for(told.get(), PATIENCE)).split()[1].rstrip(":")


def texts(result):
    return [block.text for block in result.content]


def message(method, request_id=None, **params):
    return {"jsonrpc": "2.0", "method": method, "params": params} | ({} if request_id is None else {"id": request_id})


def post(api, body, **headers):
    return api.request("POST", f"{api.url}/mcp/", body, headers=_headers(headers))


@contextmanager
def stream(api, body=None, **headers):
    """Yield the fields of each event. Without a body the request is a GET."""
    method = "POST" if body else "GET"
    with api.http.stream(method, f"{api.url}/mcp/", json=body, headers=_headers(headers)) as response:
        assert response.status_code == 200, response.read()
        yield iter(httpx2.EventSource(response))


def last_message(events):
    return json.loads(list(events)[-1].data)


def _headers(given):
    usual = {"Accept": "application/json, text/event-stream", "mcp-protocol-version": "2025-11-25"}
    return usual | {name.replace("_", "-"): value for name, value in given.items()}
