"""Importing this package registers the built-in tools."""

from runs_app.builtin_tools import control, files, finding, memory, repositories, shell, skills, state, web

__all__ = ["control", "files", "finding", "memory", "repositories", "shell", "skills", "state", "web"]
