"""Keeping requests away from this machine and its private networks."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import aiohttp
from aiohttp.abc import AbstractResolver, ResolveResult
from yarl import URL

from runs_app.conf import app_settings

__all__ = ["Refused", "check_url", "session"]

Address = IPv4Address | IPv6Address

GLOBAL_UNICAST = ip_network("2000::/3")
NAT64 = ip_network("64:ff9b::/96")
# Ranges that some versions of Python call global, and Azure's address for the host of a virtual machine.
NOT_PUBLIC = [
    ip_network(network)
    for network in ("192.0.0.0/24", "192.88.99.0/24", "168.63.129.16/32", "2001::/23", "2002::/16", "3fff::/20")
]


class Refused(aiohttp.ClientError, ValueError):
    """Its message says why, and is fit to show."""


def session(*, resolver: AbstractResolver | None = None, **options: Any) -> aiohttp.ClientSession:
    """A client that raises Refused before it connects to an address that is not public, on any redirect too.

    It keeps no cookies and takes no proxy or credentials from the environment. `options` go to the ClientSession.
    """
    checking = _CheckingResolver(resolver or aiohttp.ThreadedResolver())
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(resolver=checking, use_dns_cache=False),
        middlewares=[_check_request],
        cookie_jar=aiohttp.DummyCookieJar(),
        trust_env=False,
        **options,
    )


def check_url(url: str | URL) -> URL:
    """Raise Refused for what can be told without DNS. A name that passes is checked again at each connection."""
    try:
        parsed = URL(url)
        host = _plain(parsed.raw_host or "")
        host.encode("idna")
    except ValueError as error:
        raise Refused(f"That is not a valid URL: {error}") from None
    if parsed.scheme not in ("http", "https") or not host:
        raise Refused("The URL must start with http:// or https:// and name a host.")
    if address := _written_address(host):
        check_address(host, address)
    elif host.rpartition(".")[2] == "localhost":
        check_address(host, ip_address("127.0.0.1"))
    return parsed


def is_public(address: Address) -> bool:
    if address in NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if address.version == 6 and address not in GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast and not any(address in network for network in NOT_PUBLIC)


class _CheckingResolver(AbstractResolver):
    """The connector uses the very addresses that were checked, so a second answer from DNS cannot get around it."""

    def __init__(self, resolver: AbstractResolver) -> None:
        self._resolver = resolver

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        answers = await self._resolver.resolve(host, port, family)
        for answer in answers:
            check_address(_plain(host), ip_address(answer["host"]))
        return answers

    async def close(self) -> None:
        await self._resolver.close()


async def _check_request(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """An address written in the URL never reaches the resolver."""
    check_url(request.url)
    return await send(request)


def check_address(host: str, address: Address) -> None:
    """Raise Refused unless an address of this host is public, or the site exempts it."""
    if not is_public(address) and not _exempt(host, address):
        raise Refused(f"{host} is refused: it is a private or reserved address, or a name for one.")


def _exempt(host: str, address: Address) -> bool:
    for entry in app_settings.AGENTSITE_ALLOWED_PRIVATE_HOSTS:
        with suppress(ValueError):
            if address in ip_network(entry.strip("[]"), strict=False):
                return True
        if _plain(entry) == host:
            return True
    return False


def _written_address(host: str) -> Address | None:
    with suppress(ValueError):
        return ip_address(host)
    with suppress(OSError, ValueError):
        return IPv4Address(socket.inet_aton(host))  # The old spellings, such as 127.1 and 0x7f000001.
    if ":" in host or host.replace(".", "").isdigit():
        raise Refused(f"{host} is not a valid address.")
    return None


def _plain(host: str) -> str:
    return host.lower().rstrip(".")
