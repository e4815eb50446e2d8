"""From an agent's tool names to tools, which are Python functions or an MCP server's."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from runs_app.mcp import tools as served
from runs_app.tools.registry import TOOLS, Tool
from runs_app.tools.server_names import server_of


@dataclass
class Found:
    """`warnings` says, for people, why a tool that was named is not among the `tools`."""

    tools: dict[str, Tool] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


async def find(names: Sequence[str]) -> Found:
    """Called before each model call with the agent's names, and before each tool call with the name it was given."""
    found = Found({name: TOOLS[name] for name in names if name in TOOLS})
    homes = {name: server_of(name) for name in names if name not in TOOLS}
    servers = await served.servers(set(homes.values())) if any(homes.values()) else {}
    found.warnings += [
        f"The tool {name} is not installed on this worker." for name in homes if homes[name] not in servers
    ]
    picks = [served.pick(row, [name for name in homes if homes[name] == row.name]) for row in servers.values()]
    for tools, warnings in await asyncio.gather(*picks):
        found.tools |= {name: tool for name, tool in tools.items() if name not in TOOLS}
        found.warnings += warnings
    return found
