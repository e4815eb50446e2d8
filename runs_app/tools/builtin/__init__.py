"""Importing this package registers the built-in tools."""

from runs_app.tools.builtin import control, files, state

__all__ = ["control", "files", "state"]
