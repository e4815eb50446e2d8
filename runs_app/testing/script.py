"""What a scripted model is to answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from runs_app.tools.registry import TOOLS

ToolOrName = Callable[..., Any] | str


@dataclass(frozen=True)
class ToolUse:
    name: str
    arguments: dict[str, Any]


# One answer of the model: a text, a tool call, or several of these.
Step = str | ToolUse | Sequence[str | ToolUse]


def use(tool: ToolOrName, /, **arguments: Any) -> ToolUse:
    """Make the step of a script in which the model calls a tool."""
    return ToolUse(name_of(tool), arguments)


def name_of(tool: ToolOrName) -> str:
    if isinstance(tool, str):
        return tool
    for name, registered in TOOLS.items():
        if registered.function is tool:
            return name
    raise ValueError(f"{tool!r} is not a tool. Decorate it with @tool.")
