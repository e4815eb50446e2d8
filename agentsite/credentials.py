"""Who is asking, and for a connection that stays open, whether they still may."""

from dataclasses import dataclass
from typing import Any, cast

from django.contrib.auth.models import User
from django.contrib.sessions.models import Session as BrowserSession
from django.db.models import Exists
from django.utils import timezone
from knox.auth import TokenAuthentication
from knox.models import AuthToken
from rest_framework.exceptions import AuthenticationFailed

from sessions_app.models import Session


class BearerAuthentication(TokenAuthentication):  # type: ignore[misc]
    def authenticate_credentials(self, token: bytes) -> tuple[User, Any]:
        if not token.isalnum():
            raise AuthenticationFailed("Invalid token.")
        return cast(tuple[User, Any], super().authenticate_credentials(token))


@dataclass(frozen=True)
class Viewer:
    """A user, with the token or the browser session that they came with."""

    user: User
    token_digest: str = ""
    session_key: str = ""

    def is_signed_in(self) -> bool:
        return self._current_user() is not None

    def may_read(self, session_id: str) -> bool:
        user = self._current_user()
        return user is not None and Session.objects.readable_by(user).filter(id=session_id).exists()

    def _current_user(self) -> User | None:
        credential = (
            AuthToken.objects.filter(digest=self.token_digest).exclude(expiry__lte=timezone.now())
            if self.token_digest
            else BrowserSession.objects.filter(session_key=self.session_key, expire_date__gt=timezone.now())
        )
        return User.objects.filter(Exists(credential), pk=self.user.pk, is_active=True).first()
