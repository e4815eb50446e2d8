"""A session's tree, with one or two of its snapshots picked."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from agentsite.dashboard import session_context, transcript
from agentsite.dashboard.branches import branch_diff, tree_layout, tree_nodes
from agentsite.dashboard.decorators import AuthenticatedRequest, action, go_to, page, read, require
from agentsite.dashboard.forms import SnapshotForm
from runs_app import access
from runs_app.actions import sessions
from sessions_app.models import Session, Snapshot


@page
def show(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    """Show the tree. `a` and `b` are the picks, and `at` opens the folds around a snapshot."""
    session = get_object_or_404(session_context.sessions(request.user), id=session_id)
    nodes = tree_nodes.of(request.user, session)
    try:
        given = {name: nodes[request.GET[name]] for name in ("a", "b", "at") if request.GET.get(name)}
    except KeyError:
        raise Http404 from None
    tip = nodes[session.tip_id]
    a = given.get("a", tip)
    b = given.get("b") if given.get("b") is not a else None
    focus = nodes.get(request.GET.get("show", "")) or b or a
    context = {
        "session": session,
        "layout": tree_layout.lay_out(nodes.values(), tip, [a, b or a], given.get("at"), focus),
        "a": a,
        "b": b,
        "at": given.get("at"),
        "focus": focus,
        "mergeable": [node for node in (a, b) if node and _is_mergeable(request, session, node, tip)],
        "snapshot_count": len(nodes) - 1,
        "branch_count": sum(not node.children for node in nodes.values()),
        "session_count": sum(len(node.tip_of) for node in nodes.values()),
    }
    picked = {"difference": branch_diff.between(a, b, bool(request.GET.get("hidden")))} if b else _one(request, a)
    return render(request, "agentsite/branches/tree.html", context | picked)


@action
def rewind(request: AuthenticatedRequest, session_id: str) -> HttpResponse:
    require(access.may_write, request, session_id)
    return go_to(sessions.rewind(session_id, read(SnapshotForm, request)["snapshot"]))


def _is_mergeable(request: AuthenticatedRequest, session: Session, node: tree_nodes.Node, tip: tree_nodes.Node) -> bool:
    may_write = session_context.rights(request.user, session)["may_write"]
    return may_write and node.status != Snapshot.Status.OPEN and node not in tip.lineage()


def _one(request: AuthenticatedRequest, node: tree_nodes.Node) -> dict[str, Any]:
    home, is_closed = node.home, node.status != Snapshot.Status.OPEN
    may_rewind = access.may_write(request.user, home) and home.status != Session.Status.ENDED
    return {
        "step": transcript.steps(home, Snapshot.objects.get(id=node.id), node.depth)[-1],
        "may_rewind": is_closed and may_rewind and home.head_id != node.id,
        "may_fork": is_closed and access.may_fork(request.user, home),
    }
