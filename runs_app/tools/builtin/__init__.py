"""Importing this package registers the built-in tools."""

from runs_app.tools.builtin import control, files, finding, memory, shell, state, web

__all__ = ["control", "files", "finding", "memory", "shell", "state", "web"]
