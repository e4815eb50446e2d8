"""Actions on runs. Those that add one to a session are written in `sending`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db.models import QuerySet

from runs_app.actions import catalog, retries
from runs_app.actions.retries import inherited_stop as inherited_stop
from runs_app.actions.run_requests import RunRequest as RunRequest
from runs_app.actions.sending import compact as compact
from runs_app.actions.sending import enqueue as enqueue
from runs_app.actions.sending import resend as resend
from runs_app.actions.sending import send as send
from runs_app.engine import ending, queue
from runs_app.models import LanguageModel, Run
from sessions_app.changes import Change, changing
from sessions_app.errors import Conflict
from sessions_app.users import User


def cancel(run_id: str) -> Run:
    """Stop the run, and those queued behind it. Harmless on one that has ended."""
    with _changing(run_id) as (change, run):
        ending.cancel(change, run, Run.Reason.USER)
        return run


def cancel_one(run_id: str) -> Run:
    """Cancel a queued run and leave the others queued. A run that has started is cancelled as by `cancel`."""
    with _changing(run_id) as (change, run):
        if run.status == Run.Status.QUEUED:
            _leave_queue(change, run)
        else:
            ending.cancel(change, run, Run.Reason.USER)
        return run


def unsent(session_id: str) -> QuerySet[Run]:
    """The inputs that never started, in the order in which they came. Each stays until it is retried or dismissed."""
    never_started = Run.objects.filter(session=session_id, started_at=None, ended_at__isnull=False, dismissed=False)
    return never_started.select_related("prompt").order_by("created_at", "seq")


def dismiss(run_id: str) -> Run:
    """Take an input off the list of `unsent` ones. Harmless on one that is not on it."""
    with _changing(run_id) as (change, run):
        _dismiss(change, run)
        return run


def withdraw(run_id: str, steer_id: str = "") -> Run:
    """Take back a queued run, or one of a run's steering inputs, and leave all else queued. It can be repeated."""
    with _changing(run_id) as (change, run):
        kept = [steer for steer in run.steering if steer["id"] != steer_id]
        if kept != run.steering:
            run.steering = kept
            run.save_changes()
            change.emit("run.steered", {"id": run.id, "status": str(run.status), "withdrawn": steer_id}, run.id)
        elif not steer_id and run.status == Run.Status.QUEUED:
            _leave_queue(change, run)
        elif not _is_withdrawn(change, run, steer_id):
            raise Conflict("already_started", "That message has already left the queue.")
        return run


def retry(
    run_id: str,
    model: LanguageModel | None = None,
    budget: dict[str, Any] | None = None,
    in_session: str | None = None,
    by: User | None = None,
) -> Run:
    """Go on, in a new run, where a failed or cancelled one stopped: in its session, or in a fork from there.

    The limits in `budget` take the place of those that the run was sent with.
    """
    catalog.require_active(model)
    with changing(in_session or Run.objects.values_list("session", flat=True).get(id=run_id)) as change:
        run = Run.objects.get(id=run_id)
        stopped = retries.starting_point(change.session, run)
        author = retries.author(change.session, run, by)
        if run.is_git:
            retries.require_rights(change.session, run, author)
        if run.session_id == change.session.id:
            _dismiss(change, run)
        asked = {name: getattr(run, name) for name in retries.INHERITED} | {"author": author}
        return enqueue(change, retry_of=stopped, model=model or run.model, budget=run.budget | (budget or {}), **asked)


def _is_withdrawn(change: Change, run: Run, steer_id: str) -> bool:
    if steer_id:
        return change.session.events.filter(type="run.steered", data__withdrawn=steer_id).exists()
    return run.has_ended and not run.started_at


def _leave_queue(change: Change, run: Run) -> None:
    for steer in run.steering:
        queue.requeue(change, steer)
    run.steering = []
    ending.end(change, run, Run.Reason.USER)


def _dismiss(change: Change, run: Run) -> None:
    if run.has_ended and not run.started_at and not run.dismissed:
        run.dismissed = True
        run.save_changes()
        queue.emit_status(change, run, "run.dismissed")


@contextmanager
def _changing(run_id: str) -> Iterator[tuple[Change, Run]]:
    with changing(Run.objects.values_list("session", flat=True).get(id=run_id)) as change:
        yield change, Run.objects.get(id=run_id)
