"""Giving feedback in a session's page, and the list of the runs that got it."""

from django import forms
from django.db.models import Prefetch
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render

from agentsite.dashboard.all_sessions.scope import PERIODS, RUN_KEYS, Scope
from agentsite.dashboard.decorators import AuthenticatedRequest, action, page, read
from agentsite.dashboard.feedback import figures
from agentsite.dashboard.paging import page_of
from agentsite.dashboard.teams import switcher
from runs_app import access
from runs_app.actions import feedback
from runs_app.models import Feedback, Run

PAGE = 25


class FeedbackForm(forms.Form):
    """No score takes the feedback back."""

    score = forms.TypedChoiceField(choices={1: "Good", -1: "Bad"}, coerce=int, required=False)
    comment = forms.CharField(required=False)


@action
def give(request: AuthenticatedRequest, run_id: str) -> HttpResponse:
    run = Run.objects.get(id=run_id, session__in=access.readable_sessions(request.user))
    asked = read(FeedbackForm, request)
    if not asked["score"]:
        feedback.remove(run, request.user)
        return JsonResponse({})
    given, _ = feedback.give(run, request.user, asked["score"], asked["comment"] if "comment" in request.POST else None)
    return JsonResponse({"score": given.score, "comment": given.comment})


@page
def own(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    """The reader's feedback in this session, by run."""
    session = get_object_or_404(access.readable_sessions(request.user), id=session_id)
    rows = feedback.given_by(request.user).filter(run__session=session).values_list("run", "score", "comment")
    return JsonResponse({run: {"score": score, "comment": comment} for run, score, comment in rows})


@page
def index(request: AuthenticatedRequest) -> HttpResponse:
    """The runs with bad feedback, or with `score=1` those with good, under the overview's filters."""
    scope, score = Scope(request.user, request.GET, switcher.pinned(request)), figures.asked_score(request.GET)
    ratings = Prefetch("feedback", Feedback.objects.select_related("user").order_by("score", "-at"))
    runs = figures.rated_runs(scope, score).select_related("session", "prompt", "answer").prefetch_related(ratings)
    runs = runs.defer("traceback", "session__metadata").annotate(agent_name=RUN_KEYS["agent"])
    context = {"scope": scope, "periods": PERIODS, "score": score, "rate": figures.rate(scope)}
    return render(request, "agentsite/feedback/index.html", context | {"page": page_of(runs, request.GET, PAGE)})
