"""Patterns for hosts, as an environment's `allowed_hosts` has them."""

import re
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple

_AUTHORITY = re.compile(r"(?:\[(?P<address>[0-9A-Fa-f:.]+)\]|(?P<name>[^:\[\]]+))(?::(?P<port>[0-9]{1,5}))?")
# The last label is no number, or resolvers would read the name as an address in an old spelling, such as 127.1.
_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.)*(?!(?:[0-9]+|0x[0-9a-f]*)\Z)[a-z0-9_-]{1,63}")


class Pattern(NamedTuple):
    """A `wildcard` stands for the names below its host. Without a port, any port matches."""

    host: str
    port: int | None
    wildcard: bool

    def matches(self, host: str, port: int) -> bool:
        return self.port in (None, port) and (host.endswith(f".{self.host}") if self.wildcard else host == self.host)


def parse_pattern(entry: object) -> Pattern:
    """Raises ValueError, with a message that is fit to show."""
    if isinstance(entry, str):
        with suppress(ValueError):
            host, port = split(entry.removeprefix("*."))
            if not (wildcard := entry.startswith("*.")) or _NAME.fullmatch(host):
                return Pattern(host, port, wildcard)
    raise ValueError(
        f"{entry!a:.100} is not a host. Give a name, *.example.com or an address, perhaps with :PORT, and no scheme."
    )


def split(authority: str) -> tuple[str, int | None]:
    """Return the one spelling of the host in `host[:port]`, and the port. Raises ValueError if it is malformed."""
    with suppress(ValueError):
        if "%" not in authority:
            return str(ip_address(authority)), None
    if not (match := _AUTHORITY.fullmatch(authority)):
        raise ValueError("The host is malformed.")
    port = int(match["port"]) if match["port"] else None
    if port is not None and not 0 < port < 2**16:
        raise ValueError("The port is out of range.")
    name = (match["name"] or "").removesuffix(".").encode("idna").decode().lower()
    if len(name) <= 253 and _NAME.fullmatch(name):
        return name, port
    return str(ip_address(match["address"] or name)), port


def join(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
