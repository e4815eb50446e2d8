"""Who may write to a run. Each claim has a new number, and a worker's every transaction starts by matching it."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from runs_app import access, scopes
from runs_app.engine import authors, ending, plan, starting
from runs_app.models import Run, Worker
from runs_app.tools.scope import RunScope
from sessions_app.changes import Change, changing
from sessions_app.db.statements import Prepared
from sessions_app.models import Session
from sessions_app.users import User

MAX_DEATHS = 3

_SESSION = Prepared(lambda pk: Run.objects.filter(id=pk, ended_at=None).values_list("session"), str)
_RUN = Prepared(lambda pk: Run.objects.filter(id=pk).select_related("session__owner"), str)
_HELD = Prepared(
    lambda pk, number: Run.objects.filter(id=pk, claim=number, worker__isnull=False).select_related("turn__snapshot"),
    str,
    int,
)


class Fenced(Exception):
    """The run is no longer this worker's."""


@dataclass(frozen=True)
class Claim:
    run_id: str
    session_id: str
    number: int
    user: User
    worked_seconds: float
    max_seconds: float
    retried_seconds: float = 0  # How long its model has been failing, if it was postponed for that.
    scope: RunScope = field(default_factory=RunScope, compare=False)
    git_mode: str = ""  # The mode of a clone or a push, whose own timeout is its only limit.


def live_workers() -> QuerySet[Worker]:
    return Worker.objects.filter(lease_until__gt=Now())


def orphaned(worker_id: str) -> Q:
    """Matches the runs of other workers whose lease has run out."""
    return Q(worker__isnull=False) & ~Q(worker=worker_id) & ~Q(worker__in=live_workers())


def claim(run_id: str, worker_id: str) -> Claim | None:
    """Take a run that needs a worker. None if it needs none, or if all that was left to do was to end it."""
    with _unclaimed(run_id, worker_id) as found:
        return _take(*found, worker_id) if found else None


def give_up(run_id: str, worker_id: str, detail: str, traceback: str) -> None:
    """Fail a run that needs a worker and cannot be claimed."""
    with _unclaimed(run_id, worker_id) as found:
        if found:
            change, run = found
            run.traceback = traceback
            ending.end(change, run, Run.Reason.UNCLASSIFIED, detail)


@contextmanager
def _unclaimed(run_id: str, worker_id: str) -> Iterator[tuple[Change, Run] | None]:
    """A transaction on a run that is ready, due to wake or orphaned. It yields None for any other."""
    with ExitStack() as stack:
        found = None
        if session := _SESSION.first(run_id):
            with suppress(Session.DoesNotExist):
                change, run = stack.enter_context(changing(session[0])), _RUN.get(run_id)
                woken = run.wake_at is not None and run.wake_at <= change.now
                if run.ready or woken or Run.objects.filter(orphaned(worker_id), id=run_id).exists():
                    found = change, run
        yield found


@contextmanager
def fenced(held: Claim) -> Iterator[tuple[Change, Run]]:
    """A transaction on a claimed run, whose changed fields it saves. Raises Fenced before it writes anything."""
    try:
        with changing(held.session_id) as change:
            if (run := _HELD.first(held.run_id, held.number)) is None:
                raise Fenced
            yield change, run
            run.save_changes()
    except Session.DoesNotExist:
        raise Fenced from None


def _take(change: Change, run: Run, worker_id: str) -> Claim | None:
    run.deaths += run.worker_id is not None
    if run.status == Run.Status.CANCELLING or run.deaths >= MAX_DEATHS:
        detail = f"{MAX_DEATHS} workers in a row died on this run without progress."
        ending.end(change, run, Run.Reason.WORKER_LOST, detail)
        return None
    chosen = plan.for_run(run)
    if reason := authors.reason_to_stop(change.session, run, chosen.owner_active):
        ending.end(change, run, reason)
        return None
    retried = (change.now - run.retrying_since).total_seconds() if run.retrying_since else 0
    run.worker_id, run.ready, run.claim = worker_id, False, run.claim + 1
    run.wake_at = run.retrying_since = None
    if run.status == Run.Status.QUEUED:
        starting.start(change, run, chosen)
    run.save_changes()
    user, max_seconds = access.acting_user(authors.sender(run), run.session.end_user), chosen.budget.max_seconds
    scope = scopes.of(run.session, chosen.setup, run)
    if run.is_git:
        return Claim(run.id, run.session_id, run.claim, user, run.worked_seconds, math.inf, 0, scope, str(run.mode))
    return Claim(run.id, run.session_id, run.claim, user, run.worked_seconds, max_seconds, retried, scope)
