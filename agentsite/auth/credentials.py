"""Who is asking, and for a connection that stays open, whether they still may."""

from dataclasses import dataclass, field
from typing import Any, cast

from django.contrib.sessions.models import Session as BrowserSession
from django.db.models import Exists, Q
from django.utils import timezone
from knox.auth import TokenAuthentication
from knox.crypto import hash_token
from knox.models import AuthToken
from rest_framework.exceptions import AuthenticationFailed

from agentsite.auth import tokens
from runs_app import access
from runs_app.streams import poller
from sessions_app.models import Session
from sessions_app.users import User


class BearerAuthentication(TokenAuthentication):  # type: ignore[misc]
    def authenticate_header(self, request: Any) -> str:
        return "Bearer"

    def authenticate_credentials(self, token: bytes) -> tuple[User, Any]:
        """Look up the token in one statement. Knox's own method also reads all of the user's other tokens."""
        rows = AuthToken.objects.select_related("user")
        row = rows.filter(digest=hash_token(token.decode())).first() if token.isalnum() else None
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
    _owners: dict[str, int] = field(default_factory=dict, compare=False)  # A session never changes its owner.

    def is_signed_in(self) -> bool:
        return self._current_user() is not None

    def may_read(self, session_id: str) -> bool:
        if session_id not in self._owners:
            self._owners.update(Session.objects.filter(id=session_id).values_list("id", "owner"))
        user = self._current_user() if session_id in self._owners else None
        return user is not None and access.may_read_sessions_of(user, self._owners[session_id])

    def _current_user(self) -> User | None:
        """Return the user as they are now, or None once the credential or the account no longer holds."""
        return poller.once_per_poll(self, self._read_user)

    def _read_user(self) -> User | None:
        now = timezone.now()
        token = AuthToken.objects.filter(Q(expiry=None) | Q(expiry__gt=now), digest=self.token_digest)
        cookie = BrowserSession.objects.filter(session_key=self.session_key, expire_date__gt=now)
        return User.objects.filter(
            Exists(token if self.token_digest else cookie), pk=self.user.pk, is_active=True
        ).first()
