"""Full-text search: the index, how words are folded, and the queries."""
