"""Checking what is handed to git as a name: refs, branches and the URLs of repositories."""

import ipaddress
import re
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

LONGEST_REF = 250  # In bytes. With ".lock" it must fit a file's name.

_UNFIT_REF = re.compile(r"[\x00-\x20\x7f~^:?*\[\\\ud800-\udfff]|\.\.|@\{|//|(^|/)\.|\.lock(/|\Z)|^[-/]|[./]\Z|^@\Z")
_SCP_LIKE = re.compile(r"(?:\w[\w.-]*@)?(?P<host>\w[\w.-]*|\[[0-9A-Fa-f:]+\]):(?P<path>[^:-].*)", re.ASCII)
_HOST = re.compile(r"\w[\w.-]*|[0-9a-f:]+", re.ASCII)
_FORMS = "Give a URL that starts with https://, ssh:// or file:///, or one like git@example.com:team/shop.git."


class Address(NamedTuple):
    scheme: str
    host: str
    port: int | None
    path: str

    @property
    def is_loopback(self) -> bool:
        try:
            return self.host == "localhost" or ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return False


def check_ref(name: str) -> None:
    """Raise ValueError unless git takes this as the name of a branch, a tag or a commit, and as nothing else."""
    if not name or _UNFIT_REF.search(name) or len(name.encode()) > LONGEST_REF:
        raise ValueError(
            f"Git takes no name like {name[:100]!a}. It may have {LONGEST_REF} bytes, no space, '..' or any of "
            "~ ^ : ? * [ \\, and cannot start with '-' or end with '/', '.' or '.lock'."
        )


def check_branch(branch: str, prefix: str = "") -> None:
    """Raise ValueError unless a repository with this prefix takes pushes to a branch of that name."""
    check_ref(branch)
    if branch == "HEAD" or branch.startswith("refs/"):
        raise ValueError("Give a branch's own name, which is not HEAD and does not start with refs/.")
    if not branch.startswith(prefix):
        raise ValueError(f"This repository takes pushes only to branches that start with {prefix!r}.")


def parse_url(url: str) -> Address:
    """Raises ValueError for a URL that holds a credential, or that git would take for an option or a command."""
    if not url.isprintable() or (" " in url and not url.startswith("file:///")):
        raise ValueError("A URL holds no spaces or control characters.")
    if "://" not in url:
        if not (match := _SCP_LIKE.fullmatch(url)) or "@" in match["path"] or match["host"] in ("file", "https", "ssh"):
            raise ValueError(_FORMS)
        return Address("ssh", match["host"].strip("[]").lower(), None, match["path"])
    try:
        parts = urlsplit(url)
        address = Address(url.partition("://")[0], parts.hostname or "", parts.port, unquote(parts.path))
    except ValueError:
        raise ValueError(_FORMS) from None
    if address.scheme not in ("https", "http", "ssh", "file") or "?" in url or "#" in url or "\0" in address.path:
        raise ValueError(_FORMS)
    if parts.password is not None or (parts.username is not None and address.scheme != "ssh"):
        raise ValueError("Leave the user and the password out of the URL, and give them as the secret.")
    if address.scheme == "file":
        valid = bool(not parts.netloc and address.path.strip("/"))
    else:
        valid = all(_HOST.fullmatch(name) for name in (address.host, parts.username) if name is not None)
    if not valid:
        raise ValueError(_FORMS)
    if address.scheme == "http" and not address.is_loopback:
        raise ValueError("Use https: plain http is taken only for localhost.")
    return address
