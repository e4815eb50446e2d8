"""Django behind ASGI, on a few long-lived threads.

Django's own handler gives each request a new thread, and so a new database connection, and keeps both for as long
as the response streams. Here the request is finished first, and its body is sent afterwards.
"""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import IO, Any

from django.core import signals
from django.core.exceptions import RequestAborted
from django.core.handlers.asgi import ASGIHandler, get_script_prefix
from django.http import HttpResponseBase, StreamingHttpResponse
from django.urls import set_script_prefix

from agentsite.http.deferred import SETTLES, DeferredResponse
from sessions_app.db.threads import closing_connections, queued_seconds

THREADS = 8
READING = ("GET", "HEAD", "OPTIONS")


class Handler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self.threads = ThreadPoolExecutor(THREADS, "request")
        self.writers = ThreadPoolExecutor(THREADS, "request-write")  # Those that wait for a lock hold up no reader.

    def finish_requests(self) -> None:
        self.writers.shutdown()
        self.threads.shutdown()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        try:
            body = await self.read_body(receive)
        except RequestAborted:
            return
        if "body" in scope:  # Our own server hands over its file instead.
            body.close()
            body = scope["body"]
        pool = self.threads if scope["method"] in READING else self.writers
        response = await asyncio.wrap_future(pool.submit(self._respond, scope, body, time.monotonic()))
        if not isinstance(response, StreamingHttpResponse):
            await self.send_response(response, send)
            return
        if not response.is_async:
            response.streaming_content = self._pull(iter(response))
        sending = asyncio.create_task(self._send_streamed(response, send))
        leaving = asyncio.ensure_future(receive())
        try:
            await asyncio.wait([sending, leaving], return_when=asyncio.FIRST_COMPLETED)
            if sending.done():
                sending.result()
        finally:
            sending.cancel()
            leaving.cancel()
            with suppress(RuntimeError):  # The process is stopping, and its threads have ended.
                self.threads.submit(response.close)

    async def _send_streamed(self, response: StreamingHttpResponse, send: Any) -> None:
        if isinstance(response, DeferredResponse):
            await response.settle()
        await self.send_response(response, send)

    def _respond(self, scope: Any, body: IO[bytes], arrived_at: float) -> HttpResponseBase:
        queued_seconds.set(time.monotonic() - arrived_at)
        with body:
            set_script_prefix(get_script_prefix(scope))
            signals.request_started.send(sender=type(self), scope=scope)
            request, refusal = self.create_request(scope | {SETTLES: True}, body)
            response = self.get_response(request) if request else refusal
        queued_seconds.set(0)
        assert response is not None
        if response.streaming:
            signals.request_finished.send(sender=type(self))
        else:
            response.close()
        return response

    async def _pull(self, chunks: Iterator[bytes]) -> AsyncIterator[bytes]:
        """Each chunk may be made on another thread, so a generator must hold no cursor while it yields."""
        step = partial(closing_connections, partial(next, chunks, None))
        while (chunk := await asyncio.wrap_future(self.threads.submit(step))) is not None:
            yield chunk
