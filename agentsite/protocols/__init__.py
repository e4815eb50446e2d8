"""Other protocols than our REST API. Each translates onto the same actions and frames."""
