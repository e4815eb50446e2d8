"""A worker process: it holds a lease, claims runs, and drives them all on one event loop."""
