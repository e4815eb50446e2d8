"""A server's tools as it lists them. Its hints about their effects are left unread."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.protocols import Validator
from referencing import Registry
from referencing.exceptions import Unresolvable

from runs_app.schemas import checker, dialects, portable
from sessions_app.text import clean, clean_json


@dataclass(frozen=True)
class Listed:
    """`name` is the server's own, and `schema` is as models get it. A tool with a `fault` cannot be offered."""

    name: str
    description: str
    schema: dict[str, Any]
    validator: Validator | None = None
    fault: str = ""
    renamed: dict[str, str] = field(default_factory=dict)

    def restore(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """A model's arguments under the server's own names."""
        return {self.renamed.get(name, name): value for name, value in arguments.items()}

    def check(self, arguments: dict[str, Any]) -> None:
        """Raises ValueError worded for the model."""
        assert self.validator
        causes: list[str] = []
        with suppress(Unresolvable):  # What lies behind it is left to the server.
            causes.extend(checker.faults(self.validator, arguments))
        if causes:
            raise ValueError("; ".join(causes))


def read(name: str, description: str | None, schema: dict[str, Any]) -> Listed:
    description = clean(description or "")
    try:
        schema = {"properties": {}} | dialects.upgraded(portable.self_contained(clean_json(schema)))
        Draft202012Validator.check_schema(schema)
        offered, renamed = portable.for_models(schema)
    except (SchemaError, ValueError, TypeError, AttributeError) as error:
        place = f" at {error.json_path}" if isinstance(error, SchemaError) else ""
        return Listed(name, description, {}, fault=clean(f"its schema is not valid{place}"))
    validator = Draft202012Validator(schema, registry=Registry())  # This registry fetches nothing.
    return Listed(name, description, offered, validator, renamed=renamed)
