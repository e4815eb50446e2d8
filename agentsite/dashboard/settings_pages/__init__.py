"""The settings. Each kind of row is a `Section`, and one set of views serves them all."""
