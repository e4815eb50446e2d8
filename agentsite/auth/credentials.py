"""Who is asking, and for a connection that stays open, whether they still may."""

import time
from collections.abc import AsyncGenerator
from dataclasses import dataclass, field
from functools import partial
from typing import Any, cast

from django.contrib.sessions.models import Session as BrowserSession
from django.db.models import Exists, Q
from django.utils import timezone
from knox.auth import TokenAuthentication
from knox.crypto import hash_token
from knox.models import AuthToken
from rest_framework.exceptions import AuthenticationFailed

from agentsite.auth import tokens
from runs_app import access, end_user_view
from runs_app.actions import end_users
from runs_app.models import EndUserToken, Run
from runs_app.streams import poller
from runs_app.streams.runs import watch_run
from runs_app.streams.watch import StartPosition, watch
from sessions_app.models import Session
from sessions_app.payloads import Frame
from sessions_app.users import User

RECHECK_SECONDS = 5


class BearerAuthentication(TokenAuthentication):  # type: ignore[misc]
    def authenticate_header(self, request: Any) -> str:
        return "Bearer"

    def authenticate_credentials(self, token: bytes) -> tuple[access.Caller, Any]:
        """Look up the token in one statement. Knox's own method also reads all of the user's other tokens."""
        if token.startswith(end_users.PREFIX.encode()):
            if (known := end_users.find_token(token.decode("latin-1"))) is None:
                raise AuthenticationFailed("The token is invalid, or has expired.")
            return known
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
    _sessions: dict[str, Session] = field(default_factory=dict, compare=False)  # Owner and project never change.

    @staticmethod
    def of(caller: access.Caller, token: Any) -> "Viewer":
        """Return the viewer for what `BearerAuthentication` found."""
        if isinstance(caller, access.EndUser):
            return EndUserViewer(access.acting_user(caller.owner, caller.name), end_user=caller, token=token)
        return Viewer(caller, token.digest)

    @property
    def caller(self) -> access.Caller:
        return self.user

    def watch(self, session_id: str, after: int, since: StartPosition | None) -> AsyncGenerator[list[Frame]]:
        """Follow a session, with the frames that they may see and for as long as they may read it."""
        return watch(session_id, after, since=since, allowed=partial(self.may_read, session_id))

    def watch_run(self, run: Run, after: int, since: StartPosition | None) -> AsyncGenerator[list[Frame]]:
        """Follow one run likewise, up to and with its end."""
        return watch_run(run, after, since=since, allowed=partial(self.may_read, run.session_id))

    def is_signed_in(self) -> bool:
        return self._current_user() is not None

    def may_read(self, session_id: str) -> bool:
        if session_id not in self._sessions:
            self._sessions.update(Session.objects.only("owner", "project", "source", "parent").in_bulk([session_id]))
        if (session := self._sessions.get(session_id)) is None or (user := self._current_user()) is None:
            return False
        return poller.once_per_poll((user.pk, session_id), partial(access.may_read, user, session))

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


@dataclass(frozen=True, kw_only=True)
class EndUserViewer(Viewer):
    """An end user with their token. `user` is the owner, without any rights."""

    end_user: access.EndUser
    token: EndUserToken
    _checked: dict[str, float] = field(default_factory=dict, compare=False)  # When each session was last found theirs.

    @property
    def caller(self) -> access.Caller:
        return self.end_user

    def watch(self, session_id: str, after: int, since: StartPosition | None) -> AsyncGenerator[list[Frame]]:
        return end_user_view.stream(super().watch(session_id, after, since))

    def watch_run(self, run: Run, after: int, since: StartPosition | None) -> AsyncGenerator[list[Frame]]:
        return end_user_view.stream(super().watch_run(run, after, since))

    def may_read(self, session_id: str) -> bool:
        """Each of a product's many streams has a token of its own, so the database is asked only now and then."""
        if self.token.expires_at <= timezone.now():
            return False
        if time.monotonic() - self._checked.get(session_id, float("-inf")) >= RECHECK_SECONDS:
            valid = Exists(end_users.valid_tokens().filter(pk=self.token.pk))
            if not access.readable_sessions(self.end_user).filter(valid, id=session_id).exists():
                return False
            self._checked[session_id] = time.monotonic()
        return True
