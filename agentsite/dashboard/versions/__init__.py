"""An agent's versions: their list, their diffs, and publishing."""
