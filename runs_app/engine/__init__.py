"""A run's transitions. Each takes a Change, so each happens under the session's lock."""
