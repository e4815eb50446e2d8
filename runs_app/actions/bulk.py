"""Cancelling and retrying the runs that a person picked from a list."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial

from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db.models import Q

from runs_app.actions import runs
from runs_app.engine import ending
from runs_app.models import Run
from sessions_app.errors import Conflict, Refusal
from sessions_app.users import User

Reason = Run.Reason


@dataclass
class Outcome:
    """How many of the picked runs were `done`, why each other was not, and what was cancelled along with them."""

    verb: str
    done: int = 0
    refusals: list[tuple[Run, str]] = field(default_factory=list)
    followers: int = 0
    subagents: int = 0

    @property
    def summary(self) -> str:
        if not self.done:
            return ""
        along = [f"{_count(self.followers, 'queued run')} behind {'it' if self.done == 1 else 'them'}"]
        along = along * bool(self.followers) + [_count(self.subagents, "subagent")] * bool(self.subagents)
        also = f" That also cancelled {' and '.join(along)}." if along else ""
        return f"{self.verb} {_count(self.done, 'run')}.{also}"


def cancel(picked: Iterable[Run]) -> Outcome:
    """Cancel each run. A queued one leaves the queue alone, while one at work takes those behind it along."""
    outcome = Outcome("Cancelled")
    # Parents first, so that none goes on without its subagent; then from the back, so that no picked run moves up.
    chosen = sorted(picked, key=lambda run: (run.depth, -run.seq))
    bystanders = _dependents(chosen) - {run.id for run in chosen}
    for run in chosen:
        if run.has_ended:
            outcome.refusals.append((run, "It had ended already."))
        else:
            _attempt(_cancel_one, run, outcome)
    along = Run.objects.filter(id__in=bystanders)
    outcome.followers = along.filter(end_reason=Reason.PREDECESSOR).count()
    by_parent = Q(end_reason=Reason.PARENT) | Q(cancel_reason=Reason.PARENT) | Q(id__in=ending.abandoned())
    outcome.subagents = along.filter(by_parent).count()
    return outcome


def retry(picked: Iterable[Run], by: User | None = None) -> Outcome:
    """Retry each run. Those of one session are queued in their old order."""
    outcome = Outcome("Retried")
    for run in sorted(picked, key=lambda run: run.seq):
        _attempt(partial(runs.retry, by=by), run, outcome)
    return outcome


def _cancel_one(run_id: str) -> None:
    if runs.cancel_one(run_id).status not in (Run.Status.CANCELLED, Run.Status.CANCELLING):
        raise Conflict("already_ended", "It had ended already.")


def _attempt(action: Callable[[str], object], run: Run, outcome: Outcome) -> None:
    """Apply the action in a transaction of its own, so that a refusal holds up no other run."""
    try:
        action(run.id)
    except Refusal as refusal:
        outcome.refusals.append((run, refusal.message))
    except ValidationError as error:
        outcome.refusals.append((run, " ".join(error.messages)))
    except ObjectDoesNotExist:
        outcome.refusals.append((run, "It no longer exists."))
    else:
        outcome.done += 1


def _dependents(chosen: list[Run]) -> set[str]:
    """The ids of the unended runs in these runs' sessions, and in those of their subagents at any depth."""
    found: set[str] = set()
    unended = Run.objects.filter(ended_at=None)
    sessions = {run.session_id for run in chosen}
    while level := set(unended.filter(session__in=sessions).values_list("id", flat=True)) - found:
        found |= level
        sessions = set(unended.filter(parent_call__run__in=level).values_list("session", flat=True))
    return found


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
