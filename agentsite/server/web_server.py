"""Daphne. Importing this module installs Twisted's reactor on a new event loop, which the runs then share."""

import asyncio
from contextlib import suppress
from typing import Any

from daphne import http_protocol
from daphne.endpoints import build_endpoint_description_strings
from daphne.server import Server, twisted_loop
from django.core.management import CommandError

from agentsite.server import lifecycle, routing
from agentsite.server.body_limits import BoundedRequest

SEND_BUFFER = 4 * 2**20
GONE = ("disconnected",)


class WebServer(Server):  # type: ignore[misc]
    def __init__(self, host: str, port: int, concurrency: int, greeting: str) -> None:
        super().__init__(
            routing.application,
            endpoints=build_endpoint_description_strings(host=host, port=port),
            signal_handlers=False,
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

    def create_application(self, protocol: Any, scope: dict[str, Any]) -> Any:
        if isinstance(protocol, BoundedRequest):
            scope["body"] = protocol.take_body()
        return super().create_application(protocol, scope)

    async def handle_reply(self, protocol: Any, message: dict[str, Any]) -> None:
        """Wait while the client is not reading. Daphne would buffer whatever it is given, without end."""
        while _unsent(protocol) > SEND_BUFFER and "disconnected" not in self.connections.get(protocol, GONE):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        await super().handle_reply(protocol, message)

    def _begin(self) -> None:
        http_protocol.WebRequest = BoundedRequest  # Its factory offers no other way to choose the class.
        print(self._greeting, flush=True)
        self._life = twisted_loop.create_task(lifecycle.run(self._concurrency, self._close))

    async def _close(self) -> None:
        """Finish the requests that have begun. Streams are cut: their clients resume where they were."""
        for port in self._ports:
            port.stopListening()
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.to_thread(routing.http.finish_requests), 5)


def _unsent(protocol: Any) -> int:
    transport = getattr(protocol, "transport", None)
    return len(getattr(transport, "dataBuffer", b"")) + int(getattr(transport, "_tempDataLen", 0))
