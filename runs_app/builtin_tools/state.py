from typing import Annotated, Any

from pydantic import Field

from runs_app.tools import ToolContext, ToolError, tool
from sessions_app import state

Patch = Annotated[
    list[dict[str, Any]],
    Field(description='A JSON Patch (RFC 6902), such as [{"op": "add", "path": "/step", "value": 1}].'),
]


@tool(effect="repeatable", serial=True)
def update_state(ctx: ToolContext, patch: Patch) -> dict[str, Any]:
    """Change the session's JSON state, which starts as {}, and return all of it. An empty patch just reads it."""
    try:
        ctx.state = state.patched(ctx.state, patch)
    except ValueError as error:
        raise ToolError(str(error)) from None
    return ctx.state
