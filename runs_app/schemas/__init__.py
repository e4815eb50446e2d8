"""JSON Schemas that others wrote: checking them, checking values against them, and fitting them to providers."""
