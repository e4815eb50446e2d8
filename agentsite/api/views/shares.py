"""sessions/ID/shares/"""

from typing import TypedDict

from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.fields import ChoiceField
from rest_framework.request import Request
from rest_framework.response import Response

from agentsite.api.fields import Body
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.base import SessionResource
from runs_app import access
from runs_app.actions import shares
from sessions_app.models import Share
from sessions_app.payloads import timestamp
from sessions_app.users import User

USER = r"(?P<username>[^/\x00]+)"


class ShareBody(Body):
    role = ChoiceField(shares.ROLES)


class ShareShape(TypedDict):
    user: str
    role: str
    created_at: str


def _share(row: Share) -> ShareShape:
    return {"user": row.user.get_username(), "role": row.role, "created_at": timestamp(row.created_at)}


ShareOut = serializer_for(_share)


class Shares(SessionResource):
    @extend_schema(responses=ShareOut(many=True))
    @action(["GET"], detail=True)
    def shares(self, request: Request, pk: str) -> Response:
        """With whom the session is shared."""
        return self.page(shares.of(self.session().id), ShareOut)

    @extend_schema(request=ShareBody, responses=ShareOut)
    @action(["PUT"], detail=True, url_path=f"shares/{USER}")
    def share(self, request: Request, pk: str, username: str) -> Response:
        """Let a user read the session and its subagents, and as an operator also send, cancel and decide."""
        session = self.session(access.may_manage)
        return Response(_share(shares.share(session.id, user_named(username), self.body(ShareBody)["role"])))

    @extend_schema(responses={204: None})
    @share.mapping.delete
    def unshare(self, request: Request, pk: str, username: str) -> Response:
        """Take a share back, or give up one's own. Their streams close, and their runs are cancelled."""
        session = self.session(None if username == self.user.get_username() else access.may_manage)
        shares.unshare(session.id, user_named(username))
        return Response(status=204)


def user_named(name: str) -> User:
    if (user := User._default_manager.filter(**{User.USERNAME_FIELD: name}).first()) is None:
        raise NotFound(f"There is no user named {name[:150]!r}.")
    return user
