"""end-user-tokens/ and end-user-allowances/"""

from typing import TypedDict

from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agentsite.api.fields import Body, EndUserName, Flag, Many, Options, UsableAgentName, Whole
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.allowances import AllowanceBody
from agentsite.api.views.base import Resource
from agentsite.api.views.owned import Owned, documented
from runs_app.actions import allowances, end_users
from runs_app.models import EndUserAllowance, EndUserToken
from sessions_app.payloads import timestamp


class RevocationBody(Body):
    end_user = EndUserName()


class EndUserTokenBody(RevocationBody):
    agents = Many(child=UsableAgentName(), min_length=1, max_length=100, help_text="The first is its default.")
    context = Options(required=False, help_text="For the tools and hooks of its runs.")  # type: ignore[assignment]
    write_state = Flag(required=False, help_text="Let it set its sessions' state.")
    expires_in = Whole(
        required=False, min_value=1, max_value=end_users.LONGEST_SECONDS, help_text="Seconds; by default an hour."
    )


class EndUserAllowanceBody(AllowanceBody):
    end_user = EndUserName(required=False, allow_null=True, help_text="Null: each who has no caps of their own.")


class EndUserTokenShape(TypedDict):
    token: str
    expires_at: str


class RevocationShape(TypedDict):
    revoked: int


class EndUserAllowanceShape(TypedDict):
    id: str
    end_user: str | None
    daily_cost: float | None
    concurrent_runs: int | None
    created_at: str


def _token(made: tuple[str, EndUserToken]) -> EndUserTokenShape:
    return {"token": made[0], "expires_at": timestamp(made[1].expires_at)}


def _revocation(count: int) -> RevocationShape:
    return {"revoked": count}


def _allowance(row: EndUserAllowance) -> EndUserAllowanceShape:
    return {
        "id": row.id,
        "end_user": row.end_user or None,
        "daily_cost": row.daily_cost,
        "concurrent_runs": row.concurrent_runs,
        "created_at": timestamp(row.created_at),
    }


EndUserAllowanceOut = serializer_for(_allowance)


class EndUserTokens(Resource[EndUserToken]):
    queryset = EndUserToken.objects.none()

    @extend_schema(request=EndUserTokenBody, responses={201: serializer_for(_token)})
    def create(self, request: Request) -> Response:
        """Make a short-lived token for one of your end users, to use from their browser. It is shown only now."""
        return Response(
            _token(
                end_users.create_token(
                    self.user, not_after=getattr(request.auth, "expiry", None), **self.body(EndUserTokenBody)
                )
            ),
            201,
        )

    @extend_schema(request=RevocationBody, responses=serializer_for(_revocation))
    @action(["POST"], detail=False)
    def revoke(self, request: Request) -> Response:
        """End all of an end user's tokens, as when they sign out. Their runs go on."""
        return Response(_revocation(end_users.revoke_tokens(self.user, **self.body(RevocationBody))))


@documented(EndUserAllowanceBody, EndUserAllowanceOut)
class EndUserAllowances(Owned[EndUserAllowance]):
    """The caps of the caller's end users. The caller's own caps hold for all of them together."""

    queryset = EndUserAllowance.objects.all()
    serializer_class, body_class = EndUserAllowanceOut, EndUserAllowanceBody

    def save(self, row: EndUserAllowance) -> EndUserAllowanceShape:
        row.end_user = row.end_user or ""
        return _allowance(allowances.save_for_end_user(row))

    def remove(self, row: EndUserAllowance) -> None:
        allowances.delete_for_end_user(row)
