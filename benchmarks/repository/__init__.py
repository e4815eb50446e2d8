"""A workspace that holds a real project."""
