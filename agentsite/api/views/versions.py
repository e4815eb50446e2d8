"""agents/NAME/versions/, publish/ and diff/"""

from typing import Any, TypedDict, cast

from django.db.models import QuerySet
from drf_spectacular.utils import OpenApiParameter
from rest_framework.decorators import action
from rest_framework.fields import IntegerField
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from agentsite.api.fields import Body, ModelName, Query, Text, VersionNumber
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.catalog import AgentOut, DefinitionBody, DefinitionShape
from agentsite.api.views.named import NamedResource
from runs_app import access
from runs_app.actions import agent_rights, versions
from runs_app.models import Agent, AgentVersion
from sessions_app.payloads import timestamp


class DraftBody(DefinitionBody):
    name = Text(required=False, help_text="Only the agent's own, as a version's `definition` has it.")
    model = ModelName(required=False)


class PublishBody(Body):
    version = VersionNumber(help_text="A draft, or an earlier version to roll back to.")
    replacing = VersionNumber(required=False, help_text="409 if by now another version than this one is live.")


class DiffQuery(Query):
    def get_fields(self) -> dict[str, Any]:
        return {
            "from": IntegerField(min_value=1, required=False, help_text="By default the live version."),
            "to": IntegerField(min_value=1, required=False, help_text="By default the live version."),
        }


class AgentVersionShape(TypedDict):
    version: int
    definition: DefinitionShape
    author: str | None
    note: str
    live: bool
    draft: bool
    revision: int
    created_at: str
    published_at: str | None


VersionDiffShape = TypedDict("VersionDiffShape", {"from": int, "to": int, "changes": dict[str, Any]})


def _version(row: AgentVersion) -> AgentVersionShape:
    return {
        "version": row.number,
        "definition": cast(DefinitionShape, row.definition),
        "author": row.author.get_username() if row.author else None,
        "note": row.note,
        "live": row.is_live,
        "draft": row.is_draft,
        "revision": row.revision_id,
        "created_at": timestamp(row.created_at),
        "published_at": timestamp(row.published_at) if row.published_at else None,
    }


def _diff(pair: tuple[AgentVersion, AgentVersion]) -> VersionDiffShape:
    old, new = pair
    return {"from": old.number, "to": new.number, "changes": new.differences(old)}


VersionOut, DiffOut = serializer_for(_version), serializer_for(_diff)


class Versions(NamedResource[Agent]):
    queryset = Agent.objects.none()
    serializer_class = VersionOut

    def get_queryset(self) -> QuerySet[Agent]:
        return access.readable_agents(self.caller, Agent.objects.all())

    @extend_schema(operation_id="agents_versions_list", responses=VersionOut(many=True))
    @action(["GET"], detail=True)
    def versions(self, request: Request, name: str) -> Response:
        """The agent's versions, oldest first."""
        return self.page(versions.history(self.get_object()), VersionOut)

    @extend_schema(request=DraftBody, responses={201: VersionOut})
    @versions.mapping.post
    def draft(self, request: Request, name: str) -> Response:
        """Make a draft: the live version, with these fields changed. Nothing goes live."""
        agent, changes = self._editable(), self.body(DraftBody)
        note = changes.pop("note", "")
        return Response(_version(versions.draft(agent, changes, note, reuse=False)), 201)

    @extend_schema(parameters=[OpenApiParameter("number", int, "path")])
    @action(["GET"], detail=True, url_path=r"versions/(?P<number>[0-9]{1,9})", url_name="version")
    def one_version(self, request: Request, name: str, number: str) -> Response:
        """One version of the agent."""
        return Response(_version(versions.history(self.get_object()).get(number=number)))

    @extend_schema(request=PublishBody, responses=AgentOut)
    @action(["POST"], detail=True)
    def publish(self, request: Request, name: str) -> Response:
        """Make a version live. An earlier one rolls the agent back."""
        agent, body = self._editable(), self.body(PublishBody)
        return Response(AgentOut(versions.publish(agent, body["version"], body.get("replacing"))).data)

    @extend_schema(parameters=[DiffQuery], responses=DiffOut)
    @action(["GET"], detail=True)
    def diff(self, request: Request, name: str) -> Response:
        """The fields in which two versions differ, each with its values `from` and `to`."""
        agent, query = self.get_object(), self.query(DiffQuery)
        old, new = (versions.history(agent).get(number=query.get(side, agent.version)) for side in ("from", "to"))
        return Response(_diff((old, new)))

    def _editable(self) -> Agent:
        agent_rights.require_editor(agent := self.get_object())
        return agent


router = SimpleRouter()
router.register("agents", Versions, "agent")
