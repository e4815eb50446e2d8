"""sessions/: the sessions themselves, and what can be done to one."""

from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied, ValidationError
from rest_framework.fields import ChoiceField, DateTimeField
from rest_framework.request import Request
from rest_framework.response import Response

from agentsite.api.fields import (
    AgentName,
    Body,
    EndUserName,
    Flag,
    Many,
    ModelName,
    Object,
    Options,
    ProjectName,
    Text,
    VersionNumber,
)
from agentsite.api.paging import Pages
from agentsite.api.schema import extend_schema
from agentsite.api.serializers import SessionOut
from agentsite.api.views.base import ScopeQuery, SessionResource
from runs_app import access, payloads, usage
from runs_app.actions import sessions, workspaces
from runs_app.models import AgentVersion
from sessions_app import labels
from sessions_app.models import Session
from sessions_app.models.session import of_end_user
from sessions_app.search import queries

_ORDERS = {"created": "created_at", "activity": "updated_at"}
MOST_MESSAGES, MOST_METADATA_FILTERS = 1000, 10


class Secrets(Options):
    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if not all(value is None or isinstance(value, str) for value in super().to_internal_value(data).values()):
            raise ValidationError("Map each name to a string.")
        return dict(data)


class SessionBody(Body):
    table = Session
    agent = AgentName(required=False)
    agent_version = VersionNumber(required=False, allow_null=True)
    model = ModelName(required=False, allow_null=True, help_text="Null follows the agent's.")
    title = Text(required=False, allow_blank=True)
    metadata = Object(required=False)
    ignore_rules = Flag(required=False, help_text="Leave the workspace's AGENTS.md out of the instructions.")
    context = Object(required=False, help_text="For tools and hooks; no model sees it.")  # type: ignore[assignment]
    instructions = Text(required=False, allow_blank=True, help_text="They follow the agent's.")
    secrets = Secrets(
        required=False, help_text="For tools; never read back. Names that are left out stay, and null removes one."
    )


class PastMessageBody(Body):
    role = ChoiceField(["user", "assistant"])
    text = Text()


class NewSessionBody(SessionBody):
    component = "Session"
    project = ProjectName(required=False, allow_null=True, help_text="By default its agent's.")
    end_user = EndUserName(required=False, allow_null=True)
    messages = Many(child=PastMessageBody(), required=False, max_length=MOST_MESSAGES, help_text="To start from.")
    state = Object(required=False, help_text="The first state.")


class StateBody(Body):
    state = Object()


class RewindBody(Body):
    snapshot = Text()


class ForkBody(Body):
    table = Session
    snapshot = Text(required=False, allow_null=True, help_text="By default the head.")
    agent = AgentName(required=False)
    agent_version = VersionNumber(required=False, allow_null=True)
    model = ModelName(required=False, allow_null=True)
    title = Text(required=False, allow_blank=True)


class SessionQuery(ScopeQuery):
    order = ChoiceField(list(_ORDERS), default="created", help_text="By `created_at` or by `updated_at`.")
    q = Text(required=False, allow_blank=True, max_length=1000, help_text="Words in the title or in a message.")
    status = ChoiceField(Session.Status.values, required=False)
    agent = AgentName(required=False)
    model = ModelName(required=False)
    parent = Text(required=False, help_text="Lists a session's forks and subagents.")  # type: ignore[assignment]
    end_user = EndUserName(required=False)
    purpose = ChoiceField(Session.Purpose.values, required=False, help_text="By default all but evaluations.")
    created_after = DateTimeField(required=False)
    created_before = DateTimeField(required=False)


