"""Telling which secrets of a row changed, without telling what they are, and keeping them from other hosts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.db.models import Model

from runs_app import encryption
from runs_app.models import Environment, LanguageModel, ToolServer

_ORIGIN = re.compile(r"(https?://)(?:[^\s/?#]*@)?([^\s/?#]+)", re.IGNORECASE)


def stored_secrets(row: Model | None) -> dict[str, str]:
    """Return the row's encrypted values under their names in the API, such as "api_key" and "headers.Authorization"."""
    single: dict[str, str] = {}
    groups: dict[str, dict[str, str]] = {}
    match row:
        case LanguageModel():
            single = {"api_key": row.encrypted_key}
        case Environment():
            groups = {"secrets": row.encrypted_secrets}
        case ToolServer():
            single = {"oauth_client_secret": row.encrypted_oauth_secret}
            groups = {"env": row.encrypted_env, "headers": row.encrypted_headers}
    grouped = {f"{field}.{name}": token for field, tokens in groups.items() for name, token in tokens.items()}
    return dict(sorted((grouped | {name: token for name, token in single.items() if token}).items()))


def secret_changes(before: dict[str, str], after: dict[str, str]) -> dict[str, str]:
    """Compare two results of `stored_secrets`. Each name that differs maps to "added", "changed" or "removed"."""
    changes = {name: "removed" for name in before if name not in after}
    for name, token in after.items():
        if name not in before:
            changes[name] = "added"
        elif token != before[name] and not _same(token, before[name]):
            changes[name] = "changed"
    return changes


@contextmanager
def kept_from_new_hosts(row: Model) -> Iterator[None]:
    """Refuse a change to the row that points a secret at a new host, unless it also gives that secret again.

    Use it inside the change's transaction. A secret that was given again has been encrypted anew.
    """
    stored, known = stored_secrets(row), _destinations(row)
    yield
    kept = [name for name, token in stored_secrets(row).items() if stored.get(name) == token]
    faults = {}
    for secret, (field, origins) in _destinations(row).items():
        names = [name for name in kept if name.partition(".")[0] == secret]
        if names and (new := sorted(origins - known[secret][1])):
            faults[field] = (
                f"This would send the stored {', '.join(names)} to {', '.join(new)}. "
                "Give the secret for that host, or null to remove it."
            )
    if faults:
        raise ValidationError(faults)


def _destinations(row: Model) -> dict[str, tuple[str, set[str]]]:
    """Map each field of secrets to the field that says where they go, and to the origins that it names."""
    match row:
        case LanguageModel() if row.provider:
            return {"api_key": ("base_url" if row.base_url else "provider", _origins(row.address))}
        case ToolServer():
            return {
                "headers": ("url", _origins(row.url)),
                "oauth_client_secret": ("oauth_issuer", _origins(row.oauth_issuer)),
                "env": ("args", _origins(" ".join(row.args))),  # As with a program that relays to a remote server.
            }
    return {}


def _origins(text: str) -> set[str]:
    return {f"{scheme}{host}".lower() for scheme, host in _ORIGIN.findall(text)}


def _same(token: str, other: str) -> bool:
    try:
        return encryption.decrypt(token) == encryption.decrypt(other)
    except ValueError:
        return False
