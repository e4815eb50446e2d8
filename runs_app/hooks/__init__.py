"""What a module of hooks and observers imports."""

from runs_app.hooks.registry import (
    Allow,
    Ask,
    Block,
    CompactionEvent,
    RunEvent,
    SessionEvent,
    ToolEvent,
    hook,
    observer,
)

__all__ = ["Allow", "Ask", "Block", "CompactionEvent", "RunEvent", "SessionEvent", "ToolEvent", "hook", "observer"]
