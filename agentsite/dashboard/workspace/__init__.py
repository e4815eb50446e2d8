"""A session's files and state, as its page shows them."""
