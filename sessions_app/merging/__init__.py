"""Three-way merges of workspaces, for branches, forks and subagents. They take time, so hold no lock meanwhile."""

from sessions_app.merging.contents import Contents
from sessions_app.merging.history import History
from sessions_app.merging.trees import Merge, combine, named

__all__ = ["Contents", "History", "Merge", "combine", "named"]
