"""The pages that look across branches: the tree, comparisons, replays, and one turn up close."""
