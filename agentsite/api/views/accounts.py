"""users/, me/ and tokens/"""

from datetime import datetime, timedelta
from typing import TypedDict

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import OpenApiParameter
from knox.models import AuthToken
from rest_framework.decorators import action
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from agentsite.api.fields import Body, Flag, Text, Whole
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.base import IsAdministrator, Resource
from agentsite.auth import accounts, sign_in_links, tokens, users
from runs_app import access
from sessions_app.payloads import timestamp
from sessions_app.users import User

TEN_YEARS = 10 * 365 * 86_400


class UserBody(Body):
    table = User
    username = Text()
    email = Text(required=False, allow_blank=True, help_text="Where notifications go.")
    is_active = Flag(required=False, help_text="False disables the account, with its tokens and its runs.")
    reviewer = Flag(required=False, help_text="Reads all sessions and decides their calls.")
    is_staff = Flag(required=False, help_text="Only a superuser changes it.")


class TokenBody(Body):
    name = Text(required=False, allow_blank=True, max_length=100, help_text="What will use it.")
    expires_in = Whole(
        required=False, min_value=1, max_value=TEN_YEARS, help_text="Seconds. By default, as long as the asking token."
    )


class UserShape(TypedDict):
    username: str
    email: str
    is_active: bool
    reviewer: bool
    is_staff: bool
    may_appoint_staff: bool
    created_at: str
    signed_in_at: str | None


class InvitedUserShape(UserShape):
    sign_in_link: str


class TokenShape(TypedDict):
    id: str
    name: str
    starts_with: str
    made_with: str | None
    created_at: str
    last_used_at: str | None
    expires_at: str | None


class NewTokenShape(TokenShape):
    token: str


class MeShape(UserShape):
    token: TokenShape | None


def _user(user: User) -> UserShape:
    return {
        "username": user.username,
        "email": user.email,
        "is_active": user.is_active,
        "reviewer": user.reviews if hasattr(user, "reviews") else users.is_reviewer(user),
        "is_staff": access.may_administer(user),
        "may_appoint_staff": access.may_appoint_staff(user, User()),
        "created_at": timestamp(user.date_joined),
        "signed_in_at": _moment(user.last_login),
    }


def _invited(invited: tuple[Request, User]) -> InvitedUserShape:
    request, user = invited
    return {**_user(user), "sign_in_link": accounts.absolute_url(request, sign_in_links.path(user))}


def _token(token: AuthToken) -> TokenShape:
    details = tokens.details(token)
    return {
        "id": tokens.id_of(token),
        "name": details.name,
        "starts_with": token.token_key[:8],
        "made_with": details.made_with or None,
        "created_at": timestamp(token.created),
        "last_used_at": _moment(details.last_used_at),
        "expires_at": _moment(token.expiry),
    }


def _new_token(made: tuple[str, AuthToken]) -> NewTokenShape:
    return {**_token(made[1]), "token": made[0]}


def _me(asking: tuple[User, AuthToken | None]) -> MeShape:
    user, token = asking
    return {**_user(user), "token": _token(token) if token else None}


def _moment(when: datetime | None) -> str | None:
    return timestamp(when) if when else None


InvitedUserOut = serializer_for(_invited)


class Users(Resource[User]):
    """Accounts, by user name. For staff; only a superuser appoints staff, and renames or disables them."""

    queryset = User.objects.none()
    serializer_class = serializer_for(_user)
    permission_classes = [IsAuthenticated, IsAdministrator]
    lookup_field = "username"
    lookup_value_regex = r"[\w.@+-]+"

    def get_queryset(self) -> QuerySet[User]:
        rows = access.readable_accounts(self.user)
        return rows.annotate(reviews=access.has_review_permission()).order_by("username")

    def list(self, request: Request) -> Response:
        return self.page(self.get_queryset(), self.serializer_class)

    def retrieve(self, request: Request, username: str) -> Response:
        return Response(_user(self.get_object()))

    @extend_schema(request=UserBody, responses={201: InvitedUserOut})
    def create(self, request: Request) -> Response:
        """Make an account without a password. Its link signs the person in once, and is shown only now."""
        return Response(_invited((request, users.create(**self.body(UserBody)))), 201)

    @extend_schema(request=UserBody)
    def partial_update(self, request: Request, username: str) -> Response:
        return Response(_user(users.change(self.get_object(), **self.body(UserBody, partial=True))))

    @extend_schema(request=None, responses=InvitedUserOut)
    @action(["POST"], detail=True)
    def invite(self, request: Request, username: str) -> Response:
        """Make a new sign-in link for an account that is not yet in use. The earlier ones stop working."""
        return Response(_invited((request, users.invite(self.get_object(), **self.body(Body)))))


class Me(Resource[User]):
    queryset = User.objects.none()
    serializer_class = serializer_for(_me)

    def retrieve(self, request: Request) -> Response:
        """Who is asking, and with which token."""
        return Response(_me((self.user, request.auth)))


class Tokens(Resource[AuthToken]):
    """The caller's own API tokens."""

    queryset = AuthToken.objects.none()
    serializer_class = serializer_for(_token)
    lookup_url_kwarg = "token_id"

    def list(self, request: Request) -> Response:
        return self.page(tokens.of(self.user), self.serializer_class)

    @extend_schema(request=TokenBody, responses={201: serializer_for(_new_token)})
    def create(self, request: Request) -> Response:
        """Make a token that can do all that you can. It is shown only now, and never outlives the one that asks."""
        body = self.body(TokenBody)
        expiry = timedelta(seconds=body["expires_in"]) if "expires_in" in body else None
        return Response(_new_token(tokens.create(self.user, body.get("name", ""), expiry, request.auth)), 201)

    @extend_schema(parameters=[OpenApiParameter("token_id", str, OpenApiParameter.PATH)])
    def destroy(self, request: Request, token_id: str) -> Response:
        """Revoke a token, and those that were made with it, other than the one that asks."""
        rows = tokens.of(self.user) if len(token_id) == tokens.ID_LENGTH else AuthToken.objects.none()
        tokens.revoke(get_object_or_404(rows, digest__startswith=token_id), request.auth)
        return Response(status=204)


router = SimpleRouter()
router.register("users", Users, "user")
router.register("tokens", Tokens, "token")
router.urls.append(path("me/", Me.as_view({"get": "retrieve"}), name="me"))
