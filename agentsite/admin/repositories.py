"""Git repositories, and the commits of sessions."""
