"""Reading the environment, with errors that name the variable."""

import math
import os
import secrets
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from ipaddress import ip_network
from operator import methodcaller
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import SplitResult, urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from agentsite.conf import SiteSettings

N = TypeVar("N", int, float)

READ: set[str] = set()  # Any other variable that starts with AGENTSITE_ is a mistake.
ON, OFF = ("1", "true", "on", "yes", "y"), ("0", "false", "off", "no", "n")


def text(name: str) -> str:
    READ.add(name)
    return os.environ.get(name, "").strip()


def names(name: str) -> list[str]:
    return [item.strip() for item in text(name).split(",") if item.strip()]


def number(name: str, default: N) -> N:
    """A number above zero, of the default's type."""
    with suppress(ValueError):
        if 0 < (value := type(default)(text(name) or default)) < math.inf:
            return value
    kind = "whole number" if isinstance(default, int) else "number"
    raise ImproperlyConfigured(f"{name} must be a {kind} above zero, not {text(name)!r}.")


def setting(name: str) -> Any:
    """A number, with the default that `agentsite.conf` has for it."""
    return number(name, getattr(SiteSettings, name))


def choice(name: str, default: str, *others: str) -> str:
    if (value := text(name).lower() or default) in (default, *others):
        return value
    raise ImproperlyConfigured(f"{name} must be one of {', '.join((default, *others))}, not {text(name)!r}.")


def flag(name: str) -> bool:
    return choice(name, *OFF, *ON) in ON


def networks(name: str, default: list[str]) -> list[str]:
    try:
        return [str(ip_network(item)) for item in names(name) or default]
    except ValueError as error:
        raise ImproperlyConfigured(f"{name} must list addresses or networks such as 10.0.0.0/8: {error}.") from None


def url(name: str, *schemes: str) -> SplitResult | None:
    return _parse_url(name, text(name), schemes) if text(name) else None


def _parse_url(name: str, value: str, schemes: tuple[str, ...]) -> SplitResult:
    with suppress(ValueError):  # Reading a bad port raises it.
        if (parts := urlsplit(value)).scheme in schemes and "://" in value and parts.port != 0:
            return parts
    raise ImproperlyConfigured(
        f"{name} must be a valid URL that starts with {' or '.join(f'{s}://' for s in schemes)}."
    )


def origin(name: str) -> SplitResult | None:
    """The scheme, host and port, as a browser writes them."""
    return _as_origin(name, parts) if (parts := url(name, "http", "https")) else None


def origins(name: str) -> list[str]:
    """A list of origins, each as a browser writes it."""
    found = []
    for item in names(name):
        parts = _parse_url(f"Each of {name}", item, ("http", "https"))
        if "*" in item or parts.path.strip("/") or parts.query or parts.fragment:
            raise ImproperlyConfigured(f"{name} must list origins such as https://shop.example.com, not {item!r}.")
        found.append(_as_origin(name, parts).geturl())
    return found


def _as_origin(name: str, parts: SplitResult) -> SplitResult:
    if not parts.hostname or "@" in parts.netloc:
        raise ImproperlyConfigured(f"{name} must have a host and no user, as in https://agents.example.com.")
    usual_port = ":443" if parts.scheme == "https" else ":80"
    return SplitResult(parts.scheme, parts.netloc.lower().removesuffix(usual_port), "", "", "")


def email(name: str) -> dict[str, Any]:
    """Return Django's settings for the mail server that the variable names, or none."""
    ports = {"smtp": 25, "smtp+tls": 587, "smtp+ssl": 465, "consolemail": 0}
    if not (parts := url(name, *ports)):
        return {}
    found: dict[str, Any] = environ.Env.email_url_config(text(name))
    return found | {"EMAIL_PORT": parts.port or ports[parts.scheme]}


def wants_traces() -> bool:
    endpoint = text("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") or text("OTEL_EXPORTER_OTLP_ENDPOINT")
    return bool(endpoint) and text("OTEL_SDK_DISABLED").lower() != "true" and text("OTEL_TRACES_EXPORTER") != "none"


def can_trace() -> bool:
    with suppress(ModuleNotFoundError):
        return find_spec("opentelemetry.exporter.otlp.proto.http") is not None
    return False


def home() -> Path:
    folder = Path(text("AGENTSITE_HOME") or SiteSettings.AGENTSITE_HOME).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"AGENTSITE_HOME cannot be used: {error}") from None
    return folder


def secret_key(folder: Path) -> str:
    if given := text("AGENTSITE_SECRET_KEY"):
        return given
    path = folder / "secret_key"
    try:
        if not path.exists():
            # Linked into place whole, so that processes that start together all read the same key.
            with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                os.fsync(draft.fileno())
                path.hardlink_to(draft.name)
        return path.read_text().strip()
    except OSError as error:
        raise ImproperlyConfigured(f"AGENTSITE_HOME cannot hold the secret key: {error}") from None


def database(folder: Path, lease_seconds: float) -> dict[str, Any]:
    """Return the entry for DATABASES: that of DATABASE_URL, or SQLite in the folder."""
    connections = number("AGENTSITE_DATABASE_CONNECTIONS", 20)
    if not url("DATABASE_URL", "postgres", "postgresql", "sqlite"):
        config: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "agentsite.sqlite3"}
    else:
        config = environ.Env.db_url_config(text("DATABASE_URL"))
    if "sqlite" in config["ENGINE"]:
        pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA journal_size_limit=67108864"
        options: dict[str, Any] = {"transaction_mode": "IMMEDIATE", "timeout": 5, "init_command": pragmas}
        test = {"NAME": str(folder / "test.sqlite3")}  # Django's default is in memory, which threads cannot share.
        return config | {"CONN_MAX_AGE": None, "OPTIONS": options, "TEST": test}
    if not (find_spec("psycopg") and find_spec("psycopg_pool")):
        raise ImproperlyConfigured("DATABASE_URL names PostgreSQL, which needs Agentsite's extra `postgres`.")
    from agentsite.db.postgres.watchdog import Connection  # noqa: PLC0415 - needs the extra

    pool: dict[str, Any] = {"min_size": 1, "max_size": max(connections, 2)}  # Migrating takes two.
    # Left alone, the pool doubles its pause between attempts, up to minutes. This starts it anew every second.
    pool |= {"reconnect_timeout": 1, "reconnect_failed": methodcaller("check"), "connection_class": Connection}
    pool["max_idle"] = 5  # It closes one spare connection in this time. At its default, a burst holds them for hours.
    options = {"connect_timeout": 5, **config.get("OPTIONS", {}), "pool": pool}
    # A process that freezes inside a transaction must lose its locks when it loses its lease.
    idle_seconds = 0 if "idle_in_transaction_session_timeout" in options.get("options", "") else lease_seconds
    return config | {"ENGINE": "agentsite.db.postgres", "OPTIONS": options, "IDLE_SECONDS": idle_seconds}
