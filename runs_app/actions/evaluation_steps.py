"""A worker's transactions on an evaluation. Each is fenced by its claim, so that a result is stored once.

Locks are taken in this order: a case's session, the evaluation, its results.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ObjectDoesNotExist, PermissionDenied, ValidationError
from django.db import Error
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from runs_app import access, actors
from runs_app.actions import bisections, comparisons, evaluations, runs, sessions
from runs_app.engine import claims, evaluation_costs, ledger
from runs_app.evaluations import outcomes
from runs_app.evaluations.checks import Check, Verdict
from runs_app.loop.draft import Charge
from runs_app.models import Case, Evaluation, Result, Run
from runs_app.tools.results import describe
from sessions_app import tree
from sessions_app.changes import changing, writing
from sessions_app.errors import Refusal, TooMany
from sessions_app.ids import new_id
from sessions_app.models import Message, Session
from sessions_app.text import clean, clip

logger = logging.getLogger(__name__)

PRIORITY = -101  # The lowest that a person can choose is -100.
EVALUATION, SOURCE = Session.Purpose.EVALUATION, Session.Source.API


@dataclass(frozen=True)
class Claim:
    evaluation_id: str
    number: int

    @property
    def held(self) -> QuerySet[Evaluation]:
        """The evaluation, for as long as it runs and has not passed to another worker."""
        return Evaluation.objects.filter(id=self.evaluation_id, claim=self.number, ended_at=None)

    @property
    def open_results(self) -> QuerySet[Result]:
        return Result.objects.filter(evaluation=self.evaluation_id, outcome="")


def due(worker_id: str, *, take_over: bool) -> QuerySet[Evaluation]:
    """Return those that this worker may claim. Its own are among them, since the task that had one may have failed."""
    free = Q(worker=None) | Q(worker=worker_id) | (claims.orphaned(worker_id) if take_over else Q())
    return Evaluation.objects.filter(free, ended_at=None).order_by("created_at")


def claim(evaluation_id: str, worker_id: str) -> tuple[Claim, list[Result]]:
    """Take the evaluation, with the results that are under way. Raises Evaluation.DoesNotExist."""
    with writing():
        if not due(worker_id, take_over=True).filter(id=evaluation_id).update(worker=worker_id, claim=F("claim") + 1):
            raise Evaluation.DoesNotExist
        taken = Claim(evaluation_id, Evaluation.objects.values_list("claim", flat=True).get(id=evaluation_id))
        return taken, list(taken.open_results.filter(started_at__isnull=False))


def start_next(taken: Claim, under_way: int) -> Result | None:
    """Start the next result's run, and return the result: without a run if it could not start, and is an error.

    Returns None if none is left, or if one that is under way must end first. Raises Evaluation.DoesNotExist.
    """
    evaluation = taken.held.select_related("suite", "owner__allowance", "agent__model", "model").get()
    unstarted = taken.open_results.filter(started_at=None)
    result = unstarted.select_related("case").order_by("repeat", "case").first()
    if not result or (under_way and _is_full(evaluation, under_way)):
        return None
    if not (obstacle := _obstacle(evaluation)):
        try:
            return _start(taken, evaluation, result)
        except TooMany as cap:
            obstacle = cap.message
        except Error:
            raise
        except Exception as error:
            settle(taken, result.id, outcome=Result.Outcome.ERROR, detail=f"It could not start. {_cause(error)}")
            return result
    with writing():
        _fence(taken, detail=obstacle)
        unstarted.update(outcome=Result.Outcome.ERROR, detail=f"It was not run. {obstacle}")
    return None


def conclude(taken: Claim, ended: outcomes.Ended, verdicts: Sequence[Check]) -> None:
    outcome, detail = outcomes.decide(ended, verdicts)
    seconds = ended.result.run.worked_seconds if ended.result.run else None
    figures = {"unrecorded": ended.unrecorded, "cost": ended.cost, "seconds": seconds}
    settle(taken, ended.result.id, outcome=outcome, detail=detail, checks=list(verdicts), **figures)


def settle(taken: Claim, result_id: str, **fields: Any) -> None:
    """Store a result's outcome, and add what it cost to what an evaluation with a `max_cost` has spent."""
    result = taken.open_results.filter(id=result_id)
    with writing():
        _fence(taken)
        if cost := evaluation_costs.of(result.filter(evaluation__max_cost__isnull=False)):
            taken.held.update(spent=F("spent") + cost)
        result.update(**fields)


def charge_judge(session_id: str, charges: Sequence[Charge]) -> None:
    with changing(session_id) as change:
        ledger.charge_errand(change, charges)


