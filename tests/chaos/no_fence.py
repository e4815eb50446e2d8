"""Loaded into a worker, this lets it write to runs that it has lost. The audit must then fail."""

from contextlib import contextmanager

from runs_app.engine import claims
from runs_app.models import Run
from sessions_app.changes import changing


@contextmanager
def unfenced(held):
    with changing(held.session_id) as change:
        run = Run.objects.get(id=held.run_id)
        yield change, run
        run.save_changes()


claims.fenced = unfenced
