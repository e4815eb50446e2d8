"""What a module of hooks and observers imports."""

from runs_app.hooks import observing  # noqa: F401  (It subscribes to stored events.)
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