def complete(taken: Claim) -> None:
    with writing():
        _fence(taken)
        if taken.open_results.exists():
            return
        bisection_id = taken.held.values_list("bisection", flat=True).get()
        evaluations.end(taken.evaluation_id, Evaluation.Status.COMPLETED)
        if bisection_id:
            bisections.advance(bisection_id)


def _fence(taken: Claim, **fields: Any) -> None:
    if not taken.held.update(claim=taken.number, **fields):
        raise Evaluation.DoesNotExist


def _is_full(evaluation: Evaluation, under_way: int) -> bool:
    """Near its `max_cost` fewer runs go at once, so that the last model calls pass it by little."""
    caps = getattr(evaluation.owner, "allowance", None)
    if caps and caps.concurrent_runs is not None and under_way >= caps.concurrent_runs:
        return True
    if evaluation.max_cost is None:
        return False
    known = evaluation.results.filter(cost__isnull=False).exclude(outcome=Result.Outcome.ERROR).count()
    return not known or evaluation.spent * (1 + (under_way + 1) / known) > evaluation.max_cost


def _obstacle(evaluation: Evaluation) -> str:
    """Say what keeps all further results from starting."""
    owner, suite = evaluation.owner, evaluation.suite
    if not (owner.is_active and access.may_evaluate(owner, suite.owner_id, suite.project_id)):
        return "Who started the evaluation may no longer run it."
    if not evaluation.agent:
        return f"The agent {evaluation.agent_name} has been deleted."
    if evaluation.model_name and not evaluation.model:
        return f"The model {evaluation.model_name} has been deleted."
    if evaluation_costs.is_spent(evaluation):
        return f"The evaluation has reached its max_cost of ${evaluation.max_cost:g}."
    return ""


def _start(taken: Claim, evaluation: Evaluation, result: Result) -> Result:
    case = result.case
    with actors.acting_as(evaluation.owner), writing():
        run = _send(evaluation, case)
        _fence(taken)
        started = {"run": run, "session_id": run.session_id, "started_at": timezone.now()}
        unstarted = taken.open_results.filter(id=result.id, started_at=None)
        unchecked = [Verdict(None, "Not checked.").of(check) for check in case.checks]
        if not unstarted.update(checks=unchecked, edition=case.edition, **started):
            raise Case.DoesNotExist
    result.run_id = run.id
    return result


def _send(evaluation: Evaluation, case: Case) -> Run:
    assert evaluation.agent
    owner, limit = evaluation.owner, evaluation.max_cost
    given: sessions.Changes = {"agent": evaluation.agent, "agent_version": evaluation.agent_version}
    given["model"] = evaluation.model
    if case.run_id:
        case.run = Run.objects.select_related("session", "prompt__snapshot").get(id=case.run_id)
    given["title"] = f"{case.label[:180]} · evaluation"
    budget = dict(case.run.budget if case.run else {})
    if limit:
        budget["max_cost"] = min(limit, budget.get("max_cost") or limit)
    fields: dict[str, Any] = {"priority": PRIORITY, "budget": budget}
    if past := case.run:
        if not access.may_read(owner, past.session):
            raise PermissionDenied("Who started the evaluation may no longer read this case's run.")
        if past.session.project_id and not access.may_start_in(owner, past.session.project_id):
            raise PermissionDenied("This case's run is a project's, and only its operators start work there.")
        fields["steering"] = _later_inputs(past)
        return comparisons.run_in_fork(past, owner, SOURCE, EVALUATION, given, isolated=True, **fields)
    session = sessions.create(owner, SOURCE, project=evaluation.suite.project, purpose=EVALUATION, **given)
    with changing(session.id) as change:
        return runs.enqueue(change, pending_input=case.input, options={"isolated": True}, **fields)


def _later_inputs(past: Run) -> list[dict[str, Any]]:
    """Return the messages that steered the original. Another version has other turns, so they follow the input."""
    assert past.prompt
    said = tree.messages(past.snapshot_id or past.prompt.snapshot_id, past.prompt.snapshot.depth)
    later = said.filter(role=Message.Role.USER, automatic=False, position__gt=past.prompt.position)
    return [{"id": new_id(), "text": text, "parts": parts} for text, parts in later.values_list("text", "parts")]


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        return " ".join(error.messages)
    if isinstance(error, Refusal | PermissionDenied):
        return str(error)
    if not isinstance(error, ObjectDoesNotExist):
        logger.error("A case of an evaluation could not start", exc_info=error)
    return clean(clip(describe(error), 2000))
