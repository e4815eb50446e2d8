"""The HTTP proxy through which one command reaches its allowed hosts. It runs outside the sandbox."""

import asyncio
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus
from urllib.parse import urlsplit

import h11

from runs_app.sandbox import forwarder
from runs_app.sandbox.destinations import Destinations, Unreachable
from runs_app.sandbox.masking import Secrets

CHUNK = 2**16
MOST_CONNECTIONS = 128  # Further ones wait, so that a command cannot use up the worker's file descriptors.
HOP_BY_HOP = {b"connection", b"keep-alive", b"proxy-connection", b"proxy-authorization", b"te", b"upgrade", b"expect"}


@dataclass(frozen=True)
class Serving:
    """The sandbox inherits `descriptor`, runs `script` first, and gets `variables`. `notes` grows meanwhile."""

    descriptor: int
    script: str
    variables: dict[str, str]
    notes: list[str]


@contextmanager
def serving(allowed_hosts: Sequence[str], secrets: Secrets) -> Iterator[Serving]:
    """Serve on a thread and an event loop of its own, so that a download holds up no run."""
    names = ("HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy")
    variables = dict.fromkeys(names, f"http://127.0.0.1:{forwarder.PORT}") | {"NODE_USE_ENV_PROXY": "1"}
    outer, inner = socket.socketpair()
    with outer, inner, closing(asyncio.new_event_loop()) as loop:
        channel, ended = forwarder.Channel(outer), asyncio.Event()
        destinations = Destinations(allowed_hosts, channel, secrets)
        work = _serve_until(ended, channel, destinations)
        thread = threading.Thread(target=loop.run_until_complete, args=[work], name="proxy", daemon=True)
        thread.start()
        try:
            yield Serving(inner.fileno(), forwarder.script(inner.fileno()), variables, destinations.notes)
        finally:
            loop.call_soon_threadsafe(ended.set)
            thread.join()


async def _serve_until(ended: asyncio.Event, channel: forwarder.Channel, destinations: Destinations) -> None:
    accepting = asyncio.create_task(_accept(channel, destinations))
    await ended.wait()
    accepting.cancel()
    await asyncio.wait([accepting])


async def _accept(channel: forwarder.Channel, destinations: Destinations) -> None:
    if (listener := await channel.receive()) is None:
        return
    listener.setblocking(False)
    slots = asyncio.Semaphore(MOST_CONNECTIONS)

    def release(client: socket.socket, _: object) -> None:
        client.close()
        slots.release()

    with listener:
        async with asyncio.TaskGroup() as tasks:
            while await slots.acquire():
                try:
                    client, _ = await asyncio.get_running_loop().sock_accept(listener)
                except OSError:  # The worker may be short of file descriptors.
                    slots.release()
                    await asyncio.sleep(0.1)
                else:
                    task = tasks.create_task(_serve(_Peer(client, h11.SERVER), destinations))
                    task.add_done_callback(partial(release, client))


class _Peer:
    """One side of an HTTP/1.1 connection."""

    def __init__(self, connection: socket.socket, role: type[h11.CLIENT] | type[h11.SERVER]) -> None:
        connection.setblocking(False)
        with suppress(OSError):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket, self.http = connection, h11.Connection(role)

    async def receive(self) -> h11.Event:
        while not isinstance(event := self.http.next_event(), h11.Event):
            self.http.receive_data(await asyncio.get_running_loop().sock_recv(self.socket, CHUNK))
        return event

    async def send(self, *events: h11.Event) -> None:
        data = b"".join(self.http.send(event) or b"" for event in events)
        await asyncio.get_running_loop().sock_sendall(self.socket, data)

    async def pass_body(self, to: "_Peer") -> None:
        while isinstance(event := await self.receive(), h11.Data):
            await to.send(event)
        await to.send(h11.EndOfMessage())


