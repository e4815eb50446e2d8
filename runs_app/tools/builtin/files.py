"""Tools for the workspace. They change nothing outside the snapshot, so running one again is harmless."""

from runs_app.tools import ToolContext, ToolError, tool


@tool(effect="repeatable", serial=True)
def write_file(ctx: ToolContext, path: str, content: str) -> str:
    """Create or replace a text file in the workspace."""
    ctx.files[path] = data = content.encode()
    return f"Wrote {len(data):,} bytes to {path}."


@tool(effect="repeatable", serial=True)
def read_file(ctx: ToolContext, path: str) -> str:
    """Read a text file in the workspace."""
    if path not in ctx.files:
        raise ToolError(f"There is no file {path!r} in the workspace.")
    return ctx.files[path].decode(errors="replace")
