"""Tools from MCP servers. Only `connection` and what it imports load the SDK, which takes seconds."""
