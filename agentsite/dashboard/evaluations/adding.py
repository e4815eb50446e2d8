"""Adding one run, or all the runs of a filter, to a suite.

The page finds the runs and puts their ids in its form, so that a run which ends later is not added unseen.
"""

from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize

from agentsite.dashboard import listing
from agentsite.dashboard.all_sessions import overview
from agentsite.dashboard.all_sessions.scope import Scope
from agentsite.dashboard.decorators import AuthenticatedRequest, action, page
from agentsite.dashboard.evaluations import check_forms
from agentsite.dashboard.evaluations.redirects import open_page
from agentsite.dashboard.evaluations.suites import editable_projects, from_form
from agentsite.dashboard.feedback import figures
from agentsite.dashboard.submissions import once
from agentsite.dashboard.teams import switcher
from runs_app import access
from runs_app.actions import suites
from runs_app.evaluations import reports
from runs_app.models import Feedback, Run
from sessions_app.models import Project
from sessions_app.text import clean
from sessions_app.users import User

MOST_RUNS = suites.MOST_CASES
PREVIEWED = 5
UNREADABLE = (
    "That run has been deleted, or is in a session that you may not read, such as one that yours was forked from."
)


@page
def choose(request: AuthenticatedRequest) -> HttpResponse:
    """`run` names one run. Or `of` names a list (overview, sessions or feedback), and the rest is its own query."""
    user, project = request.user, switcher.chosen(request)
    context: dict[str, Any] = {}
    if "of" in request.GET:
        found = _filtered(request, project).filter(ended_at__isnull=False, prompt__isnull=False)
        found = found.filter(mode__in=(Run.Mode.CHAT, Run.Mode.GOAL)).order_by("-created_at")
        ids = list(found.values_list("id", flat=True)[: MOST_RUNS + 1])
    elif run := _readable(user).filter(id=clean(request.GET.get("run", ""))).first():
        ids, project = [run.id], run.session.project
        context = {"run": run, "refusal": suites.why_not_a_case(run)}
    else:
        return render(request, "agentsite/evaluations/add.html", {"refusal": UNREADABLE}, status=404)
    ids, is_cut = ids[:MOST_RUNS], len(ids) > MOST_RUNS
    complaints = Feedback.objects.filter(run__in=ids, score=-1)
    offered = reports.suites(user).filter(project=project) if project else reports.suites(user)
    context |= {
        "ids": ids,
        "is_cut": is_cut,
        "previewed": Run.objects.filter(id__in=ids[:PREVIEWED]).select_related("prompt").order_by("-created_at"),
        "complaints": complaints.exclude(comment="").order_by("-at")[:PREVIEWED],
        "rated_bad": complaints.values("run").distinct().count(),
        "suites": [each for each in offered if access.may_edit_suite(user, each.owner_id, each.project_id)],
        "project": project,
        "projects": editable_projects(user),
    }
    # Repeating the calls of an answer that was rated bad is no proof of a better one.
    first_check = {"type": "contains" if len(ids) == 1 else "judge"} if context["rated_bad"] == len(ids) else None
    context |= check_forms.context([first_check or {"type": "same_calls"}])
    return render(request, "agentsite/evaluations/add.html", context)


@action
@once
def add(request: AuthenticatedRequest) -> HttpResponse:
    user, ids = request.user, set(clean(request.POST.get("runs", "")).split()[:MOST_RUNS])
    name = clean(request.POST.get("suite", ""))
    suite = reports.suites(user).get(name=name) if name else from_form(request)
    done = suites.add_runs(user, suite, _readable(user).filter(id__in=ids), check_forms.read(request.POST) or None)
    words = [f"Added {done.added:,} case{pluralize(done.added)}."]
    if done.present:
        words.append(
            f"{done.present:,} {pluralize(done.present, 'was,were')} here already, with checks that stay as they were."
        )
    if left_out := len(ids) - done.added - done.present:
        words.append(f"{left_out:,} could not be added: deleted meanwhile, or not fit to be a case of this suite.")
    messages.add_message(request, messages.SUCCESS if done.added == len(ids) else messages.WARNING, " ".join(words))
    return open_page("suite", suite.name)


def _filtered(request: AuthenticatedRequest, project: Project | None) -> QuerySet[Run]:
    if request.GET["of"] == "sessions":
        return Run.objects.filter(session__in=listing.matching(request.user, request.GET, project, MOST_RUNS + 1))
    scope = Scope(request.user, request.GET, project)
    if request.GET["of"] == "feedback":
        return figures.rated_runs(scope, figures.asked_score(request.GET))
    return overview.listed(scope)


def _readable(user: User) -> QuerySet[Run]:
    return Run.objects.filter(session__in=access.readable_sessions(user))
