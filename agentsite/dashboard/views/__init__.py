"""Pages, and the requests that they make."""
