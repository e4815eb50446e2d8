"""What a module of tools imports."""

from runs_app.tools.context import ToolContext
from runs_app.tools.registry import ToolError, tool

__all__ = ["ToolContext", "ToolError", "tool"]
