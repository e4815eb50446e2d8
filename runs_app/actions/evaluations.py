"""Starting, cancelling and deleting evaluations. A worker takes them on from there, with `evaluation_steps`."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from django.core.exceptions import ObjectDoesNotExist, PermissionDenied, ValidationError
from django.db.models import Q, QuerySet
from django.utils import timezone

from runs_app import access, actors, audit, broker
from runs_app.actions import catalog, runs, sessions
from runs_app.evaluations import reports
from runs_app.models import Agent, Allowance, Case, Evaluation, LanguageModel, Result, Suite
from sessions_app import lifecycle
from sessions_app.changes import publish_on_commit, writing, yielding_to_writers
from sessions_app.errors import Conflict, TooMany
from sessions_app.models import Session
from sessions_app.users import User

MOST_REPEATS = 20
MOST_RESULTS = 20_000
SESSIONS_AT_ONCE = 25


def start(
    user: User,
    suite: Suite,
    agent: Agent,
    *,
    agent_version: int | None = None,
    model: LanguageModel | None = None,
    repeats: int = 1,
    max_cost: float | None = None,
    baseline: Evaluation | None = None,
) -> Evaluation:
    """Evaluate the cases that the user may read, on a version that is pinned now: by default the live one."""
    require_evaluator(user, suite)
    if not access.agents_for(user, suite.project_id or agent.project_id, Agent.objects.filter(pk=agent.pk)).exists():
        raise ValidationError({"agent": f"You may not run {agent.name} on this suite."})
    catalog.require_active(agent, model)
    version = agent_version or agent.version
    with actors.acting_as(user):
        catalog.require_version(agent, version)
    if baseline and baseline.suite_id != suite.pk:
        raise ValidationError({"baseline": "Choose an evaluation of the same suite."})
    if not 1 <= repeats <= MOST_REPEATS:
        raise ValidationError({"repeats": f"Give a number from 1 to {MOST_REPEATS}."})
    if max_cost is not None and not 0 < max_cost < math.inf:
        raise ValidationError({"max_cost": "Give an amount above 0."})
    cases = list(reports.cases(user, suite).only("checks", "edition"))
    if not cases:
        raise Conflict("no_cases", "The suite has no cases that you may read. Add one first.")
    if len(cases) * repeats > MOST_RESULTS:
        raise ValidationError({"repeats": f"An evaluation may have {MOST_RESULTS:,} results: cases times repeats."})
    _require_affordable(user, model or agent.at_version(version).model, cases, max_cost)
    asked = {"agent": agent, "agent_name": agent.name, "agent_version": version, "baseline": baseline}
    asked |= {"model": model, "model_name": model.name if model else ""}
    return create(cases, suite=suite, owner=user, repeats=repeats, max_cost=max_cost, **asked)


def create(cases: Sequence[Case], **fields: Any) -> Evaluation:
    """Store an evaluation with all of its results, each still to be started, and tell the workers."""
    with writing():
        evaluation = Evaluation.objects.create(**fields)
        tries = ((case, repeat) for case in cases for repeat in range(evaluation.repeats))
        rows = [Result(evaluation=evaluation, case=case, edition=case.edition, repeat=repeat) for case, repeat in tries]
        Result.objects.bulk_create(rows, 500)
        broker.notify_worker(evaluation.id, "evaluation")
        return evaluation


def cancel(user: User, evaluation: Evaluation) -> Evaluation:
    """Stop it and its runs. Its results so far stay. Harmless on one that has ended."""
    require_evaluator(user, evaluation.suite)
    _require_own_evaluation(evaluation)
    stop(evaluation.id)
    return Evaluation.objects.get(id=evaluation.id)


def stop(evaluation_id: str) -> None:
    """The runs are cancelled afterwards, since a session's lock is taken before an evaluation's."""
    with writing():
        end(evaluation_id, Evaluation.Status.CANCELLED)
        broker.notify_worker(evaluation_id, "cancel")
    unended = Result.objects.filter(evaluation=evaluation_id, outcome="", run__isnull=False, run__ended_at=None)
    for run_id in unended.values_list("run", flat=True):
        with suppress(ObjectDoesNotExist):
            runs.cancel(run_id)


def end(evaluation_id: str, status: str) -> None:
    rows = Evaluation.objects.filter(id=evaluation_id, ended_at=None)
    if rows.update(status=status, ended_at=timezone.now(), worker=None):
        announce_end(evaluation_id)


def announce_end(row_id: str) -> None:
    publish_on_commit(group(row_id), {"type": "ended"})


def group(row_id: str) -> str:
    """Name the hub's group that is told of the end of an evaluation, or of a bisection."""
    return f"evaluation.{row_id}"


