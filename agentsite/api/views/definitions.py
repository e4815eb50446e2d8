"""definitions/: models, tool servers, environments, agents and suites as one document."""

from collections import defaultdict
from typing import Any, TypedDict

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import Route, SimpleRouter

from agentsite.api.definitions import cases
from agentsite.api.definitions.applying import Application, AppliedShape
from agentsite.api.definitions.kinds import KINDS, SUITES
from agentsite.api.definitions.problems import Problem, Problems
from agentsite.api.definitions.secrets import stored_secrets
from agentsite.api.errors import ErrorShape
from agentsite.api.fields import Body, Flag, Text
from agentsite.api.schema import extend_schema, serializer_for
from agentsite.api.views.base import Resource
from runs_app import audit
from runs_app.actions.catalog import LONGEST_NOTE
from sessions_app.users import User

MOST_ENTRIES, MOST_PROBLEMS = 2000, 50


@extend_schema_field({"type": "object", "additionalProperties": {"type": "object"}})
class Entries(serializers.Field[Any, Any, Any, Any]):
    """Names to fields. Those are checked as each entry is applied, by the body of its single route."""

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if not isinstance(data, dict) or not all(isinstance(entry, dict) for entry in data.values()):
            raise serializers.ValidationError("Map each name to an object of its fields.")
        if len(data) > MOST_ENTRIES:
            raise serializers.ValidationError(f"Give at most {MOST_ENTRIES:,} at once.")
        return data


class ApplyBody(Body):
    models = Entries(required=False)
    tool_servers = Entries(required=False)
    environments = Entries(required=False)
    agents = Entries(required=False)
    suites = Entries(required=False)
    dry_run = Flag(required=False, help_text="Answer as if it were applied, and change nothing.")
    draft = Flag(
        required=False, help_text="Store changes to agents as drafts, and hold back others that would go live."
    )
    delete_cases = Flag(required=False, help_text="Delete the cases that a suite's `cases` lack.")
    skip_missing_runs = Flag(required=False, help_text="Leave out the cases whose runs the site lacks.")
    note = Text(required=False, allow_blank=True, max_length=LONGEST_NOTE, help_text="Of the versions that it makes.")


class StoredSecretShape(TypedDict):
    kind: str
    name: str
    field: str


class DefinitionsShape(TypedDict):
    models: dict[str, dict[str, Any]]
    tool_servers: dict[str, dict[str, Any]]
    environments: dict[str, dict[str, Any]]
    agents: dict[str, dict[str, Any]]
    suites: dict[str, dict[str, Any]]
    secrets: list[StoredSecretShape]


class ApplicationShape(TypedDict):
    results: list[AppliedShape]


def _definitions(user: User) -> DefinitionsShape:
    document: Any = {kind.key: {} for kind in KINDS} | {"secrets": []}
    for kind in KINDS:
        for row in kind.editable(user):
            document[kind.key][row.name] = kind.entry(row) | (cases.of(user, row) if kind is SUITES else {})
            document["secrets"] += [{"kind": kind.key, "name": row.name, "field": name} for name in stored_secrets(row)]
    shape: DefinitionsShape = document
    return shape


def _application(results: list[AppliedShape]) -> ApplicationShape:
    return {"results": results}


class Definitions(Resource[Any]):
    """What `agentsite dump` and `agentsite apply` use. Rights are those of the single routes."""

    serializer_class = serializer_for(_definitions)
    pagination_class = None

    def retrieve(self, request: Request) -> Response:
        """All that the caller may change, without defaults. Of secrets, only the names."""
        definitions = _definitions(self.user)
        audit.record_export("definitions", "site")
        return Response(definitions)

    @extend_schema(request=ApplyBody, responses={200: serializer_for(_application)})
    def apply(self, request: Request) -> Response:
        """Make the site match, all or nothing. A refusal's `fields` are JSON Pointers into the body."""
        options = self.body(ApplyBody)
        document = {kind.key: options.pop(kind.key, {}) for kind in KINDS}
        try:
            return Response(_application(Application(self.user, document, **options).run()))
        except Problems as error:
            return _refusal(error.found)


def _refusal(problems: list[Problem]) -> Response:
    fields = defaultdict(list)
    for problem in problems[:MOST_PROBLEMS]:
        fields[problem.pointer].append(problem.cause)
    code, status = ("permission_denied", 403) if any(problem.denied for problem in problems) else ("invalid", 400)
    message = " ".join(f"{pointer}: {' '.join(causes)}" for pointer, causes in fields.items())
    body: ErrorShape = {"error": {"code": code, "message": message, "fields": fields}}
    return Response(body, status)


class _SingleRouter(SimpleRouter):
    routes = [Route(r"^{prefix}/$", {"get": "retrieve", "post": "apply"}, "{basename}", False, {})]


router = _SingleRouter()
router.register("definitions", Definitions, "definitions")
