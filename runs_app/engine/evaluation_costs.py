"""Holding an evaluation to its `max_cost`, over all of its runs, subagents and judges."""

from django.db.models import QuerySet

from runs_app import usage
from runs_app.loop.failures import BudgetExhausted
from runs_app.models import Evaluation, Result, Run
from sessions_app.models import Session

LIMIT = "the evaluation's max_cost"


def of(results: QuerySet[Result]) -> float:
    """Return what these few results have cost so far."""
    session_ids = list(results.filter(started_at__isnull=False).values_list("session_id", flat=True))
    return usage.total(usage.session_calls(session_ids)).cost if session_ids else 0.0


def is_spent(evaluation: Evaluation) -> bool:
    if evaluation.max_cost is None:
        return False
    evaluation.refresh_from_db(fields=["spent"])
    return evaluation.spent + of(evaluation.results.filter(outcome="")) >= evaluation.max_cost


def check(session: Session, run: Run) -> None:
    """Raise BudgetExhausted if the run is an evaluation's that may start no further turn.

    Every run of an evaluation with a `max_cost` has one in its own budget, so no other run costs a query.
    """
    if session.purpose != Session.Purpose.EVALUATION or not run.budget.get("max_cost"):
        return
    while run.parent_call:
        run = run.parent_call.run
    if (evaluation := Evaluation.objects.filter(results__run=run.id).first()) and is_spent(evaluation):
        raise BudgetExhausted(LIMIT)
