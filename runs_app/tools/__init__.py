"""What a module of tools imports."""

from runs_app.tools.context import ToolContext
from runs_app.tools.registry import OutcomeUnknown, ToolError, tool

__all__ = ["OutcomeUnknown", "ToolContext", "ToolError", "tool"]
