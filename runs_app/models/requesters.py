"""Who asked for a call, and so cannot be its second person."""

from collections.abc import Iterator

from runs_app.models.runs import Run


def of(run_id: str) -> list[str]:
    """Return the names of the owners and the authors of this run, and of every run that led to it."""
    return sorted({name for run in _with_origins(run_id) for name in _senders(run) if name})


def _with_origins(run_id: str) -> Iterator[Run]:
    """Yield the run, and those that it retries, replays or works for as a subagent."""
    seen: set[str | None] = {None}
    wanted: set[str | None] = {run_id}
    while wanted := wanted - seen:
        seen |= wanted
        for run in Run.objects.filter(id__in=wanted).select_related("session__owner", "author", "parent_call"):
            yield run
            wanted |= {run.retry_of_id, run.replay_of_id, run.parent_call.run_id if run.parent_call else None}


def _senders(run: Run) -> Iterator[str | None]:
    """An input steers only a run of its own author, so steering adds nobody."""
    yield from (user.get_username() for user in (run.session.owner, run.author) if user)
    yield run.written_by  # In a retry or a replay, it outlasts the session that the input came from.
