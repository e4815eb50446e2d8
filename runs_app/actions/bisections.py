"""Finding the version that broke a case. Each step is an evaluation, whose end starts the next."""

from django.core.exceptions import ValidationError
from django.db.models import Sum
from django.utils import timezone

from runs_app.actions import evaluations
from runs_app.evaluations import bisecting, reports
from runs_app.models import AgentVersion, Bisection, Case, Evaluation
from sessions_app.changes import writing
from sessions_app.errors import Conflict
from sessions_app.users import User

FEWEST_REPEATS = 3  # A single try of a flaky case would send the search the wrong way.


def start(user: User, evaluation: Evaluation, case: Case, *, good_version: int | None = None) -> Bisection:
    """Search between the evaluation's version and `good_version`, by default the last on which the case passed.

    The steps use the evaluation's model, and together spend at most its `max_cost` again.
    """
    evaluations.require_evaluator(user, evaluation.suite)
    if not reports.results(user, evaluation).filter(case=case, outcome="failed").exists():
        raise Conflict("not_failed", "The case has not failed in this evaluation.")
    if not evaluation.agent:
        raise Conflict("no_agent", f"The agent {evaluation.agent_name} has been deleted.")
    good, bad = good_version or reports.last_good_version(user, evaluation, case), evaluation.agent_version
    if good is None:
        raise Conflict("no_good_version", f"The case has not passed on a version before {bad}. Give a good_version.")
    if not evaluation.agent.versions.filter(number=good, number__lt=bad).exists():
        raise ValidationError({"good_version": f"Give a version of {evaluation.agent.name} before {bad}."})
    with writing():
        Case.objects.select_for_update(no_key=True).get(id=case.id)
        if running := evaluation.bisections.filter(case=case, ended_at=None).first():
            return running
        bisection = Bisection.objects.create(evaluation=evaluation, case=case, owner=user, good=good, bad=bad)
        return advance(bisection.id)


def cancel(user: User, bisection: Bisection) -> Bisection:
    """Harmless on one that has ended."""
    evaluations.require_evaluator(user, bisection.case.suite)
    with writing():
        unended = Bisection.objects.filter(id=bisection.id, ended_at=None)
        unended.update(status=Evaluation.Status.CANCELLED, ended_at=timezone.now())
        evaluations.announce_end(bisection.id)
    for step_id in bisection.steps.filter(ended_at=None).values_list("id", flat=True):
        evaluations.stop(step_id)
    return Bisection.objects.get(id=bisection.id)


def advance(bisection_id: str) -> Bisection:
    """Start the next step, or give the verdict. Call it in the transaction that ends a step."""
    bisection = Bisection.objects.select_for_update(no_key=True).get(id=bisection_id)
    if bisection.ended_at:
        return bisection
    origin = bisection.evaluation
    versions = list(AgentVersion.objects.filter(agent=origin.agent_id).values_list("number", flat=True))
    step = bisecting.next_step(versions, bisection.good, bisection.bad, dict(reports.steps(bisection)))
    left = origin.max_cost and origin.max_cost - bisection.steps.aggregate(sum=Sum("spent", default=0.0))["sum"]
    if obstacle := _obstacle(bisection, is_spent=bool(step.version) and left is not None and left <= 0):
        step = step._replace(version=None, verdict=Bisection.Verdict.ERROR, detail=f"The search stopped. {obstacle}")
    bisection.good, bisection.bad, bisection.verdict, bisection.detail = step.good, step.bad, step.verdict, step.detail
    if step.version:
        same = {
            name: getattr(origin, name) for name in ("suite_id", "agent_id", "agent_name", "model_id", "model_name")
        }
        own = {"owner": bisection.owner, "agent_version": step.version, "repeats": max(origin.repeats, FEWEST_REPEATS)}
        evaluations.create([bisection.case], bisection=bisection, max_cost=left, **same, **own)
    else:
        bisection.status, bisection.ended_at = Evaluation.Status.COMPLETED, timezone.now()
        evaluations.announce_end(bisection.id)
        if step.verdict == Bisection.Verdict.ERROR and not obstacle:
            causes = bisection.case.results.filter(evaluation__bisection=bisection, outcome="error").order_by("id")
            bisection.detail += f" {causes.values_list('detail', flat=True).last() or ''}".rstrip()
    bisection.save_changes()
    return bisection


def _obstacle(bisection: Bisection, *, is_spent: bool) -> str:
    if stopped := bisection.steps.exclude(detail="").first():
        return stopped.detail
    if bisection.case.results.filter(evaluation__bisection=bisection).exclude(edition=bisection.case.edition).exists():
        return "The case was edited meanwhile."
    return "It has reached the evaluation's max_cost." if is_spent else ""
