"""A session's branch as a file: JSON Lines to keep and to import, and Markdown to read."""
