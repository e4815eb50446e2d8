"""What agents and models call a server's tools: `server__tool`, and `server__*` for all of them."""

import hashlib
import re

SERVER = r"[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*"
MAX_LENGTH = 64


def offered(server: str, tool: str) -> str:
    """A name that every provider takes. It depends on no other tool, so it stays as the server's list changes."""
    name = f"{server}__{tool}"
    legal = re.sub(r"[^\w-]", "_", name, flags=re.ASCII)
    if tool and legal == name and len(name) <= MAX_LENGTH:
        return name
    return f"{legal[: MAX_LENGTH - 9]}_{hashlib.sha256(tool.encode()).hexdigest()[:8]}"


def everything(server: str) -> str:
    return f"{server}__*"


def server_of(name: str) -> str | None:
    """None for a name that no server's tool could have."""
    match = re.fullmatch(rf"({SERVER})__(?:\*|[\w-]+)", name, re.ASCII)
    return match[1] if match and len(name) <= MAX_LENGTH else None