async def _serve(client: _Peer, destinations: Destinations) -> None:
    """Each request is judged by itself, also on a connection that is kept alive."""
    with suppress(OSError, h11.ProtocolError):
        try:
            while isinstance(request := await client.receive(), h11.Request):
                await (_tunnel if request.method == b"CONNECT" else _relay)(client, request, destinations)
                if client.http.states != {h11.CLIENT: h11.DONE, h11.SERVER: h11.DONE}:
                    return
                client.http.start_next_cycle()
        except Unreachable as error:
            await _fail(client, error.status, str(error))
        except (OSError, h11.ProtocolError):
            if client.http.their_state is h11.ERROR:
                await _fail(client, HTTPStatus.BAD_REQUEST, "The proxy did not understand the request.")
            else:
                await _fail(client, HTTPStatus.BAD_GATEWAY, "The host broke off, or did not answer in HTTP.")


async def _tunnel(client: _Peer, request: h11.Request, destinations: Destinations) -> None:
    with await destinations.connect(request.target.decode(), 443) as upstream:
        await client.send(h11.Response(status_code=200, headers=[], reason=b"OK"))
        server = _Peer(upstream, h11.CLIENT)
        await asyncio.gather(
            _copy(client.socket, server.socket, client.http.trailing_data[0]), _copy(server.socket, client.socket)
        )


async def _copy(source: socket.socket, target: socket.socket, first: bytes = b"") -> None:
    loop = asyncio.get_running_loop()
    with suppress(OSError):
        await loop.sock_sendall(target, first)
        while data := await loop.sock_recv(source, CHUNK):
            await loop.sock_sendall(target, data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)


async def _relay(client: _Peer, request: h11.Request, destinations: Destinations) -> None:
    authority, path = _split_url(request.target.decode())
    with await destinations.connect(authority, 80) as upstream:
        server = _Peer(upstream, h11.CLIENT)
        headers = [(b"Host", authority.encode()), *_passed_on(request, b"host"), (b"Connection", b"close")]
        await server.send(h11.Request(method=request.method, target=path, headers=headers))
        if client.http.they_are_waiting_for_100_continue:
            await client.send(h11.InformationalResponse(status_code=100, headers=[]))
        with suppress(ConnectionError):  # The host may have answered without reading it all.
            await client.pass_body(server)
        while not isinstance(response := await server.receive(), h11.Response):
            if isinstance(response, h11.ConnectionClosed):
                raise ConnectionResetError
        headers = _passed_on(response)
        await client.send(h11.Response(status_code=response.status_code, headers=headers, reason=response.reason))
        await server.pass_body(client)


def _split_url(target: str) -> tuple[str, str]:
    with suppress(ValueError):
        if (url := urlsplit(target)).scheme == "http":
            rest = target[len("http://") + len(url.netloc) :]
            return url.netloc.rpartition("@")[2], rest if rest.startswith("/") else f"/{rest}"
    raise Unreachable(HTTPStatus.BAD_REQUEST, "The proxy takes CONNECT, and requests for whole http:// URLs.")


def _passed_on(message: h11.Request | h11.Response, *dropped: bytes) -> list[tuple[bytes, bytes]]:
    if any(name == b"transfer-encoding" for name, _ in message.headers):
        dropped += (b"content-length",)
    return [(name, value) for name, value in message.headers.raw_items() if name.lower() not in {*HOP_BY_HOP, *dropped}]


async def _fail(client: _Peer, status: HTTPStatus, message: str) -> None:
    """The message is also the status line's reason, which is all that most clients show of a failed CONNECT."""
    body = message.encode("ascii", "replace")
    headers = [("Content-Type", "text/plain"), ("Content-Length", str(len(body) + 1)), ("Connection", "close")]
    await client.send(h11.Response(status_code=status.value, headers=headers, reason=body))
    await client.send(h11.Data(body + b"\n"), h11.EndOfMessage())
    client.socket.shutdown(socket.SHUT_WR)
    while await asyncio.get_running_loop().sock_recv(client.socket, CHUNK):  # Closing now could reset the answer.
        pass
