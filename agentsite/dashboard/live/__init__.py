"""Keeping an open page up to date over its WebSocket."""
