"""Reviewing what a session changed, and what follows from it: a patch, a push or a merge."""
