"""AG-UI, over server-sent events."""
