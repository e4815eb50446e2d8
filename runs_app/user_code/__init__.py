"""Runs users' tools and hooks apart from the engine's event loop and database connections."""
