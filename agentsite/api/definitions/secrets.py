"""Telling which secrets of a row changed, without telling what they are."""

from django.db.models import Model

from runs_app import encryption
from runs_app.models import Environment, LanguageModel, ToolServer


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


def _same(token: str, other: str) -> bool:
    try:
        return encryption.decrypt(token) == encryption.decrypt(other)
    except ValueError:
        return False
