"""Reading suites and evaluations. Every row and every figure is narrowed to the cases that the reader may read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, median
from typing import Any, TypeVar

from django.db.models import F, Model, Q, QuerySet

from runs_app import access, usage
from runs_app.evaluations import statistics
from runs_app.evaluations.statistics import Comparison, Tally
from runs_app.models import Agent, Run
from runs_app.models.evaluations import Bisection, Case, Evaluation, Result, Suite
from sessions_app.users import User

M = TypeVar("M", bound=Model)

_FIGURES = ("evaluation", "case", "edition", "session_id", "outcome", "unrecorded", "cost", "seconds")


@dataclass(frozen=True)
class Summary:
    """Counts of results, but for `flaky`, which counts cases. Cost and time are per result, without the errors."""

    total: int
    passed: int
    failed: int
    errors: int
    pending: int
    unrecorded: int
    flaky: int
    pass_rate: float | None
    interval: tuple[float, float] | None
    mean_cost: float | None
    median_seconds: float | None
    p95_seconds: float | None


@dataclass(frozen=True)
class CaseReport:
    """`baseline_results` are empty if the case has been edited since, for they would be those of another test."""

    case: Case
    results: list[Result]
    baseline_results: list[Result]
    tally: Tally
    baseline_tally: Tally | None
    change: statistics.Change


@dataclass(frozen=True)
class Report:
    evaluation: Evaluation
    summary: Summary
    baseline: Summary | None
    comparison: Comparison | None
    cases: list[CaseReport]
    usage: usage.Total

    @property
    def regressions(self) -> list[str]:
        return [each.case.id for each in self.cases if each.change == "regression"]


def suites(user: User) -> QuerySet[Suite]:
    return access.readable_suites(user, Suite.objects.all())


def cases(user: User, suite: Suite | None = None) -> QuerySet[Case]:
    rows = Case.objects.filter(suite__in=suites(user), **({"suite": suite} if suite else {}))
    return _of_readable_runs(user, rows, "run").order_by("created_at", "id")


def evaluations(user: User, suite: Suite | None = None, *, with_steps: bool = False) -> QuerySet[Evaluation]:
    """Newest first. The steps of bisections come only `with_steps`."""
    rows = Evaluation.objects.filter(suite__in=suites(user), **({"suite": suite} if suite else {}))
    steps = Q(bisection__in=bisections(user)) if with_steps else Q()
    return rows.filter(Q(bisection=None) | steps).order_by("-created_at", "-id")


def results(user: User, evaluation: Evaluation) -> QuerySet[Result]:
    return _results(user, [evaluation.id]).annotate(place=F("case__created_at")).order_by("place", "case", "repeat")


def bisections(user: User) -> QuerySet[Bisection]:
    rows = Bisection.objects.filter(case__suite__in=suites(user))
    return _of_readable_runs(user, rows, "case__run").order_by("-created_at", "-id")


def report(user: User, evaluation: Evaluation, *, brief: bool = False) -> Report:
    """With `brief`, the cases and results have only what the figures need."""
    return report_each(user, [evaluation], brief=brief)[0]


def report_each(user: User, rows: Sequence[Evaluation], *, brief: bool = False) -> list[Report]:
    """It takes the same few queries for any number of evaluations."""
    ids = [row.id for row in rows]
    tried = _results(user, {*ids, *filter(None, (row.baseline_id for row in rows))}).order_by("repeat")
    found = _grouped(tried.only(*_FIGURES) if brief else tried, "evaluation_id")
    named = Case.objects.filter(id__in=Result.objects.filter(evaluation__in=ids).values("case"))
    in_order = list((named.only("id") if brief else named.select_related("run__prompt")).order_by("created_at", "id"))
    sessions: Any = _results(user, ids).exclude(session_id="").values_list("session_id", flat=True)
    spent = usage.of_sessions(sessions)
    return [_report(row, in_order, found[row.id], found[row.baseline_id], spent) for row in rows]


def summaries(user: User, evaluations: Iterable[Evaluation]) -> dict[str, Summary]:
    ids = [evaluation.id for evaluation in evaluations]
    found = _grouped(_results(user, ids).only(*_FIGURES), "evaluation_id")
    return {key: summary_of(found[key]) for key in ids}


def summary_of(rows: Sequence[Result]) -> Summary:
    """Sum up any results."""
    whole, tallies = _tally(rows), [_tally(group) for group in _grouped(rows, "case_id").values()]
    rate, interval = statistics.pass_rate(tallies) or (None, None)
    decided = [row for row in rows if row.outcome in (Result.Outcome.PASSED, Result.Outcome.FAILED)]
    costs = [row.cost for row in decided if row.cost is not None]
    seconds = [row.seconds for row in decided if row.seconds is not None]
    return Summary(
        total=len(rows),
        **vars(whole),
        unrecorded=sum(row.unrecorded for row in rows),
        flaky=sum(tally.flaky for tally in tallies),
        pass_rate=rate,
        interval=interval,
        mean_cost=fmean(costs) if costs and len(costs) == len(decided) else None,
        median_seconds=median(seconds) if seconds else None,
        p95_seconds=statistics.percentile(seconds, 0.95),
    )


def series(user: User, suite: Suite, agent: Agent) -> list[tuple[Evaluation, Summary]]:
    """Return the latest completed evaluation of each version, by version."""
    latest = _latest(_completed(user, agent).filter(suite=suite), "agent_version")
    return _with_summaries(user, sorted(latest, key=lambda evaluation: evaluation.agent_version))


def latest_of_version(user: User, agent: Agent, number: int) -> list[tuple[Evaluation, Summary]]:
    """Return that version's latest completed evaluation on each suite."""
    rows = _completed(user, agent).filter(agent_version=number).select_related("suite")
    return _with_summaries(user, _latest(rows, "suite_id"))


