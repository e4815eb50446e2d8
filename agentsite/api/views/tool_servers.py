"""tool-servers/, for staff, and tools/: between them, all that an agent can name."""

from typing import Any, TypedDict

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agentsite.api.fields import Body, Flag, Many, Options, Text, Whole
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.base import IsAdministrator, Resource
from runs_app.actions import tool_servers
from runs_app.models import ToolServer
from runs_app.models.tool_servers import EFFECTS
from runs_app.tools.registry import APPROVAL_RULES, TOOLS, Tool
from sessions_app.changes import writing
from sessions_app.payloads import timestamp

_SECRETS = "Never read back. Names that are left out keep their values, and null removes one."
_ONE_PAGE = [OpenApiParameter(name, exclude=True) for name in ("cursor", "limit")]


class ToolServerBody(Body):
    table = ToolServer
    name = Text()
    transport = serializers.ChoiceField(ToolServer.Transport.values)
    command = Text(required=False, allow_blank=True, allow_null=True)
    args = Many(child=Text(allow_blank=True), required=False, max_length=1000)
    directory = Text(required=False, allow_blank=True, allow_null=True)
    env = Options(required=False, help_text=_SECRETS)
    url = Text(required=False, allow_blank=True, allow_null=True)
    headers = Options(required=False, help_text=_SECRETS)
    oauth = Flag(required=False, help_text="Staff then sign in to it under Settings.")
    oauth_scopes = Text(required=False, allow_blank=True, allow_null=True)
    oauth_client_id = Text(required=False, allow_blank=True, allow_null=True)
    oauth_issuer = Text(required=False, allow_blank=True, allow_null=True)
    oauth_client_secret = Text(required=False, allow_blank=True, max_length=2000, help_text="Never read back.")
    effect = serializers.ChoiceField(EFFECTS, required=False)
    approval = serializers.ChoiceField(APPROVAL_RULES, required=False)
    overrides = Options(required=False, help_text="A tool's name to its own effect, approval or both.")
    timeout = Whole(required=False, help_text="Seconds for one call.")


class ToolServerShape(TypedDict):
    name: str
    transport: str
    command: str | None
    args: list[str]
    directory: str | None
    env_names: list[str]
    url: str | None
    header_names: list[str]
    oauth: bool
    oauth_scopes: str | None
    oauth_client_id: str | None
    oauth_issuer: str | None
    effect: str
    approval: str
    overrides: dict[str, dict[str, str]]
    timeout: int
    created_at: str


class ToolShape(TypedDict):
    name: str
    description: str
    schema: dict[str, Any]
    effect: str
    approval: str
    read_only: bool


class ServedToolShape(ToolShape):
    own_name: str
    unavailable: str | None


def _server(row: ToolServer) -> ToolServerShape:
    return {
        "name": row.name,
        "transport": row.transport,
        "command": row.command or None,
        "args": row.args,
        "directory": row.directory or None,
        "env_names": row.secret_names("env"),
        "url": row.url or None,
        "header_names": row.secret_names("headers"),
        "oauth": row.oauth,
        "oauth_scopes": row.oauth_scopes or None,
        "oauth_client_id": row.oauth_client_id or None,
        "oauth_issuer": row.oauth_issuer or None,
        "effect": row.effect,
        "approval": row.approval,
        "overrides": row.overrides,
        "timeout": row.timeout,
        "created_at": timestamp(row.created_at),
    }


def _tool(tool: Tool) -> ToolShape:
    return {
        "name": tool.spec.name,
        "description": tool.spec.description,
        "schema": tool.spec.schema,
        "effect": tool.effect,
        "approval": "conditional" if callable(tool.approval) else tool.approval,
        "read_only": tool.read_only,
    }


def _served(tool: tool_servers.ServedTool) -> ServedToolShape:
    return {
        "name": tool.name,
        "own_name": tool.own_name,
        "description": tool.description,
        "schema": tool.schema,
        "effect": tool.effect,
        "approval": tool.approval,
        "read_only": tool.read_only,
        "unavailable": tool.unavailable or None,
    }


ToolServerOut, ToolOut, ServedToolOut = serializer_for(_server), serializer_for(_tool), serializer_for(_served)


class ToolServers(Resource[ToolServer]):
    """MCP servers, for staff only. One that an agent uses cannot be deleted or renamed."""

    queryset = ToolServer.objects.order_by("id")
    serializer_class = ToolServerOut
    permission_classes = [IsAdministrator]
    lookup_field = "name"
    lookup_value_regex = r"[\w-]+"

    def list(self, request: Request) -> Response:
        return self.page(self.get_queryset(), ToolServerOut)

    def retrieve(self, request: Request, name: str) -> Response:
        return Response(_server(self.get_object()))

    @extend_schema(request=ToolServerBody, responses={201: ToolServerOut})
    def create(self, request: Request) -> Response:
        return Response(_server(change_tool_server(ToolServer(), self.body(ToolServerBody))), 201)

    @extend_schema(request=ToolServerBody)
    def partial_update(self, request: Request, name: str) -> Response:
        fields = self.body(ToolServerBody, partial=True)
        with writing():
            return Response(_server(change_tool_server(self.get_queryset().select_for_update().get(name=name), fields)))

    def destroy(self, request: Request, name: str) -> Response:
        tool_servers.delete(self.get_object())
        return Response(status=204)

    @extend_schema(parameters=_ONE_PAGE, responses=ServedToolOut(many=True))
    @action(detail=True)
    def tools(self, request: Request, name: str) -> Response:
        """Connect to the server and list its tools, on one page. If that fails: 409 `unreachable`, with the cause."""
        return Response({"results": [_served(t) for t in tool_servers.list_tools(self.get_object())], "next": None})


class Tools(Resource[Any]):
    """The Python tools that agents can name, on one page. The approval `conditional` is decided for each call."""

    serializer_class = ToolOut

    @extend_schema(parameters=_ONE_PAGE)
    def list(self, request: Request) -> Response:
        return Response({"results": [_tool(TOOLS[name]) for name in sorted(TOOLS)], "next": None})


def change_tool_server(server: ToolServer, fields: dict[str, Any]) -> ToolServer:
    """Save it with the fields of a validated body."""
    secrets = [fields.pop(name, None) for name in ("env", "headers", "oauth_client_secret")]
    for name, value in fields.items():
        setattr(server, name, "" if value is None else value)
    return tool_servers.save(server, *secrets)
