"""The agent loop and its policies, in plain async Python. Storage, providers and tools are passed in."""
