"""From an agent's tool names to tools."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from runs_app.tools.registry import TOOLS, Tool


@dataclass
class Found:
    """`warnings` says, for people, why a tool that was named is not among the `tools`."""

    tools: dict[str, Tool] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


async def find(names: Sequence[str]) -> Found:
    """Called before each model call with the agent's names, and before each tool call with the name it was given."""
    found = Found()
    for name in names:
        if name in TOOLS:
            found.tools[name] = TOOLS[name]
        else:
            found.warnings.append(f"The tool {name} is not installed on this worker.")
    return found
