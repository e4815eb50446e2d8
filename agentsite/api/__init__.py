"""The REST API, its event streams and its WebSocket."""
