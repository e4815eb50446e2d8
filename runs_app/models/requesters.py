"""Who asked for a call, and so cannot be its second person."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from runs_app.models.runs import Run
from sessions_app.models import Session
from sessions_app.payloads import arguments

if TYPE_CHECKING:
    from runs_app.models.calls import ToolCall


def of(call: "ToolCall") -> list[str]:
    """Return the names of the owners and the authors of every run that led to the call."""
    runs = _with_origins([call.run_id, *_earlier_tries(call)])
    return sorted({name for run in runs for name in _senders(run) if name})


def _earlier_tries(call: "ToolCall") -> Iterator[str]:
    """Yield the runs that made the same call in vain, in its session or in one that it was forked from."""
    sessions: list[str] = []
    session_id: str | None = call.session_id
    while session_id:
        sessions.append(session_id)
        session_id = Session.objects.filter(id=session_id).values_list("parent", flat=True).first()
    alike = type(call).objects.filter(session__in=sessions, name=call.name, created_at__lt=call.created_at)
    for other in alike.filter(needs_other=True).exclude(status=call.Status.SUCCEEDED).select_related("message"):
        if arguments(other.raw_arguments) == arguments(call.raw_arguments):
            yield other.run_id


def _with_origins(run_ids: Iterable[str]) -> Iterator[Run]:
    """Yield these runs, and those that they retry, replay or work for as a subagent."""
    seen: set[str | None] = {None}
    wanted: set[str | None] = set(run_ids)
    while wanted := wanted - seen:
        seen |= wanted
        for run in Run.objects.filter(id__in=wanted).select_related("session__owner", "author", "parent_call"):
            yield run
            wanted |= {run.retry_of_id, run.replay_of_id, run.parent_call.run_id if run.parent_call else None}


def _senders(run: Run) -> Iterator[str | None]:
    """An input steers only a run of its own author, so steering adds nobody."""
    yield from (user.get_username() for user in (run.session.owner, run.author) if user)
    yield run.written_by  # In a retry or a replay, it outlasts the session that the input came from.
