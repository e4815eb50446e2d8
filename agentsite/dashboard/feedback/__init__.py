"""Thumbs and comments on answers."""
