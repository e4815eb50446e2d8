"""models/ and agents/: Staff change them, and a project's editors its agents."""

from typing import Any, TypedDict

from django.db.models import QuerySet
from rest_framework import serializers
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from agentsite.api.fields import (
    Body,
    BudgetField,
    EnvironmentName,
    Flag,
    JsonSchema,
    Many,
    ModelName,
    Number,
    Options,
    ProjectName,
    SettingsField,
    Text,
    Whole,
)
from agentsite.api.schema import PayloadSerializer, serializer_for
from agentsite.api.views.named import IsAdministratorOrReader, NamedResource
from agentsite.api.views.owned import documented
from runs_app import access
from runs_app.actions import agent_rights, catalog
from runs_app.models import Agent, LanguageModel
from runs_app.models.validators import MAX_KEY_LENGTH
from runs_app.presets import PRESETS
from sessions_app.changes import writing
from sessions_app.models import Project
from sessions_app.payloads import timestamp

RETIRED = "Refused for new sessions and runs. Sessions that have it go on."


class ModelBody(Body):
    table = LanguageModel
    name = Text(trim_whitespace=True)
    provider = serializers.ChoiceField(list(PRESETS))
    protocol = serializers.ChoiceField(
        LanguageModel.Protocol.values, required=False, allow_null=True, help_text="Null: chosen for the model."
    )
    model_id = Text(trim_whitespace=True)
    base_url = Text(required=False, allow_blank=True, allow_null=True)
    api_key = Text(
        required=False, allow_blank=True, allow_null=True, max_length=MAX_KEY_LENGTH, help_text="Never read back."
    )
    context_window = Whole(required=False, allow_null=True)
    input_price = Number(required=False, allow_null=True, help_text="USD a million tokens.")
    output_price = Number(required=False, allow_null=True)
    cached_input_price = Number(required=False, allow_null=True)
    cache_write_price = Number(required=False, allow_null=True)
    fallback = ModelName(required=False, allow_null=True)
    settings = SettingsField(required=False)
    retired = Flag(required=False, help_text=RETIRED)


class DefinitionBody(Body):
    """The fields of an agent that its versions hold."""

    table = Agent
    model = ModelName()
    instructions = Text(required=False, allow_blank=True)
    tools = Many(child=Text(), required=False, max_length=1000)
    approvals = Options(required=False, help_text='Tool name to "never", "once", "always" or "other".')
    budget = BudgetField(required=False)
    network = Flag(required=False, help_text="Let its shell reach the network, unless `allowed_hosts` narrow that.")
    settings = SettingsField(required=False)
    subagents = Many(
        child=Text(), required=False, allow_null=True, max_length=1000, help_text="Whom `task` may name. Null: all."
    )
    recall = Flag(required=False, help_text="Tell it what is remembered of its user. By default true.")
    output_schema = JsonSchema(required=False, allow_null=True, help_text="A JSON Schema that its answers must fit.")
    environment = EnvironmentName(required=False, allow_null=True, help_text="What its shell's commands run in.")
    skills = Many(
        child=Text(), required=False, allow_null=True, max_length=1000, help_text="Those of the library. Null: all."
    )
    note = Text(required=False, allow_blank=True, help_text="Kept with the version that this makes.")


class AgentBody(DefinitionBody):
    name = Text(trim_whitespace=True)
    project = ProjectName(required=False, allow_null=True, help_text="Only its members then see the agent.")
    retired = Flag(required=False, help_text=RETIRED)


class ModelShape(TypedDict):
    name: str
    provider: str
    protocol: str | None
    model_id: str
    base_url: str | None
    has_key: bool
    key_refused: bool
    has_answered: bool
    context_window: int | None
    input_price: float | None
    output_price: float | None
    cached_input_price: float | None
    cache_write_price: float | None
    fallback: str | None
    retired: bool
    settings: dict[str, Any]
    revision: int
    created_at: str


class DefinitionShape(TypedDict):
    name: str
    model: str
    instructions: str
    tools: list[str]
    approvals: dict[str, str]
    budget: dict[str, Any]
    network: bool
    subagents: list[str] | None
    recall: bool
    output_schema: dict[str, Any] | None
    environment: str | None
    skills: list[str] | None
    settings: dict[str, Any]


class AgentShape(DefinitionShape):
    project: str | None
    retired: bool
    version: int
    revision: int
    created_at: str


