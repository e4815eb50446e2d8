"""The search for the version that broke a case."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from agentsite.dashboard.decorators import AuthenticatedRequest, action, page
from agentsite.dashboard.evaluations.redirects import open_page
from agentsite.dashboard.evaluations.report import readable_agent
from agentsite.dashboard.evaluations.suites import rights
from agentsite.dashboard.versions import diffs
from runs_app.actions import bisections, versions
from runs_app.evaluations import reports


@action
def start(request: AuthenticatedRequest, evaluation_id: str, case_id: str) -> HttpResponse:
    evaluation = reports.evaluations(request.user).get(id=evaluation_id)
    case = reports.cases(request.user, evaluation.suite).get(id=case_id)
    return open_page("evaluation_bisection", bisections.start(request.user, evaluation, case).id)


@action
def cancel(request: AuthenticatedRequest, bisection_id: str) -> None:
    bisections.cancel(request.user, reports.bisections(request.user).get(id=bisection_id))


@page
def show(request: AuthenticatedRequest, bisection_id: str) -> HttpResponse:
    bisection = get_object_or_404(reports.bisections(request.user), id=bisection_id)
    stamp, evaluation = "ended" if bisection.ended_at else "", bisection.evaluation
    if stamp and stamp == request.headers.get("Page-Stamp"):
        return HttpResponse(status=204)
    context = rights(request.user, evaluation.suite) | {
        "bisection": bisection,
        "evaluation": evaluation,
        "stamp": stamp,
        "steps": sorted(reports.steps(bisection), key=lambda step: step[0]),
    }
    is_narrowed = bisection.verdict in (bisection.Verdict.FOUND, bisection.Verdict.AMBIGUOUS)
    if is_narrowed and (agent := readable_agent(request.user, evaluation)):
        good, bad = (versions.history(agent).get(number=number) for number in (bisection.good, bisection.bad))
        context |= {"culprit": bad, "changes": diffs.between(good, bad)}
    return render(request, "agentsite/evaluations/bisection.html", context)
