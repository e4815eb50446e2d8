"""The kinds of definition: who may change their rows, and how a row is written in a document."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from rest_framework.exceptions import NotFound

from agentsite.api.definitions.problems import Problem, Problems
from agentsite.api.fields import Body
from agentsite.api.views.catalog import AgentBody, ModelBody
from agentsite.api.views.environments import EnvironmentBody
from agentsite.api.views.suites import SuiteBody
from agentsite.api.views.tool_servers import ToolServerBody
from runs_app import access
from runs_app.models import Agent, Environment, LanguageModel, Suite, ToolServer
from sessions_app.users import User

Entry = dict[str, Any]

_POSITIONS = {"project": -1, "instructions": 1, "setup": 1}  # Long text comes last.


def _for_staff(user: User, rows: QuerySet[Any]) -> QuerySet[Any]:
    return rows if access.may_administer(user) else rows.none()


@dataclass(frozen=True)
class Kind:
    """`key` is its key in a document. `secrets` are the fields that are never read back."""

    key: str
    table: type[Model]
    body: type[Body]
    secrets: tuple[str, ...] = ()
    readable: Callable[[User, QuerySet[Any]], QuerySet[Any]] = _for_staff
    may_edit: Callable[[User, Any], bool] = lambda user, row: access.may_administer(user)

    @cached_property
    def defaults(self) -> Entry:
        """Its other fields, in the order in which they are written, each with the value that a new row has."""
        names = [name for name in self.body().get_fields() if name not in ("name", "note", *self.secrets)]
        defaults = {field.name: field.get_default() for field in self.table._meta.fields}
        return {name: defaults[name] for name in sorted(names, key=lambda name: _POSITIONS.get(name, 0))}

    def editable(self, user: User) -> list[Any]:
        """Return the rows that the user may change, by name. Databases would each sort in their own way."""
        related = [field.name for field in self.table._meta.fields if field.is_relation and field.name in self.defaults]
        rows = self.readable(user, self.table._default_manager.prefetch_related(*related))
        return sorted((row for row in rows if self.may_edit(user, row)), key=lambda row: row.name)

    def locked(self, user: User, name: str) -> Any:
        """Lock and return the row of that name, or else a new one. Raises PermissionDenied."""
        if self.readable is _for_staff and not access.may_administer(user):
            raise PermissionDenied(f"Only staff can change {self.table._meta.verbose_name_plural}.")
        rows = self.readable(user, self.table._default_manager.select_for_update(of=["self"], no_key=True))
        if (row := rows.filter(name=name).first()) and not self.may_edit(user, row):
            raise PermissionDenied(f"You may read this {self.table._meta.verbose_name}, but not change it.")
        return row or self.table(name=name)

    def entry(self, row: Any) -> Entry:
        """Return the fields that differ from their defaults, with names in the place of other rows."""
        values = {name: getattr(row, name) for name, default in self.defaults.items() if getattr(row, name) != default}
        return {name: str(value) if isinstance(value, Model) else value for name, value in values.items()}

    def changes(self, user: User, row: Any, entry: Entry) -> Entry:
        """Return the validated fields that make the row match the entry.

        A field that is left out gets its default. Only a secret and the project are kept: an omission must not lock
        out a provider, or show an agent to everyone.
        """
        stored = self.defaults | self.entry(row) if row.pk else {}
        given = {name: value for name, value in entry.items() if name not in stored or value != stored[name]}
        known = [*self.defaults, *self.secrets]
        unknown = f"Unknown field. The fields are: {', '.join([*known, *['cases'] * (self.table is Suite)])}."
        required = [name for name, field in self.body().fields.items() if field.required and name != "name"]
        if problems := [
            *(Problem((name,), unknown) for name in entry if name not in known),
            *(Problem((name,), "This field is required.") for name in required if name not in entry),
        ]:
            raise Problems(problems)
        body = self.body(data=given, partial=True, context={"caller": user})
        try:
            body.is_valid(raise_exception=True)
        except NotFound as error:  # A project that the user is not in.
            raise Problems([Problem(("project",), str(error))]) from None
        left_out = [name for name in stored if name not in (*entry, "project") and stored[name] != self.defaults[name]]
        new = self.table()
        return {name: getattr(new, name) for name in left_out} | dict(body.validated_data)


MODELS = Kind("models", LanguageModel, ModelBody, ("api_key",))
TOOL_SERVERS = Kind("tool_servers", ToolServer, ToolServerBody, ("env", "headers", "oauth_client_secret"))
ENVIRONMENTS = Kind("environments", Environment, EnvironmentBody, ("secrets",))
AGENTS = Kind(
    "agents",
    Agent,
    AgentBody,
    readable=access.readable_agents,
    may_edit=lambda user, agent: access.may_edit_agents_of(user, agent.project_id),
)
SUITES = Kind(
    "suites",
    Suite,
    SuiteBody,
    readable=access.readable_suites,
    may_edit=lambda user, suite: access.may_edit_suite(user, suite.owner_id, suite.project_id),
)
KINDS = (MODELS, TOOL_SERVERS, ENVIRONMENTS, AGENTS, SUITES)  # Later ones name earlier ones.
