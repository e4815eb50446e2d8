"""Making and reading end users' tokens, and refusing what end users may not write."""

import hashlib
import secrets
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, Literal

from django.core.exceptions import PermissionDenied, ValidationError
from django.db.models import QuerySet
from django.utils import timezone

from runs_app import access, audit
from runs_app.actions import catalog
from runs_app.models import Agent, EndUserToken
from runs_app.skills import discovery
from runs_app.tools.context import normalize
from sessions_app import files
from sessions_app.changes import changing, writing
from sessions_app.models import Session
from sessions_app.users import User

PREFIX = "eu_"
UPLOADED = "file.uploaded"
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
    not_after: datetime | None = None,
) -> tuple[str, EndUserToken]:
    """Return a new token, which cannot be read again, and its row. `not_after` is when the asking token expires."""
    catalog.require_active(*agents)
    token, now = PREFIX + secrets.token_hex(32), timezone.now()
    row = EndUserToken(digest=_digest(token), owner=owner, end_user=end_user, write_state=write_state)
    row.agents, row.context = list(dict.fromkeys(agent.name for agent in agents)), context or {}
    row.expires_at = now + timedelta(seconds=expires_in)
    row.expires_at = min(row.expires_at, not_after or row.expires_at)
    with writing():
        expired = EndUserToken.objects.filter(expires_at__lte=now).select_for_update(skip_locked=True)
        EndUserToken.objects.filter(pk__in=list(expired.values_list("pk", flat=True)[:SWEPT])).delete()
        row.save()
        about = {"agents": row.agents, "write_state": write_state, "expires_at": row.expires_at}
        audit.record("end_user_token.created", f"{owner.get_username()}/{end_user}", about)
    return token, row


def revoke_tokens(owner: User, end_user: str) -> int:
    """Delete the end user's tokens, and return how many there were."""
    return _revoke(owner, end_user, EndUserToken.objects.all())


def revoke_token(token: EndUserToken) -> None:
    _revoke(token.owner, token.end_user, EndUserToken.objects.filter(pk=token.pk))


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
            if discovery.instructs(name := normalize(path)):
                raise PermissionDenied(f"An end user's token may not write a file named {name.rpartition('/')[2]}.")


def record_upload(session_id: str, path: str, digest: str) -> None:
    """Note that the session's end user uploaded these contents, which they may then attach."""
    with changing(session_id) as change:
        change.emit(UPLOADED, {"path": files.normalize(path), "digest": digest})


def require_uploaded(session: Session, paths: Iterable[str]) -> None:
    """Raise ValidationError unless the end user uploaded what these files hold. The model would read out any other.

    The error is the same whether or not there is such a file.
    """
    try:
        wanted = [normalize(path) for path in paths]
    except ValueError as error:
        raise ValidationError({"attachments": str(error)}) from None
    if not wanted:
        return
    found = files.listing((session.draft or session.head).files_id, wanted)
    theirs = {data["digest"] for data in session.events.filter(type=UPLOADED).values_list("data", flat=True) if data}
    if refused := [path for path in wanted if path not in found or found[path].digest not in theirs]:
        raise ValidationError({"attachments": f"You have uploaded no file {refused[0]!r}. Upload it first."})


def _revoke(owner: User, end_user: str, among: QuerySet[EndUserToken]) -> int:
    with writing():
        if count := among.filter(owner=owner, end_user=end_user).delete()[0]:
            audit.record("end_user_token.revoked", f"{owner.get_username()}/{end_user}", {"count": count})
        return count


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
