"""Making and revoking API tokens, and noting when they are used."""

import logging
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta

from django.core.cache import cache
from django.core.exceptions import PermissionDenied, ValidationError
from django.db import DatabaseError, InterfaceError, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from knox.models import AuthToken

from agentsite.models import TokenDetails
from runs_app import audit
from sessions_app.changes import writing
from sessions_app.payloads import timestamp
from sessions_app.users import User

logger = logging.getLogger(__name__)

USE_PRECISION_SECONDS = 60
ID_LENGTH = 16

# On a thread of its own, so that a request that only reads never waits for SQLite's write lock.
_recorder = ThreadPoolExecutor(1, "token-use")


def create(
    user: User, name: str = "", expiry: timedelta | None = None, parent: AuthToken | None = None
) -> tuple[str, AuthToken]:
    """Return a new token for the user, of which only a digest is stored, and its row.

    `parent` is the token that asks for it. The new one is revoked with that, and expires no later.
    """
    expires_at = timezone.now() + expiry if expiry else None
    if parent and parent.expiry:
        if expires_at and expires_at > parent.expiry:
            cause = f"A token cannot make one that outlives it, and yours expires at {timestamp(parent.expiry)}."
            raise ValidationError({"expires_in": cause})
        expires_at = expires_at or parent.expiry
    with writing():
        _lock(user)
        if parent and not AuthToken.objects.filter(pk=parent.pk).exists():
            raise PermissionDenied("Your token has just been revoked.")
        row, token = AuthToken.objects.create(user, expiry=None)
        row.expiry = expires_at  # Knox takes only a duration, which it counts from a moment later.
        row.save(update_fields=["expiry"])
        origin = {"made_with": id_of(parent)} if parent else {}
        TokenDetails.objects.create(token=row, name=name, **origin)
        audit.record("token.created", id_of(row), _about(row) | {"expires_at": expires_at} | origin)
    return str(token), row


def revoke(token: AuthToken, asking: AuthToken | None = None) -> None:
    """Revoke a token with all that stem from it, so that a stolen one leaves no way in.

    If `asking` stems from it, that takes its place instead: this is how a program replaces its token.
    """
    with writing():
        _lock(token.user)
        made_with: dict[str, list[AuthToken]] = defaultdict(list)
        doomed: list[AuthToken] = []
        for row in of(token.user).select_related("user"):
            (doomed if row == token else made_with[details(row).made_with]).append(row)
        for row in doomed:  # It grows on the way.
            for made in made_with[id_of(row)]:
                if made == asking:
                    TokenDetails.objects.filter(token=made).update(made_with=details(doomed[0]).made_with)
                else:
                    doomed.append(made)
            audit.record("token.revoked", id_of(row), _about(row))
            row.delete()


def of(user: User) -> QuerySet[AuthToken]:
    """Return the user's tokens, newest first."""
    return AuthToken.objects.filter(user=user).select_related("details").order_by("-created")  # type: ignore[no-any-return]


def id_of(token: AuthToken) -> str:
    """Return the name of a token in the API and the audit trail. It is no part of the token itself."""
    return str(token.digest[:ID_LENGTH])


def details(token: AuthToken) -> TokenDetails:
    """A token that Knox's own code made has none stored."""
    return getattr(token, "details", None) or TokenDetails()


def note_use(digest: str) -> None:
    """Record that the token was just used, at most once a minute in each process."""
    if cache.add(f"token-use:{digest}", True, USE_PRECISION_SECONDS):
        transaction.on_commit(lambda: _recorder.submit(_record_use, digest, timezone.now()))


def _lock(user: User) -> None:
    """Keep a token from making another while it is being revoked."""
    User._base_manager.select_for_update(no_key=True).get(pk=user.pk)


def _about(token: AuthToken) -> dict[str, object]:
    return {"user": token.user.get_username(), "name": details(token).name}


def _record_use(digest: str, at: datetime) -> None:
    try:
        with writing():
            if AuthToken.objects.filter(digest=digest).exists():
                TokenDetails.objects.update_or_create(token_id=digest, defaults={"last_used_at": at})
    except (DatabaseError, InterfaceError) as error:
        logger.info("A token's use was not recorded: %s", error)
    finally:
        connection.close()