class Sessions(SessionResource):
    serializer_class = SessionOut

    @extend_schema(parameters=[SessionQuery])
    def list(self, request: Request) -> Response:
        """The caller's sessions: the newest first, or those with the latest activity.

        A parameter `metadata.KEY` keeps those whose metadata has that value.
        """
        query = self.query(SessionQuery)
        rows = self.listed(Session.objects.all(), "owner", query, "parent" in query)
        rows = _filtered(rows, query).filter(*_metadata_filters(request))
        order = (f"-{_ORDERS[query['order']]}", "-id")
        if words := query.get("q", "").strip():
            rows, needed = Pages().ahead(rows, request, _ORDERS[query["order"]])
            rows = queries.sessions(rows, words, needed, order)
        return self.page(rows.select_related(*payloads.SESSION_RELATIONS).order_by(*order), SessionOut)

    @extend_schema(request=NewSessionBody, responses={201: SessionOut})
    def create(self, request: Request) -> Response:
        """Start a session, by default with the default agent."""
        return self._show(sessions.create(self.caller, Session.Source.API, **self.body(NewSessionBody)).id, 201)

    def retrieve(self, request: Request, pk: str) -> Response:
        return self._show(pk)

    @extend_schema(request=SessionBody)
    def partial_update(self, request: Request, pk: str) -> Response:
        """A new model or agent holds from the next turn, also in mid-run. A new agent brings its model."""
        session, body = self.session(access.may_configure), self.body(SessionBody)
        if body.keys() & {"secrets", "context"}:
            self.require(access.may_set_secrets, session)
        sessions.update(session.id, **body)
        return self._show(pk)

    def destroy(self, request: Request, pk: str) -> Response:
        """Stop the session's runs and delete it. Its forks keep what they share."""
        sessions.delete(self.session(access.may_manage).id)
        return Response(status=204)

    @extend_schema(request=None, responses={202: SessionOut})
    @action(["POST"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        """Cancel its active and queued runs."""
        sessions.cancel(self.session(access.may_operate).id, **self.body(Body))
        return self._show(pk, 202)

    @extend_schema(request=StateBody)
    @action(["PUT"], detail=True)
    def state(self, request: Request, pk: str) -> Response:
        """Replace the state in a new snapshot. While a run waits it joins the open turn; while one is running, 409."""
        session = self.session(access.may_write)
        if not access.may_write_state(self.caller):
            raise PermissionDenied("This token may not write the state.")
        workspaces.put_state(session.id, self.body(StateBody)["state"])
        return self._show(pk)

    @extend_schema(request=RewindBody)
    @action(["POST"], detail=True)
    def rewind(self, request: Request, pk: str) -> Response:
        """Move the head to any of its snapshots. Nothing is deleted."""
        sessions.rewind(self.session(access.may_write).id, self.body(RewindBody)["snapshot"])
        return self._show(pk)

    @extend_schema(request=ForkBody, responses={201: SessionOut})
    @action(["POST"], detail=True)
    def fork(self, request: Request, pk: str) -> Response:
        """Start a new session from one of its snapshots. Nothing is copied."""
        parent, body = self.session(access.may_fork), self.body(ForkBody)
        fork = sessions.fork(parent.id, self.user, Session.Source.API, body.pop("snapshot", None), **body)
        return self._show(fork.id, 201)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def end(self, request: Request, pk: str) -> Response:
        """Cancel its runs and close it for good. It can still be read and forked."""
        sessions.end(self.session(access.may_manage).id, **self.body(Body))
        return self._show(pk)

    def _show(self, session_id: str, status: int = 200) -> Response:
        session = Session.objects.select_related(*payloads.SESSION_RELATIONS).get(id=session_id)
        return Response(payloads.session(self.readable(session)), status)


def _filtered(rows: QuerySet[Session], query: dict[str, Any]) -> QuerySet[Session]:
    lookups = {name: name for name in ("parent", "status", "purpose")}
    lookups |= {"agent": "setup__agent", "created_after": "created_at__gt", "created_before": "created_at__lt"}
    rows = rows.filter(**{lookup: query[name] for name, lookup in lookups.items() if name in query})
    if "end_user" in query:
        rows = rows.filter(of_end_user(query["end_user"]))
    if "parent" not in query:
        rows = rows.exclude(source=Session.Source.SUBAGENT)
    if "purpose" not in query:
        rows = rows.exclude(purpose=Session.Purpose.EVALUATION)
    if model := query.get("model"):
        pinned = AgentVersion.objects.filter(agent=OuterRef("setup__agent"), number=OuterRef("setup__agent_version"))
        agents = Q(setup__agent_version=None, setup__agent__model=model) | Q(Exists(pinned.filter(model=model)))
        rows = rows.filter(Q(setup__model=model) | Q(agents, setup__model=None))
    return rows


def _metadata_filters(request: Request) -> list[Q]:
    asked = {name: value for name, value in request.query_params.dict().items() if name.startswith(usage.METADATA)}
    if len(asked) > MOST_METADATA_FILTERS:
        raise ValidationError({"metadata": f"Filter by at most {MOST_METADATA_FILTERS} keys."})
    wanted = {name.removeprefix(usage.METADATA): value for name, value in asked.items()}
    if labels.of(wanted) != wanted or "\0" in "".join([*wanted, *wanted.values()]):
        limits = f"keys of up to {labels.LONGEST_KEY} characters and values of up to {labels.LONGEST_VALUE}"
        raise ValidationError({"metadata": f"Filters take {limits}, without NUL."})
    return [labels.matching(key, value) for key, value in wanted.items()]
