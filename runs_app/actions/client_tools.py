"""Checking the tools that a client offers to run for a run."""

import re
from collections.abc import Sequence

from django.core.exceptions import ValidationError

from runs_app.builtin_tools.control import DONE, TASK
from runs_app.models import Agent, validators
from runs_app.models.runs import ClientTool
from runs_app.skills.offering import LOAD_SKILL
from runs_app.tools.registry import NAME
from runs_app.tools.server_names import everything, server_of

MOST = 128
RESERVED = (DONE, TASK, LOAD_SKILL)  # The engine offers these tools itself, or acts on their calls.


def validate(tools: Sequence[ClientTool]) -> None:
    if len(tools) > MOST:
        raise ValidationError(f"A run may have {MOST} client tools.")
    validators.validate_schemas_size([tool["parameters"] for tool in tools])
    seen = set()
    for tool in tools:
        if not re.fullmatch(NAME, name := tool["name"], re.ASCII):
            raise ValidationError(f"{name[:100]!r} is no tool name: use up to 64 ASCII letters, digits, _ and -.")
        if name in seen:
            raise ValidationError(f"Two tools are named {name}.")
        seen.add(name)
        try:
            validators.validate_object(dict(tool))
            validators.validate_schema(tool["parameters"])
        except ValidationError as error:
            raise ValidationError([f"{name}: {message}" for message in error.messages]) from None
        if tool["parameters"].get("type", "object") != "object":
            raise ValidationError(f"{name}: Its parameters must be a schema of the type object.")


def is_taken(name: str, own_tools: Sequence[str]) -> bool:
    """Whether the name is, or could become, that of one of an agent's own tools."""
    return name in (*own_tools, *RESERVED) or bool((server := server_of(name)) and everything(server) in own_tools)


def require_distinct(agent: Agent, tools: Sequence[ClientTool]) -> None:
    """Raise ValidationError if a client's tool has a name that is taken."""
    for name in (tool["name"] for tool in tools):
        if is_taken(name, agent.tools):
            raise ValidationError({"client_tools": f"The name {name} is taken by one of the agent's own tools."})
