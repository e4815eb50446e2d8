"""Daphne. Importing this module installs Twisted's reactor on a new event loop, which the runs then share."""

import asyncio
from contextlib import suppress
from typing import Any

from daphne.endpoints import build_endpoint_description_strings
from daphne.server import Server, twisted_loop
from django.core.management import CommandError

from agentsite import routing
from agentsite.serving import lifetime


class WebServer(Server):  # type: ignore[misc]
    def __init__(self, host: str, port: int, concurrency: int, greeting: str) -> None:
        super().__init__(
            routing.application,
            endpoints=build_endpoint_description_strings(host=host, port=port),
            signal_handlers=False,
            request_buffer_size=1 << 20,
            websocket_timeout=-1,
            ready_callable=self._begin,
            server_name="",
        )
        self._concurrency, self._greeting = concurrency, greeting
        self._ports: list[Any] = []
        self._failure = ""

    def serve(self) -> None:
        """Returns only by ending the process."""
        self.run()
        raise CommandError(f"{self._failure.rstrip('.')}. Choose another address with --host or --port.")

    def listen_success(self, port: Any) -> None:
        self._ports.append(port)

    def listen_error(self, failure: Any) -> None:
        self._failure = failure.getErrorMessage()
        self.stop()

    def _begin(self) -> None:
        print(self._greeting, flush=True)
        self._life = twisted_loop.create_task(lifetime.run(self._concurrency, self._close))

    async def _close(self) -> None:
        """Finish the requests that have begun. Streams are cut: their clients resume where they were."""
        for port in self._ports:
            port.stopListening()
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.to_thread(routing.http.threads.shutdown), 5)
