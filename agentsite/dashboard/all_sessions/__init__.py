"""The pages that look across sessions: the overview, the inbox and search."""
