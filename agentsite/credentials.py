"""Who is asking, and for a connection that stays open, whether they still may."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, cast

from django.contrib.auth.models import Permission, User
from django.contrib.sessions.models import Session as BrowserSession
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone
from knox.auth import TokenAuthentication
from knox.crypto import hash_token
from knox.models import AuthToken
from rest_framework.exceptions import AuthenticationFailed

from agentsite import tokens
from sessions_app.models import Session
from sessions_app.statements import Prepared

_REVIEWS = Permission.objects.filter(Q(user=OuterRef("pk")) | Q(group__user=OuterRef("pk")), codename="review_session")
_TOKEN: Prepared[Any] = Prepared(lambda digest: AuthToken.objects.filter(digest=digest).select_related("user"), str)


def _standing(user_id: int, digest: str, key: str, session_id: str, now: datetime) -> QuerySet[User, Any]:
    """No row once the credential or the user no longer holds."""
    token = AuthToken.objects.filter(Q(expiry=None) | Q(expiry__gt=now), digest=digest)
    cookie = BrowserSession.objects.filter(session_key=key, expire_date__gt=now)
    owner = Subquery(Session.objects.filter(id=session_id).values("owner"))
    users = User.objects.filter(Exists(token) | Exists(cookie), pk=user_id, is_active=True)
    return users.values_list(owner, "is_staff", "is_superuser", Exists(_REVIEWS))


_STANDING = Prepared(_standing, int, str, str, str, datetime)


class BearerAuthentication(TokenAuthentication):  # type: ignore[misc]
    def authenticate_credentials(self, token: bytes) -> tuple[User, Any]:
        """One statement, where Knox's own also reads all of the user's other tokens."""
        row = _TOKEN.first(hash_token(token.decode())) if token.isalnum() else None
        if row is None or (row.expiry and row.expiry <= timezone.now()):
            raise AuthenticationFailed("Invalid token.")
        found = cast(tuple[User, Any], self.validate_user(row))
        tokens.note_use(row.digest)
        return found


@dataclass(frozen=True)
class Viewer:
    """A user, with the token or the browser session that they came with."""

    user: User
    token_digest: str = ""
    session_key: str = ""

    def is_signed_in(self) -> bool:
        return self._look("") is not None

    def may_read(self, session_id: str) -> bool:
        owner_id, *reviews = self._look(session_id) or [None]
        return owner_id is not None and (owner_id == self.user.pk or any(reviews))

    def _look(self, session_id: str) -> Any:
        return _STANDING.first(self.user.pk, self.token_digest, self.session_key, session_id, timezone.now())
