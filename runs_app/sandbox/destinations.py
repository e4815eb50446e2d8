"""Where the proxy lets a command connect."""

import asyncio
import socket
from collections.abc import Sequence
from http import HTTPStatus
from ipaddress import ip_address
from typing import Any

from runs_app.sandbox import forwarder
from runs_app.sandbox.masking import Secrets
from runs_app.web import guard, hosts

CONNECT_SECONDS = 10  # For each of a host's addresses.
MOST_NOTES = 5
LOOPBACK = {"localhost", "127.0.0.1", "::1", "0.0.0.0"}


class Unreachable(Exception):
    """Its message names the host, and is fit to show."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class Destinations:
    """`notes` gathers the first few failures, for the command's result."""

    def __init__(self, allowed_hosts: Sequence[str], channel: forwarder.Channel, secrets: Secrets) -> None:
        self._patterns = [hosts.parse_pattern(entry) for entry in allowed_hosts]
        self._channel, self._secrets = channel, secrets
        self.notes: list[str] = []

    async def connect(self, authority: str, default_port: int) -> socket.socket:
        """Raises Unreachable. A name that is not allowed is not even looked up, since a lookup can carry data out."""
        try:
            host, port = hosts.split(authority)
        except ValueError:
            raise self._failure(HTTPStatus.BAD_REQUEST, authority, "is refused: it is not a valid host") from None
        port = port or default_port
        name = hosts.join(host, port)
        if not (matching := [pattern for pattern in self._patterns if pattern.matches(host, port)]):
            if host in LOOPBACK and port != forwarder.PORT and (own := await self._channel.connect(port)):
                return own
            raise self._failure(HTTPStatus.FORBIDDEN, name, "is refused: it is not in the environment's allowed_hosts")
        try:
            answers = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
            if all(pattern.wildcard for pattern in matching):
                for *_, address in answers:
                    guard.check_address(host, ip_address(address[0]))
            return await _connect(answers)
        except guard.Refused:
            cause = "is refused: it has a private address, and a wildcard in allowed_hosts allows only public ones"
            raise self._failure(HTTPStatus.FORBIDDEN, name, cause) from None
        except OSError as error:
            cause = f"is allowed, but could not be reached: {error.strerror or 'it did not answer'}"
            raise self._failure(HTTPStatus.BAD_GATEWAY, name, cause) from None

    def _failure(self, status: HTTPStatus, name: str, cause: str) -> Unreachable:
        message = f"The host {self._secrets.mask_name(name.lower())[:300]} {cause}."
        if message not in self.notes and len(self.notes) < MOST_NOTES:
            self.notes.append(message)
        return Unreachable(status, message)


async def _connect(answers: Sequence[Any]) -> socket.socket:
    """Try the very addresses that were checked, in turn."""
    failure = OSError()
    for family, kind, protocol, _, address in answers:
        try:
            with socket.socket(family, kind, protocol) as trial:
                trial.setblocking(False)
                await asyncio.wait_for(asyncio.get_running_loop().sock_connect(trial, address), CONNECT_SECONDS)
                return trial.dup()
        except OSError as error:
            failure = error
    raise failure
