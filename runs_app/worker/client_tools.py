"""A client's tool as models are offered it, and the check of a call's arguments."""

import json
from dataclasses import dataclass, replace
from typing import Any, Self

from runs_app.loop.types import ToolSpec
from runs_app.schemas import checks, dialects, portable
from sessions_app.text import parse_arguments


@dataclass(frozen=True)
class ClientTool:
    """`parameters` are as the client gave them, and `spec` is in the form that every provider takes."""

    spec: ToolSpec
    parameters: dict[str, Any]
    renamed: dict[str, str]

    @classmethod
    def of(cls, given: ToolSpec) -> Self:
        """It compiles the schema's patterns, which may take seconds."""
        try:
            offered, renamed = portable.for_models(
                {"type": "object", "properties": {}} | dialects.upgraded(given.schema)
            )
        except (TypeError, AttributeError):  # An older draft lets a newer one's keyword hold anything.
            offered, renamed = given.schema, {}
        return cls(replace(given, schema=offered), given.schema, renamed)

    async def check(self, raw_arguments: str) -> str:
        """Return the arguments under the client's own names, as JSON. Raises ValueError, worded for the model."""
        written = parse_arguments(raw_arguments)
        arguments = {self.renamed.get(name, name): value for name, value in written.items()}
        if faults := await checks.value_faults(self.parameters, arguments):
            raise ValueError(faults)
        return raw_arguments if arguments == written else json.dumps(arguments, ensure_ascii=False)
