"""What the API and the dashboard share: middleware, downloads and the base of their WebSocket consumers."""