def _model(row: LanguageModel) -> ModelShape:
    return {
        "name": row.name,
        "provider": row.provider,
        "protocol": row.protocol or None,
        "model_id": row.model_id,
        "base_url": row.base_url or None,
        "has_key": bool(row.encrypted_key),
        "key_refused": row.key_refused,
        "has_answered": row.answered,
        "context_window": row.context_window,
        "input_price": row.input_price,
        "output_price": row.output_price,
        "cached_input_price": row.cached_input_price,
        "cache_write_price": row.cache_write_price,
        "fallback": row.fallback.name if row.fallback else None,
        "retired": row.retired,
        "settings": row.settings,
        "revision": row.revision_id,
        "created_at": timestamp(row.created_at),
    }


def _agent(row: Agent) -> AgentShape:
    return {
        "name": row.name,
        "model": row.model.name,
        "instructions": row.instructions,
        "tools": row.tools,
        "approvals": row.approvals,
        "budget": row.budget,
        "network": row.network,
        "subagents": row.subagents,
        "recall": row.recall,
        "output_schema": row.output_schema,
        "environment": row.environment.name if row.environment else None,
        "skills": row.skills,
        "project": row.project.name if row.project else None,
        "version": row.version,
        "retired": row.retired,
        "settings": row.settings,
        "revision": row.revision_id,
        "created_at": timestamp(row.created_at),
    }


ModelOut, AgentOut = serializer_for(_model), serializer_for(_agent)


def change_model(model: LanguageModel, fields: dict[str, Any]) -> LanguageModel:
    """Save a model with the fields of a validated body."""
    fields = fields | {name: fields[name] or "" for name in ("api_key", "base_url", "protocol") if name in fields}
    api_key = fields.pop("api_key", None)
    for name, value in fields.items():
        setattr(model, name, value)
    return catalog.save_model(model, api_key)


def change_agent(agent: Agent, fields: dict[str, Any], note: str = "") -> Agent:
    """Save an agent with the fields of a validated body. The action checks the caller's rights."""
    for name in fields.keys() - {"note"}:
        setattr(agent, name, fields[name])
    return catalog.save_agent(agent, fields.get("note", note))


class CatalogResource(NamedResource[Any]):
    serializer_class: type[PayloadSerializer]
    body_class: type[Body]

    def list(self, request: Request) -> Response:
        return self.page(self.get_queryset(), self.serializer_class)

    def retrieve(self, request: Request, name: str) -> Response:
        return Response(self.serializer_class(self.get_object()).data)

    def create(self, request: Request) -> Response:
        return Response(self._change(self.get_queryset().model(), self.body(self.body_class)), 201)

    def partial_update(self, request: Request, name: str) -> Response:
        fields = self.body(self.body_class, partial=True)
        with writing():
            entry = self.get_queryset().select_for_update(of=["self"], no_key=True).get(name=name)
            return Response(self._change(entry, fields))

    def destroy(self, request: Request, name: str) -> Response:
        catalog.delete(self.get_object())
        return Response(status=204)

    def _change(self, entry: LanguageModel | Agent, fields: dict[str, Any]) -> Any:
        saved = change_agent(entry, fields) if isinstance(entry, Agent) else change_model(entry, fields)
        return self.serializer_class(saved).data


@documented(ModelBody, ModelOut)
class Models(CatalogResource):
    """Named endpoints. Staff change them; a model that is in use can be retired, but not deleted."""

    queryset = LanguageModel.objects.select_related("fallback").order_by("id")
    serializer_class, body_class = ModelOut, ModelBody
    permission_classes = [IsAdministratorOrReader]


@documented(AgentBody, AgentOut)
class Agents(CatalogResource):
    """Instructions, a model, tools and a budget. One that is in use can be retired, but not deleted.

    Staff change them. A project's are seen only by its members, and changed by its editors too.
    """

    queryset = Agent.objects.select_related("model", "environment", "project").order_by("id")
    serializer_class, body_class = AgentOut, AgentBody

    def get_queryset(self) -> QuerySet[Agent]:
        return access.readable_agents(self.caller, super().get_queryset())

    def check_permissions(self, request: Request) -> None:
        """Once there are projects, changing an unknown agent must fail as changing another project's does: by 404."""
        super().check_permissions(request)
        if request.method in SAFE_METHODS or agent_rights.edits_any(self.user):
            return
        if not self.detail or not Project.objects.exists():
            self.permission_denied(request)

    def partial_update(self, request: Request, name: str) -> Response:
        agent_rights.require_editor(self.get_object())
        return super().partial_update(request, name)
