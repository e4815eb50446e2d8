"""A server's tools as it lists them. Its hints about their effects are left unread."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from jsonschema import Draft202012Validator, SchemaError
from jsonschema.protocols import Validator
from referencing import Registry
from referencing.exceptions import Unresolvable

from runs_app.mcp import dialects, schemas
from sessions_app.text import clean, clean_json, clip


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
        causes = []
        with suppress(Unresolvable):  # What lies behind it is left to the server.
            for error in self.validator.iter_errors(arguments):
                place = ".".join(map(str, error.absolute_path))
                causes.append(f"{place}: " * bool(place) + clip(error.message, 300))
        if causes:
            raise ValueError("; ".join(causes[:10]))


def read(name: str, description: str | None, schema: dict[str, Any]) -> Listed:
    description = clean(description or "")
    try:
        schema = {"properties": {}} | dialects.upgraded(schemas.self_contained(clean_json(schema)))
        Draft202012Validator.check_schema(schema)
        offered, renamed = schemas.for_models(schema)
    except (SchemaError, ValueError, TypeError, AttributeError) as error:
        place = f" at {error.json_path}" if isinstance(error, SchemaError) else ""
        return Listed(name, description, {}, fault=clean(f"its schema is not valid{place}"))
    validator = Draft202012Validator(schema, registry=Registry())  # This registry fetches nothing.
    return Listed(name, description, offered, validator, renamed=renamed)
