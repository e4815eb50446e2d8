"""A client's tool as models are offered it, and the check of a call's arguments."""

import json
from dataclasses import dataclass, replace
from typing import Any, Self

from runs_app.loop.types import ToolSpec
from runs_app.schemas import checks, dialects, portable, strictness
from sessions_app.text import parse_arguments


@dataclass(frozen=True)
class ClientTool:
    """`parameters` are as the client gave them, and `spec` is in the form that every provider takes."""

    spec: ToolSpec
    parameters: dict[str, Any]
    renamed: dict[str, str]

    @classmethod
    def of(cls, given: ToolSpec) -> Self:
        upgraded = {"type": "object", "properties": {}} | dialects.upgraded(given.schema)
        offered, renamed = portable.for_models(upgraded)
        strict = None if strictness.can_be_closed(offered) else False
        return cls(replace(given, schema=offered, strict=strict), given.schema, renamed)

    async def check(self, raw_arguments: str) -> str:
        """Return the arguments under the client's own names, as JSON. Raises ValueError, worded for the model."""
        written = parse_arguments(raw_arguments)
        arguments = {self.renamed.get(name, name): value for name, value in written.items()}
        if faults := await checks.value_faults(self.parameters, arguments):
            raise ValueError(faults)
        return raw_arguments if arguments == written else json.dumps(arguments, ensure_ascii=False)
