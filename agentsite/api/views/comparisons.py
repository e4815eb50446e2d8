"""sessions/ID/compare/"""

from typing import TypedDict

from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agentsite.api.fields import Body, Many, ModelName, Text
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.base import SessionResource
from runs_app import access, payloads
from runs_app.actions import comparisons
from runs_app.models import Comparison, Run
from sessions_app.models import Session


class CompareBody(Body):
    input = Text()
    models = Many(child=ModelName(), min_length=comparisons.FEWEST_MODELS, max_length=comparisons.MOST_MODELS)
    snapshot = Text(required=False, allow_null=True, help_text="By default the head.")


class ComparisonShape(TypedDict):
    id: str
    runs: list[payloads.RunShape]


def _comparison(made: tuple[Comparison, list[Run]]) -> ComparisonShape:
    return {"id": made[0].id, "runs": [payloads.run(run) for run in made[1]]}


class Comparisons(SessionResource):
    @extend_schema(request=CompareBody, responses={202: serializer_for(_comparison)})
    @action(["POST"], detail=True)
    def compare(self, request: Request, pk: str) -> Response:
        """Send one input to several models, each in a fork of its own."""
        session, body = self.session(access.may_fork), self.body(CompareBody)
        made = comparisons.compare(
            session.id, self.user, Session.Source.API, body["input"], body["models"], body.get("snapshot")
        )
        return Response(_comparison(made), 202)