def usual_baseline(user: User, suite: Suite, agent: Agent) -> Evaluation | None:
    return _completed(user, agent).filter(suite=suite, agent_version=agent.version).first()


def last_good_version(user: User, evaluation: Evaluation, case: Case) -> int | None:
    """Return the highest version before the evaluation's on which the case has passed, and not been flaky."""
    earlier = evaluations(user, case.suite).filter(
        agent=evaluation.agent_id, agent_version__lt=evaluation.agent_version, model_name=evaluation.model_name
    )
    tried = case.results.filter(evaluation__in=earlier.exclude(agent=None), edition=case.edition)
    passed = tried.filter(outcome="passed").exclude(evaluation__in=tried.filter(outcome="failed").values("evaluation"))
    return passed.order_by("evaluation__agent_version").values_list("evaluation__agent_version", flat=True).last()


def steps(bisection: Bisection) -> list[tuple[int, Tally]]:
    """Return the versions that it has tried, in that order."""
    tried = bisection.steps.order_by("created_at", "id").prefetch_related("results")
    return [(step.agent_version, _tally(step.results.all())) for step in tried]


def _of_readable_runs(user: User, rows: QuerySet[M], run: str) -> QuerySet[M]:
    if access.may_review(user):
        return rows
    in_cases = Run.objects.filter(id__in=rows.values(run))
    readable = access.readable(user, in_cases, "session__owner").values("id")
    return rows.filter(Q(**{run: None}) | Q(**{f"{run}__in": readable}))


def _results(user: User, evaluation_ids: Iterable[str]) -> QuerySet[Result]:
    rows = Result.objects.filter(evaluation__in=list(evaluation_ids), evaluation__suite__in=suites(user))
    return _of_readable_runs(user, rows, "case__run")


def _completed(user: User, agent: Agent) -> QuerySet[Evaluation]:
    """One with another model than the version's own says nothing of the version."""
    return evaluations(user).filter(agent=agent, status=Evaluation.Status.COMPLETED, model_name="")


def _latest(newest_first: Iterable[Evaluation], per: str) -> list[Evaluation]:
    return [group[0] for group in _grouped(newest_first, per).values()]


def _with_summaries(user: User, rows: Sequence[Evaluation]) -> list[tuple[Evaluation, Summary]]:
    found = summaries(user, rows)
    return [(row, found[row.id]) for row in rows if found[row.id].total]


def _grouped(rows: Iterable[M], by: str) -> defaultdict[Any, list[M]]:
    groups = defaultdict(list)
    for row in rows:
        groups[getattr(row, by)].append(row)
    return groups


def _tally(rows: Iterable[Result]) -> Tally:
    return Tally.of(row.outcome for row in rows)


def _report(
    row: Evaluation, named: list[Case], own: list[Result], before: list[Result], spent: dict[str, usage.Total]
) -> Report:
    by_case, earlier = _grouped(own, "case_id"), _grouped(before, "case_id")
    reports = [_case_report(case, by_case[case.id], earlier[case.id]) for case in named if case.id in by_case]
    comparison = statistics.compare((each.baseline_tally, each.tally) for each in reports if each.baseline_tally)
    total = sum((spent[result.session_id] for result in own if result.session_id in spent), usage.Total())
    baseline = summary_of(before) if row.baseline_id else None
    return Report(row, summary_of(own), baseline, comparison, sorted(reports, key=_urgency), total)


def _case_report(case: Case, own: list[Result], before: list[Result]) -> CaseReport:
    before = [row for row in before if row.edition == own[0].edition]
    tally, earlier = _tally(own), _tally(before) if before else None
    return CaseReport(case, own, before, tally, earlier, statistics.change(earlier, tally) if earlier else "")


def _urgency(each: CaseReport) -> tuple[bool, ...]:
    return each.change != "regression", not each.tally.failed, each.tally.flaky, not each.tally.errors
