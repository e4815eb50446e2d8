"""Database threads and precompiled statements."""
