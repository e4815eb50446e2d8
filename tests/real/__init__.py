"""A real model calls a tool through real servers. Only `make test-real` runs these: see docs/local-models.md."""
