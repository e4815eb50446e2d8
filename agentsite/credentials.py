"""Who is asking, and for a connection that stays open, whether they still may."""

from dataclasses import dataclass
from typing import Any, cast

from django.contrib.auth.models import Permission, User
from django.contrib.sessions.models import Session as BrowserSession
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from knox.auth import TokenAuthentication
from knox.models import AuthToken
from rest_framework.exceptions import AuthenticationFailed

from sessions_app.models import Session
from sessions_app.statements import Prepared

_REVIEWS = Permission.objects.filter(Q(user=OuterRef("pk")) | Q(group__user=OuterRef("pk")), codename="review_session")
_OWNER = Prepared(lambda session_id: Session.objects.filter(id=session_id).values_list("owner"), str)
_BY_TOKEN = Prepared(lambda digest: AuthToken.objects.filter(digest=digest).values_list("expiry"), str)
_BY_COOKIE = Prepared(lambda key: BrowserSession.objects.filter(session_key=key).values_list("expire_date"), str)
_USER = Prepared(
    lambda pk: User.objects.filter(pk=pk, is_active=True).values_list("is_staff", "is_superuser", Exists(_REVIEWS)), int
)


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
        return self._standing() is not None

    def may_read(self, session_id: str) -> bool:
        reviews = self._standing()
        return (
            reviews is not None
            and (owner := _OWNER.first(session_id)) is not None
            and (reviews or owner[0] == self.user.pk)
        )

    def _standing(self) -> bool | None:
        """Whether the user may read everyone's sessions; None once the credential or the user no longer holds."""
        found = _BY_TOKEN.first(self.token_digest) if self.token_digest else _BY_COOKIE.first(self.session_key)
        if found is None or (found[0] and found[0] <= timezone.now()) or (row := _USER.first(self.user.pk)) is None:
            return None
        is_staff, is_superuser, permitted = row
        return bool(is_staff or is_superuser or permitted)
