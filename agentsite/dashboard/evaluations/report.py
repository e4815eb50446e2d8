"""An evaluation's report. Its page asks for the live parts every few seconds, and gets them when they have changed."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.template.defaultfilters import pluralize

from agentsite.dashboard.decorators import AuthenticatedRequest, action, page
from agentsite.dashboard.evaluations import case_rows, chart
from agentsite.dashboard.evaluations.redirects import open_page
from agentsite.dashboard.evaluations.suites import rights
from runs_app import access
from runs_app.actions import evaluations
from runs_app.evaluations import reports
from runs_app.evaluations.reports import Report, Summary
from runs_app.models import Agent, Evaluation
from sessions_app.users import User

PAGE = 50


@page
def show(request: AuthenticatedRequest, evaluation_id: str) -> HttpResponse:
    evaluation = get_object_or_404(reports.evaluations(request.user), id=evaluation_id)
    if (stamp := _stamp(request.user, evaluation)) == request.headers.get("Page-Stamp"):
        return HttpResponse(status=204)
    return render(request, "agentsite/evaluations/report.html", _context(request, evaluation) | {"stamp": stamp})


@action
def cancel(request: AuthenticatedRequest, evaluation_id: str) -> None:
    evaluations.cancel(request.user, reports.evaluations(request.user).get(id=evaluation_id))


@action
def delete(request: AuthenticatedRequest, evaluation_id: str) -> HttpResponse:
    evaluation = reports.evaluations(request.user).get(id=evaluation_id)
    evaluations.delete(request.user, evaluation)
    return open_page("suite", evaluation.suite.name)


def readable_agent(user: User, evaluation: Evaluation) -> Agent | None:
    return access.readable_agents(user, Agent.objects.filter(pk=evaluation.agent_id or 0)).first()


def _stamp(user: User, evaluation: Evaluation) -> str:
    """A text that changes whenever the report does, also when the reader loses the right to some of its cases."""
    parts = []
    for each in filter(None, (evaluation, evaluation.baseline)):
        counts = reports.results(user, each).aggregate(all=Count("id"), open=Count("id", filter=Q(outcome="")))
        parts += [each.status, *counts.values()]
    searches = reports.bisections(user).filter(evaluation=evaluation).aggregate(Count("id"), Count("ended_at"))
    return "-".join(map(str, [*parts, *searches.values()]))


def _context(request: AuthenticatedRequest, evaluation: Evaluation) -> dict[str, Any]:
    user, tab = request.user, request.GET.get("only", "")
    report, agent = reports.report(user, evaluation, brief=True), readable_agent(user, evaluation)
    rows = case_rows.ordered(report.cases)
    shown = Paginator(case_rows.only(rows, tab), PAGE).get_page(request.GET.get("page"))
    series = reports.series(user, evaluation.suite, agent) if agent else []
    baseline = evaluation.baseline if report.baseline else None
    return rights(user, evaluation.suite) | {
        "evaluation": evaluation,
        "version": agent and agent.versions.filter(number=evaluation.agent_version).first(),
        "report": report,
        "summary": report.summary,
        "summaries": [each for each in (report.baseline, report.summary) if each],
        "is_whole": evaluation.status == Evaluation.Status.COMPLETED and not evaluation.detail,
        "done": report.summary.total - report.summary.pending,
        "shares": _shares(report.summary),
        "baseline": baseline,
        "baseline_name": baseline and _name(baseline, evaluation),
        "changes": _changes(report),
        "not_compared": len(report.cases) - (report.comparison.cases if report.comparison else 0),
        "has_hidden": evaluation.results.count() > report.summary.total,
        "chart": chart.of(series, evaluation, report.summary),
        "tabs": case_rows.tabs(rows),
        "tab": tab,
        "page": shown,
        "rows": case_rows.in_full(list(shown), reports.bisections(user).filter(evaluation=evaluation)),
        "is_live": agent and agent.version == evaluation.agent_version,
        "can_bisect": agent and baseline and _is_earlier_version(baseline, evaluation),
    }


def _is_earlier_version(baseline: Evaluation, evaluation: Evaluation) -> bool:
    is_alike = (baseline.agent_id, baseline.model_name) == (evaluation.agent_id, evaluation.model_name)
    return is_alike and baseline.agent_version < evaluation.agent_version


def _name(baseline: Evaluation, evaluation: Evaluation) -> str:
    """Name the baseline by what sets it apart."""
    if baseline.agent_name != evaluation.agent_name:
        return f"{baseline.agent_name}, version {baseline.agent_version}"
    if baseline.model_name != evaluation.model_name:
        return f"version {baseline.agent_version} on {baseline.model_name or 'its own model'}"
    return "the baseline" if baseline.agent_version == evaluation.agent_version else f"version {baseline.agent_version}"


def _shares(summary: Summary) -> list[tuple[str, int, int]]:
    """The parts of the bar of results: each one's outcome, start and count."""
    passed, failed = summary.passed, summary.failed
    return [("passed", 0, passed), ("failed", passed, failed), ("error", passed + failed, summary.errors)]


def _changes(report: Report) -> dict[str, Any]:
    """How the figures differ from the baseline's: the pass rate in points, the others in percent.

    Only the cases with a verdict on both sides count. `is_partial` says that either side's own figures cover more.
    """
    paired = (each for each in report.cases if each.baseline_tally and each.baseline_tally.decided)
    compared = [each for each in paired if each.tally.decided]
    now = reports.summary_of([result for each in compared for result in each.results])
    before = reports.summary_of([result for each in compared for result in each.baseline_results])
    if now.pass_rate is None or before.pass_rate is None:
        return {}
    points = round(100 * now.pass_rate) - round(100 * before.pass_rate)
    changes: dict[str, Any] = {"pass_rate": _signed(points, f" point{pluralize(abs(points))}")}
    for name in ("mean_cost", "median_seconds"):
        if (new := getattr(now, name)) is not None and (old := getattr(before, name)):
            changes[name] = _signed(round(100 * (new / old - 1)), "%")
    return changes | {"is_partial": _verdicts(now, before) != _verdicts(report.summary, report.baseline)}


def _verdicts(*summaries: Summary | None) -> int:
    return sum(each.passed + each.failed for each in summaries if each)


def _signed(amount: int, unit: str) -> str:
    return f"{amount:+,}{unit}".replace("-", "\N{MINUS SIGN}") if amount else "No change"
