"""Starting and watching comparisons and replays."""

from functools import partial

from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from agentsite.dashboard import session_context, submissions
from agentsite.dashboard.branches import comparing, lanes, replaying
from agentsite.dashboard.branches.forms import CompareForm, ReplayForm
from agentsite.dashboard.decorators import AuthenticatedRequest, action, go_to, page, read, require
from agentsite.dashboard.forms import SnapshotForm
from runs_app import usage
from runs_app.access import agents_for, may_fork, may_operate
from runs_app.actions import comparisons, runs
from runs_app.models import Agent, Comparison, LanguageModel, Run
from sessions_app import tree
from sessions_app.errors import Conflict
from sessions_app.ids import new_id
from sessions_app.models import Message, Session

MOST_LISTED = 30
STOPPED = {"failed": "failed", "cancelling": "been cancelled", "cancelled": "been cancelled"}


@page
def compare(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    session = get_object_or_404(session_context.sessions(request.user), id=session_id)
    asked = SnapshotForm({"snapshot": request.GET.get("snapshot") or session.head_id})
    if not asked.is_valid():
        raise Http404
    try:
        snapshot = tree.find(session, asked.cleaned_data["snapshot"])
    except ValidationError:
        raise Http404 from None
    following = Message.objects.filter(snapshot__parent=snapshot, snapshot__session=session, turn=None)
    context = {
        "session": session,
        "snapshot": snapshot,
        "last": snapshot.messages.exclude(role=Message.Role.TOOL).exclude(text="").order_by("position").last(),
        "suggested": following.filter(role=Message.Role.USER).order_by("id").last(),
        "models": list(LanguageModel.objects.active()),
        "key": new_id(),
        "fewest": comparisons.FEWEST_MODELS,
        "most": comparisons.MOST_MODELS,
        "may_fork": may_fork(request.user, session),
        "comparisons": comparing.readable(request.user).filter(session=session)[:MOST_LISTED],
    }
    return render(request, "agentsite/branches/compare.html", context)


@action
def start_comparison(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    require(may_fork, request, session_id)
    asked, paths = read(CompareForm, request), request.POST.getlist("attachments")
    user, models = request.user, list(asked["models"])

    def start() -> Run:
        _, made = comparisons.compare(
            session_id, user, Session.Source.WEB, asked["input"], models, asked["snapshot"], paths
        )
        return made[0]

    return _open("comparison", Comparison.objects.get(runs=submissions.start_once(request, session_id, start)).id)


@page
def comparison(request: AuthenticatedRequest, comparison_id: str) -> HttpResponse:
    try:
        context = comparing.context(request.user, comparison_id)
    except ObjectDoesNotExist:
        raise Http404 from None
    session = session_context.sessions(request.user).filter(comparisons=comparison_id).first()
    return render(request, "agentsite/branches/comparison.html", context | {"session": session})


@action
def choose_winner(request: AuthenticatedRequest, comparison_id: str, run_id: str) -> HttpResponse:
    """Open the run's session and cancel the other runs. `unended` says that the page showed this one at work."""
    entrants = {run.id: run for run in comparing.entrants(request.user, comparison_id)}
    if run_id not in entrants:
        raise Http404
    chosen = entrants.pop(run_id)
    winner = require(may_operate, request, chosen.session_id)
    if "unended" in request.POST and chosen.status in STOPPED:
        raise Conflict("run_stopped", f"That run has {STOPPED[chosen.status]} meanwhile. The others go on.")
    for run in entrants.values():
        if not run.has_ended:
            runs.cancel(run.id)
    return go_to(winner)


@page
def replay(request: AuthenticatedRequest, run_id: str) -> HttpResponse:
    run = get_object_or_404(lanes.runs(request.user), id=run_id)
    replays = lanes.runs(request.user).filter(session__parent=run.session_id, replay_of=run)
    replays = replays.exclude(session__purpose=Session.Purpose.EVALUATION)
    listed = list(replays.order_by("-created_at")[:MOST_LISTED])
    agents = agents_for(request.user, run.session.project_id, Agent.objects.active())
    spent = usage.of_runs(listed)
    context = {
        "session": get_object_or_404(session_context.sessions(request.user), id=run.session_id),
        "lane": lanes.Lane(run),
        "model_names": LanguageModel.objects.active().values_list("name", flat=True),
        "agent_names": agents.values_list("name", flat=True),
        "may_fork": may_fork(request.user, run.session),
        "key": new_id(),
        "replays": [(each, spent[each.id]) for each in listed],
    }
    return render(request, "agentsite/branches/replay.html", context)


@action
def start_replay(request: AuthenticatedRequest, run_id: str) -> HttpResponse:
    session = require(may_fork, request, Run.objects.get(id=run_id).session_id)
    start = partial(comparisons.replay, run_id, request.user, Session.Source.WEB, **read(ReplayForm, request))
    return _open("replayed", submissions.start_once(request, session.id, start))


@action
def cancel_replay(request: AuthenticatedRequest, run_id: str) -> None:
    """Cancel this run alone: by now its session may be at work on something else."""
    require(may_operate, request, Run.objects.get(id=run_id).session_id)
    runs.cancel(run_id)


@page
def replayed(request: AuthenticatedRequest, run_id: str) -> HttpResponse:
    try:
        context = replaying.context(request.user, run_id, request.GET.get("page", ""))
    except ObjectDoesNotExist:
        raise Http404 from None
    session = get_object_or_404(session_context.sessions(request.user), id=context["lanes"][0].run.session_id)
    return render(request, "agentsite/branches/replayed.html", context | {"session": session})


def _open(name: str, subject: str) -> HttpResponse:
    return HttpResponse(status=204, headers={"HX-Redirect": reverse(f"agentsite:{name}", args=[subject])})
