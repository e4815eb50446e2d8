"""One case of an evaluation: its checks, and its run beside the baseline's or the original."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from agentsite.dashboard.branches import branch_diff, lanes, replaying
from agentsite.dashboard.decorators import AuthenticatedRequest, page
from agentsite.dashboard.evaluations import case_rows
from agentsite.dashboard.evaluations.suites import rights
from runs_app.evaluations import reports
from runs_app.models import Result, Run


@page
def show(request: AuthenticatedRequest, evaluation_id: str, case_id: str) -> HttpResponse:
    """`try` picks one of the case's results, and `against=original` passes over the baseline."""
    user = request.user
    evaluation = get_object_or_404(reports.evaluations(user), id=evaluation_id)
    if not (tries := list(reports.results(user, evaluation).filter(case=case_id).order_by("repeat"))):
        raise Http404
    stamp = "ended" if evaluation.ended_at or all(each.outcome for each in tries) else ""
    if stamp and stamp == request.headers.get("Page-Stamp"):
        return HttpResponse(status=204)
    asked = (each for each in tries if str(each.repeat + 1) == request.GET.get("try"))
    result = next(asked, min(tries, key=lambda each: case_rows.TELLING.index(each.outcome)))
    case, runs = result.case, lanes.runs(user)
    baseline = evaluation.baseline
    earlier = list(reports.results(user, baseline).filter(case=case, edition=result.edition)) if baseline else []
    counterpart = _counterpart(result, earlier)
    of_baseline = runs.filter(id=counterpart.run_id).first() if counterpart else None
    original = runs.filter(id=case.run_id or "").first()
    past = original if original and request.GET.get("against") == "original" else of_baseline or original
    has_failed = any(each.outcome == Result.Outcome.FAILED for each in tries)
    context = rights(user, evaluation.suite) | {
        "evaluation": evaluation,
        "stamp": stamp,
        "case": case,
        "tries": tries,
        "result": result,
        "checks": case_rows.described(result),
        "counterpart": counterpart if past and past is of_baseline else None,
        "has_both": bool(of_baseline and original),
        "good_version": reports.last_good_version(user, evaluation, case) if has_failed else None,
        "bisection": reports.bisections(user).filter(evaluation=evaluation, case=case).order_by("created_at").last(),
        "kept": f"try={result.repeat + 1}&against={'baseline' if past is of_baseline else 'original'}&",
        "old_name": "Baseline" if past is of_baseline else "Original",
        "new_name": f"Version {evaluation.agent_version}",
    }
    if run := runs.filter(id=result.run_id or "").first():
        context |= _side_by_side(request, past, run, (str(context["old_name"]), str(context["new_name"])))
    return render(request, "agentsite/evaluations/result.html", context)


def _counterpart(result: Result, earlier: list[Result]) -> Result | None:
    """The baseline's try to show beside this one: one that came out differently, if there is any."""
    kept = [each for each in earlier if each.run_id and each.outcome]
    return min(
        kept, key=lambda each: (each.outcome in (result.outcome, Result.Outcome.ERROR), each.repeat), default=None
    )


def _side_by_side(request: AuthenticatedRequest, past: Run | None, run: Run, names: tuple[str, str]) -> dict[str, Any]:
    """Without a `page` in the address, the turns start with the one at which the runs part."""
    context = replaying.side_by_side(request.user, past, run, request.GET.get("page", ""))
    if (divergence := context["divergence"]) and "page" not in request.GET:
        if divergence.page > 1:
            context = replaying.side_by_side(request.user, past, run, str(divergence.page))
        context["pairs"] = [pair for pair in context["pairs"] if pair[0] >= divergence.number]
        context["skipped"] = divergence.number - 1
    if past and run.has_ended:
        old, new = (_last_files(lane) for lane in context["lanes"])
        context["difference"] = branch_diff.of_files(old, new, bool(request.GET.get("hidden")), names)
    return context


def _last_files(lane: lanes.Lane) -> str | None:
    last = lane.turns[-1].snapshot if lane.turns else lane.run.snapshot
    return last.files_id if last else None
