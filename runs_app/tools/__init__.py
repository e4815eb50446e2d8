"""What a module of tools imports."""

from runs_app.tools.context import ToolContext
from runs_app.tools.registry import OutcomeUnknown, ToolError, tool
from runs_app.tools.results import File

__all__ = ["File", "OutcomeUnknown", "ToolContext", "ToolError", "tool"]
