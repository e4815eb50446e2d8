"""The processes: Daphne, the Celery worker beside it, and what stands in for Redis in a single one."""
