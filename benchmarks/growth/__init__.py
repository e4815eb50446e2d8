"""Agentsite at the usual size and at ten times it."""
