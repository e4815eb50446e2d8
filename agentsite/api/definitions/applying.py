"""Making the site match a document, in one transaction."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal, TypedDict

from django.core.exceptions import ValidationError
from django.db import transaction

from agentsite.api.definitions import cases
from agentsite.api.definitions.kinds import AGENTS, KINDS, MODELS, SUITES, Entry, Kind
from agentsite.api.definitions.problems import Problem, Problems, located
from agentsite.api.definitions.secrets import kept_from_new_hosts, secret_changes, stored_secrets
from agentsite.api.views.catalog import change_agent, change_model
from agentsite.api.views.environments import change_environment
from agentsite.api.views.tool_servers import change_tool_server
from runs_app.actions import suites, versions
from runs_app.models import Agent, Environment, LanguageModel, Suite, ToolServer, validators
from runs_app.tools.server_names import server_of
from sessions_app.changes import writing
from sessions_app.users import User

Document = dict[str, dict[str, Entry]]

# The fields that name other definitions, and their kinds.
_REFERENCES = {
    "model": "models",
    "fallback": "models",
    "environment": "environments",
    "subagents": "agents",
    "tools": "tool_servers",
    "approvals": "tool_servers",
}


class AppliedShape(TypedDict):
    kind: str
    name: str
    outcome: Literal["created", "changed", "drafted", "unchanged"]
    before: dict[str, Any] | None
    after: dict[str, Any] | None
    secrets: dict[str, str]
    version: int | None
    held_back: list[str]
    kept_cases: int
    skipped_cases: int


@dataclass(frozen=True)
class Application:
    user: User
    document: Document
    dry_run: bool = False
    draft: bool = False
    delete_cases: bool = False
    skip_missing_runs: bool = False
    note: str = ""

    def run(self) -> list[AppliedShape]:
        """Return what became of each entry. Raises Problems, and has then changed nothing.

        An entry that is refused is tried again once others have been applied. No fixed order would do: a model must
        be there before its agent, but can be retired only after that agent has left it.
        """
        self._check_schemas()
        entries = [(kind, name) for kind in KINDS for name in sorted(self.document.get(kind.key, ()))]
        applied: dict[tuple[Kind, str], AppliedShape] = {}
        with writing():
            while pending := [each for each in entries if each not in applied]:
                problems, done = [], len(applied)
                for kind, name in pending:
                    try:
                        applied[kind, name] = self._apply(kind, name)
                    except Problems as error:
                        problems += error.found
                if len(applied) == done:
                    raise Problems(self._root_causes(problems))
            self._check_subagents([each for each in applied.values() if each["kind"] == AGENTS.key])
            transaction.set_rollback(self.dry_run)
        return [applied[each] for each in entries]

    def _apply(self, kind: Kind, name: str) -> AppliedShape:
        """Apply one entry. What turns out to change nothing is undone, so that it leaves no trace."""
        entry = self.document[kind.key][name]
        with located(entry, kind.key, name), transaction.atomic():
            if kind.body().fields["name"].run_validation(name) != name:
                raise ValidationError("A name has no space at either end.")
            row = kind.locked(self.user, name)
            fields = kind.changes(self.user, row, {k: v for k, v in entry.items() if (kind, k) != (SUITES, "cases")})
            held_back = self._hold_back(kind, row, fields) if self.draft and row.pk else []
            before, secrets = self._entry(kind, row) if row.pk else None, stored_secrets(row)
            drafts = self.draft and kind is AGENTS and before is not None
            last_version = row.next_version() - 1 if drafts else 0
            if drafts:
                row = row.at_version(versions.draft(row, fields, self.note).number) if fields else row
            elif fields or before is None:
                row = self._save(row, fields)
            kept, skipped = cases.apply(self.user, row, entry, delete=self.delete_cases, skip=self.skip_missing_runs)
            after, secrets = self._entry(kind, row), secret_changes(secrets, stored_secrets(row))
            is_changed = row.version > last_version if drafts else before != after or bool(secrets)
            transaction.set_rollback(not is_changed)
        outcome: Any = "created" if before is None else "drafted" if drafts else "changed"
        return {
            "kind": kind.key,
            "name": name,
            "outcome": outcome if is_changed else "unchanged",
            "before": before if is_changed else None,
            "after": after if is_changed else None,
            "secrets": secrets,
            "version": row.version if kind is AGENTS else None,
            "held_back": held_back,
            "kept_cases": kept,
            "skipped_cases": skipped,
        }

    def _entry(self, kind: Kind, row: Any) -> Entry:
        return kind.entry(row) | (cases.of(self.user, row) if kind is SUITES else {})

    def _save(self, row: Any, fields: Entry) -> Any:
        match row:
            case LanguageModel():
                with kept_from_new_hosts(row):
                    return change_model(row, fields)
            case ToolServer():
                with kept_from_new_hosts(row):
                    return change_tool_server(row, fields)
            case Environment():
                return change_environment(row, fields)
            case Suite():
                for name, value in fields.items():
                    setattr(row, name, value)
                return suites.save(self.user, row)
        row.forthcoming = self.document[AGENTS.key].keys()
        if row.pk and (number := _matching_draft(row, fields)):
            return versions.publish(row, number)  # It keeps its number, and so its evaluations.
        return change_agent(row, fields, self.note)

    def _hold_back(self, kind: Kind, row: Any, fields: Entry) -> list[str]:
        """Take the changes that would go live out of an existing row's `fields`, and return their names."""
        live = {
            name: fields.pop(name) for name in list(fields) if kind is not AGENTS or name not in row.defining_fields
        }
        if kind in (AGENTS, SUITES):
            return list(live)
        retired = ["retired"] * (kind is MODELS and live.pop("retired", None) is not None)  # Its agents have not moved.
        with _undone():
            tried = self._save(copy.deepcopy(row), live) if live else row
        before, after = kind.entry(row), kind.entry(tried)
        changed = [name for name in kind.defaults if before.get(name) != after.get(name)]
        return [*changed, *retired, *secret_changes(stored_secrets(row), stored_secrets(tried))]

    def _check_schemas(self) -> None:
        """This can take seconds, so it comes before the transaction. A valid schema is remembered."""
        for name, entry in self.document.get(AGENTS.key, {}).items():
            if (schema := entry.get("output_schema")) is not None:
                with located(schema, AGENTS.key, name, "output_schema"):
                    validators.validate_schema(schema)

    def _check_subagents(self, agents: list[AppliedShape]) -> None:
        """Agents may name each other before both exist. Only now does it show whether their projects allow it."""
        for each in agents:
            if "subagents" in (each["after"] or ()):
                with located(None, AGENTS.key, each["name"]):
                    Agent.objects.get(name=each["name"]).clean()

    def _root_causes(self, problems: list[Problem]) -> list[Problem]:
        """Reword the problems that only follow from another entry's, which would say that it does not exist."""
        refused = {problem.keys[:2] for problem in problems}

        def reworded(problem: Problem) -> Problem:
            kind, name, field = (*problem.keys, "")[:3]
            if (other := _REFERENCES.get(field)) and problem.cause.startswith(("There is no ", "No ")):
                value = self.document[kind][name].get(field)
                for named in map(str, value if isinstance(value, list | dict) else [value]):
                    needed = (other, server_of(named) if other == "tool_servers" else named)
                    if needed in refused:
                        return replace(problem, cause=f"It needs {other}.{needed[1]}, which cannot be applied.")
            return problem

        return [reworded(problem) for problem in problems]


def _matching_draft(agent: Agent, fields: Entry) -> int | None:
    """Return the number of the draft that is the agent with just these changes."""
    if not fields.keys() <= set(Agent.defining_fields):
        return None
    wanted = copy.copy(agent)
    for name, value in fields.items():
        setattr(wanted, name, value)
    version = versions.matching(wanted)
    return version.number if version and version.is_draft else None


@contextmanager
def _undone() -> Iterator[None]:
    with transaction.atomic():
        yield
        transaction.set_rollback(True)
