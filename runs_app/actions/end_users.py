"""Making and reading end users' tokens, and refusing what end users may not write."""

import hashlib
import secrets
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Any, Literal

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils import timezone

from runs_app import access
from runs_app.actions import catalog
from runs_app.engine.plan import RULES_FILE
from runs_app.models import Agent, EndUserToken
from sessions_app import files
from sessions_app.changes import writing
from sessions_app.users import User

PREFIX = "eu_"
USUAL_SECONDS, LONGEST_SECONDS = 3600, 86_400
SWEPT = 10  # Expired tokens that each new one clears away, so that they never pile up.

WRITABLE = {
    "session": ("agent", "title", "state"),
    "run": ("input", "attachments", "on_busy", "client_tools", "output_schema"),
}


def create_token(
    owner: User,
    end_user: str,
    agents: Sequence[Agent],
    context: dict[str, Any] | None = None,
    write_state: bool = False,
    expires_in: int = USUAL_SECONDS,
) -> tuple[str, EndUserToken]:
    """Return a new token, which cannot be read again, and its row."""
    catalog.require_active(*agents)
    token, now = PREFIX + secrets.token_hex(32), timezone.now()
    row = EndUserToken(digest=_digest(token), owner=owner, end_user=end_user, write_state=write_state)
    row.agents, row.context = list(dict.fromkeys(agent.name for agent in agents)), context or {}
    row.expires_at = now + timedelta(seconds=expires_in)
    with writing():
        expired = EndUserToken.objects.filter(expires_at__lte=now).select_for_update(skip_locked=True)
        EndUserToken.objects.filter(pk__in=list(expired.values_list("pk", flat=True)[:SWEPT])).delete()
        row.save()
    return token, row


def revoke_tokens(owner: User, end_user: str) -> int:
    """Delete the end user's tokens, and return how many there were."""
    with writing():
        return EndUserToken.objects.filter(owner=owner, end_user=end_user).delete()[0]


def valid_tokens() -> QuerySet[EndUserToken]:
    return EndUserToken.objects.filter(expires_at__gt=timezone.now(), owner__is_active=True)


def find_token(token: str) -> tuple[access.EndUser, EndUserToken] | None:
    if (row := valid_tokens().select_related("owner").filter(digest=_digest(token)).first()) is None:
        return None
    return access.EndUser(row.owner, row.end_user, tuple(row.agents), row.context, row.write_state), row


def require_only(names: Iterable[str], of: Literal["session", "run"]) -> None:
    """Raise PermissionDenied unless an end user may write all of these fields."""
    if refused := [name for name in names if name not in WRITABLE[of]]:
        raise PermissionDenied(f"An end user's token may not set a {of}'s {', '.join(refused)}.")


def require_writable(paths: Iterable[str]) -> None:
    """Raise PermissionDenied for an upload that would join the instructions."""
    for path in paths:
        with suppress(ValueError):  # The upload says what is wrong with the path.
            if files.normalize(path) == RULES_FILE:
                raise PermissionDenied(f"An end user's token may not write {RULES_FILE}.")


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
