"""environments/, for staff."""

from typing import Any, TypedDict

from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from agentsite.api.fields import Body, Many, Options, Text
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.base import IsAdministrator
from agentsite.api.views.named import NamedResource
from runs_app.actions import environments
from runs_app.models import Environment
from sessions_app.changes import writing
from sessions_app.payloads import timestamp


class EnvironmentBody(Body):
    table = Environment
    name = Text()
    setup = Text(required=False, allow_blank=True, allow_null=True, help_text="bash commands that prepare a checkout.")
    variables = Options(required=False, help_text="Names to values. It replaces all of them.")
    secrets = Options(
        required=False, help_text="Never read back. Names that are left out keep their values, and null removes one."
    )
    allowed_hosts = Many(child=Text(), required=False, help_text="Names, *.example.com or addresses, perhaps :PORT.")


class EnvironmentShape(TypedDict):
    name: str
    setup: str
    variables: dict[str, str]
    secret_names: list[str]
    allowed_hosts: list[str]
    created_at: str


def _environment(row: Environment) -> EnvironmentShape:
    return {
        "name": row.name,
        "setup": row.setup,
        "variables": row.variables,
        "secret_names": row.secret_names(),
        "allowed_hosts": row.allowed_hosts,
        "created_at": timestamp(row.created_at),
    }


EnvironmentOut = serializer_for(_environment)


class Environments(NamedResource[Environment]):
    """What agents' commands run in, for staff only. One that an agent uses cannot be deleted."""

    queryset = Environment.objects.order_by("id")
    serializer_class = EnvironmentOut
    permission_classes = [IsAdministrator]

    def list(self, request: Request) -> Response:
        return self.page(self.get_queryset(), EnvironmentOut)

    def retrieve(self, request: Request, name: str) -> Response:
        return Response(_environment(self.get_object()))

    @extend_schema(request=EnvironmentBody, responses={201: EnvironmentOut})
    def create(self, request: Request) -> Response:
        return Response(_environment(change_environment(Environment(), self.body(EnvironmentBody))), 201)

    @extend_schema(request=EnvironmentBody)
    def partial_update(self, request: Request, name: str) -> Response:
        fields = self.body(EnvironmentBody, partial=True)
        with writing():
            environment = self.get_queryset().select_for_update().get(name=name)
            return Response(_environment(change_environment(environment, fields)))

    def destroy(self, request: Request, name: str) -> Response:
        environments.delete(self.get_object())
        return Response(status=204)


def change_environment(environment: Environment, fields: dict[str, Any]) -> Environment:
    """Save it with the fields of a validated body."""
    secrets = fields.pop("secrets", None)
    for name, value in fields.items():
        setattr(environment, name, "" if value is None else value)
    return environments.save(environment, secrets)


router = SimpleRouter()
router.register("environments", Environments, "environment")
