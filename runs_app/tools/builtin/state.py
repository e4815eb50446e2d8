from typing import Any

from runs_app.tools import ToolContext, ToolError, tool
from sessions_app import state


@tool(effect="repeatable", serial=True)
def update_state(ctx: ToolContext, patch: list[dict[str, Any]]) -> dict[str, Any]:
    """Change the session's JSON state, which starts as {}, and return all of it. An empty patch just reads it.

    `patch` is a JSON Patch (RFC 6902), such as [{"op": "add", "path": "/step", "value": 1}].
    """
    try:
        ctx.state = state.patched(ctx.state, patch)
    except ValueError as error:
        raise ToolError(str(error)) from None
    return ctx.state