def delete(user: User, evaluation: Evaluation) -> None:
    """Stop it, and delete it with its bisections and all of their sessions."""
    suite = evaluation.suite
    require_evaluator(user, suite)
    if evaluation.owner_id != user.pk and not access.may_edit_suite(user, suite.owner_id, suite.project_id):
        raise PermissionDenied("Only who started an evaluation, or may change its suite, deletes it.")
    _require_own_evaluation(evaluation)
    its_own = Evaluation.objects.filter(Q(id=evaluation.id) | Q(bisection__evaluation=evaluation))
    with freeing(Result.objects.filter(evaluation__in=its_own)):
        if Evaluation.objects.filter(id=evaluation.id).delete()[0]:
            audit.record("evaluation.deleted", evaluation.id, {"suite": suite.name})


@contextmanager
def freeing(results: QuerySet[Result]) -> Iterator[None]:
    """A transaction that deletes these results, after which their sessions are deleted, those still at work first.

    If the process dies meanwhile, prune finds the rest.
    """
    with writing():
        locked = results.select_for_update(of=["self"]).order_by("outcome")
        session_ids = list(filter(None, locked.values_list("session_id", flat=True)))
        yield
    delete_sessions(session_ids)


def delete_unreadable_forks(user: User) -> None:
    """Delete the forks that the user's evaluations made of sessions that they may no longer read."""
    forks = Session.objects.filter(owner=user, project=None, purpose=Session.Purpose.EVALUATION, parent__isnull=False)
    unreadable = forks.exclude(parent__in=access.readable_sessions(user))
    delete_sessions(list(unreadable.values_list("id", flat=True)))


def delete_sessions(session_ids: Sequence[str]) -> int:
    deleted = 0
    for some in lifecycle.batches(session_ids, SESSIONS_AT_ONCE):
        with yielding_to_writers(), writing():
            rows = Session.objects.select_for_update(no_key=True).filter(id__in=some)
            if not (locked := list(rows.defer("metadata").order_by("id"))):
                continue
            remains = sessions.remove_locked(locked)
        lifecycle.free(remains)
        deleted += len(locked)
    return deleted


def require_evaluator(user: User, suite: Suite) -> None:
    if not access.may_evaluate(user, suite.owner_id, suite.project_id):
        raise PermissionDenied("Only its owner evaluates a suite, or in a project an operator.")


def _require_own_evaluation(evaluation: Evaluation) -> None:
    if evaluation.bisection_id:
        raise Conflict("step_of_bisection", "This is a step of a bisection, and goes with that.")


def _require_affordable(user: User, model: LanguageModel, cases: Sequence[Case], max_cost: float | None) -> None:
    names = {check["model"] for case in cases for check in case.checks if check["type"] == "judge"}
    judges = LanguageModel.objects.in_bulk(names, field_name="name")
    if gone := names - judges.keys():
        raise Conflict("no_judge", f"A case's judge is the model {min(gone)}, which no longer exists.")
    unpriced = [link.name for each in (model, *judges.values()) for link in each.chain() if not link.is_priced]
    if max_cost and unpriced:
        raise ValidationError({"max_cost": f"It needs prices, and those of {unpriced[0]} are unknown."})
    if caps := Allowance.objects.filter(user=user).first():
        caps.require_room(model, starts=False)
        if caps.concurrent_runs == 0:
            raise TooMany("concurrent_runs", "You may have 0 runs at once.")
