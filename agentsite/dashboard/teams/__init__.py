"""The project switcher, and sharing a session."""
