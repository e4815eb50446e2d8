"""The server that the three clouds share."""

import asyncio
import json
import threading
from contextlib import asynccontextmanager
from types import SimpleNamespace

import aiohttp
from aiohttp import web

from tests.support.processes import free_port


def require(condition, status, message):
    if not condition:
        raise Rejected(status, message)


class Rejected(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


class Gateway:
    """`requests` has the path, query, headers and raw body of each request. A subclass adds `routes` and `error`."""

    def __init__(self, model_server):
        self.upstream, self.port, self.requests = f"{model_server.url}/open", free_port(), []
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        @web.middleware
        async def record(request, handler):
            seen = {"path": request.path, "query": dict(request.query), "headers": request.headers}
            self.requests.append(SimpleNamespace(text=await request.text(), **seen))
            try:
                return await handler(request)
            except Rejected as rejected:
                return self.error(rejected.status, str(rejected))

        app = web.Application(middlewares=[record], client_max_size=2**26)
        app.add_routes(self.routes())
        self._loop, self._runner = asyncio.new_event_loop(), web.AppRunner(app, handler_cancellation=True)
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.TCPSite(self._runner, "127.0.0.1", self.port).start())
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def asked(self, script):
        """The requests that carry a script, each with its parsed `body`."""
        held = [seen for seen in self.requests if script.tag in seen.text]
        return [SimpleNamespace(body=json.loads(seen.text), **vars(seen)) for seen in held]

    @asynccontextmanager
    async def ask_model(self, path, body, headers=None):
        async with (
            aiohttp.ClientSession() as http,
            http.post(self.upstream + path, json=body, headers=headers) as reply,
        ):
            yield reply

    async def relay(self, request, path, body, headers=None):
        """Streams the model's reply back unchanged."""
        async with self.ask_model(path, body, headers) as reply:
            stream = web.StreamResponse(status=reply.status, headers={"Content-Type": reply.content_type})
            await stream.prepare(request)
            async for block in reply.content.iter_any():
                await stream.write(block)
            return stream
