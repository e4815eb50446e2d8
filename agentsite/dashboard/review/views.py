"""The Changes page and the Merge page."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.http import urlencode
from django.utils.text import slugify

from agentsite.dashboard import listing, session_context, submissions
from agentsite.dashboard.decorators import AuthenticatedRequest, action, go_to, page, read, require
from agentsite.dashboard.forms import Text
from agentsite.dashboard.review import baselines
from agentsite.dashboard.steps import Card
from agentsite.dashboard.workspace import changes
from agentsite.http import downloads
from runs_app import access, audit
from runs_app.actions import merges, repositories
from runs_app.models import ToolCall
from runs_app.repositories import origins, rights
from sessions_app import ids, patches, tree
from sessions_app.models import Session, Snapshot
from sessions_app.text import clean
from sessions_app.users import User

MOST_CONFLICTS = 200


class ReviewedForm(forms.Form):
    """`head` is the session's head as the page showed it."""

    head = forms.CharField(max_length=ids.LENGTH)


class PushForm(ReviewedForm):
    branch = forms.CharField()
    message = Text()


class MergeForm(ReviewedForm):
    snapshot = forms.CharField(max_length=ids.LENGTH)


@page
def show(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    """Show the changes `since` a baseline: up to the head, or to the files that a `call` of `push` asks to push."""
    session, call = _session(request, session_id), _call(request, session_id)
    last_id = call.turn.snapshot_id if call and call.turn else session.head_id
    origin = origins.at(last_id)
    offered = baselines.of(session, last_id, origin)
    since = name if (name := request.GET.get("since", "")) in offered and not call else next(iter(offered))
    start = offered[since].snapshot
    context = {
        "baselines": offered,
        "since": since,
        "baseline": offered[since],
        "origin": origin,
        "card": call and Card(call.id, call.name, call.raw_arguments, call),
        "waiting_push": _pushes(session_id).filter(status=ToolCall.Status.WAITING).first(),
        **_diff(request, session, start, call or session.head),
        **session_context.rights(request.user, session),
        **(_push_form(request.user, session, origin, offered.get("push")) if origin and not call else {}),
    }
    return render(request, "agentsite/review/changes.html", context)


@page
def files(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    """More of a page's diff."""
    context = _diff(request, _session(request, session_id), *_ends(request, session_id))
    return render(request, "agentsite/workspace/diff.html", context)


@page
def patch(request: AuthenticatedRequest, session_id: str) -> StreamingHttpResponse:
    session, (start, end) = _session(request, session_id), _ends(request, session_id)
    chunks = patches.stream(patches.changed(start.files_id, end.files_id).files)
    audit.record_export("workspace", session.id, format="patch")
    return downloads.inert(StreamingHttpResponse(chunks), f"{session.id}.patch", "text/x-diff")


@action
def push(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    session, asked = require(access.may_write, request, session_id), read(PushForm, request)
    submissions.start_once(request, session_id, lambda: repositories.push(session_id, by=request.user, **asked))
    return go_to(session)


@page
def preview_merge(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    session, theirs = _session(request, session_id), _snapshot(request, "snapshot")
    try:
        preview = merges.preview(session, theirs)
    except ValidationError:
        raise Http404 from None
    context = {
        "theirs": theirs,
        "source": session_context.sessions(request.user).filter(id=theirs.session_id or "").first(),
        "preview": preview,
        "conflicts": list(preview.conflicts.items())[:MOST_CONFLICTS],
        **_diff(request, session, Snapshot.objects.get(id=preview.base), theirs),
        **session_context.rights(request.user, session),
    }
    return render(request, "agentsite/review/merge.html", context)


@action
def merge(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    require(access.may_write, request, session_id)
    asked = read(MergeForm, request)
    theirs = tree.find_among(access.readable_sessions(request.user), asked["snapshot"])
    return go_to(merges.merge(session_id, theirs, asked["head"]))


def _session(request: AuthenticatedRequest, session_id: str) -> Session:
    return get_object_or_404(session_context.sessions(request.user), id=session_id)


def _pushes(session_id: str) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(session=session_id, files_id__isnull=False).select_related("turn", "run")


def _call(request: AuthenticatedRequest, session_id: str) -> ToolCall | None:
    wanted = clean(request.GET.get("call", ""))
    return get_object_or_404(_pushes(session_id), id=wanted) if wanted else None


def _snapshot(request: AuthenticatedRequest, name: str) -> Snapshot:
    try:
        return tree.find_among(access.readable_sessions(request.user), clean(request.GET.get(name, "")))
    except Snapshot.DoesNotExist:
        raise Http404 from None


def _ends(request: AuthenticatedRequest, session_id: str) -> tuple[Snapshot, Snapshot | ToolCall]:
    return _snapshot(request, "from"), _call(request, session_id) or _snapshot(request, "to")


def _diff(request: AuthenticatedRequest, session: Session, start: Snapshot, end: Snapshot | ToolCall) -> dict[str, Any]:
    """Its addresses name both ends, so that the rest of the diff and the patch match what the page shows."""
    ends = urlencode({"from": start.id, "call" if isinstance(end, ToolCall) else "to": end.id})
    address = f"{reverse('agentsite:changes_files', args=[session.id])}?{ends}"
    return changes.context(start.files_id, end.files_id, address, request.GET) | {"ends": ends}


def _push_form(
    user: User, session: Session, origin: origins.Origin, pushed: baselines.Baseline | None
) -> dict[str, Any]:
    if origin.repository is None:
        return {"no_push": origins.DELETED}
    if not rights.may_use(session, origin.repository, user):
        return {"no_push": rights.refusal(session, origin.repository.name)}
    name = slugify(listing.name(session))[:40].strip("-") or session.id
    branch = origin.pushes[-1].ref if origin.pushes else origin.repository.branch_prefix + name
    is_pushed = pushed and not patches.changed(pushed.snapshot.files_id, session.head.files_id).files
    return {"branch": branch, "is_pushed": is_pushed, "key": ids.new_id()}
