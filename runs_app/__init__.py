"""The work: models, agents, runs and tool calls, the actions on them, and the worker."""
