"""Helpers for testing tools, hooks and agents. They import without Django settings; the first call sets Django up."""

from runs_app.testing.api import ToolResult, call_tool, make_context, run_agent
from runs_app.testing.database import setup
from runs_app.testing.script import use

__all__ = ["ToolResult", "call_tool", "make_context", "run_agent", "setup", "use"]
