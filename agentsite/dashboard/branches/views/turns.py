"""One turn up close."""

import json
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render

from agentsite.dashboard import session_context, transcript
from agentsite.dashboard.branches import timeline
from agentsite.dashboard.branches.totals import Totals
from agentsite.dashboard.decorators import AuthenticatedRequest, page
from runs_app import access, inspection
from runs_app.models import Run
from sessions_app import tree
from sessions_app.models import Session, Snapshot, Turn
from sessions_app.text import clip

MESSAGES_A_PAGE = 40
LONGEST_TEXT = 10_000
LONGEST_INSTRUCTIONS = 100_000


@page
def show(request: AuthenticatedRequest, turn_id: str) -> HttpResponse:
    turn, session, run = _find(request, turn_id)
    sent = inspection.request(turn, session, request.user)
    latest_first = Paginator(list(enumerate(sent.messages, 1))[::-1], MESSAGES_A_PAGE).get_page(request.GET.get("page"))
    following = Turn.objects.filter(snapshot__parent=turn.snapshot_id, run_id=turn.run_id)
    context = {
        "session": session,
        "turn": turn,
        "run": run,
        "traceback": run.traceback
        if run and run.turn_id == turn.id and access.may_see_tracebacks(request.user)
        else "",
        "step": transcript.steps(session, turn.snapshot, turn.snapshot.depth)[-1],
        "timeline": timeline.of(turn, run),
        "totals": Totals.of([turn], following.values_list("started_at", flat=True).first()),
        "neighbours": _neighbours(turn),
        "sent": sent,
        "instructions": clip(sent.instructions, LONGEST_INSTRUCTIONS),
        "settings": [(name, _readable(value)) for name, value in (sent.model | sent.settings).items()],
        "tools": [tool | {"schema": _readable(tool.get("schema", ""))} for tool in sent.tools],
        "page": latest_first,
        "history": [(number, message, _parts(message)) for number, message in list(latest_first)[::-1]],
    }
    return render(request, "agentsite/branches/turn.html", context)


@page
def progress(request: AuthenticatedRequest, turn_id: str) -> HttpResponse:
    """The timeline of a turn that is under way. Once it has ended the whole page has news."""
    turn, _, run = _find(request, turn_id)
    if turn.status != Turn.Status.RUNNING:
        return HttpResponse(status=204, headers={"HX-Refresh": "true"})
    return render(request, "agentsite/branches/timeline.html", {"turn": turn, "timeline": timeline.of(turn, run)})


@page
def as_json(request: AuthenticatedRequest, turn_id: str) -> HttpResponse:
    turn, session, _ = _find(request, turn_id)
    sent = inspection.request(turn, session, request.user)
    return JsonResponse(vars(sent), json_dumps_params={"indent": 2})


def _find(request: AuthenticatedRequest, turn_id: str) -> tuple[Turn, Session, Run | None]:
    """The turn, with the session that made it and its run, or else with a fork that inherited it."""
    turn = get_object_or_404(Turn.objects.select_related("snapshot__summary"), id=turn_id)
    readable = session_context.sessions(request.user)
    if session := readable.filter(id=turn.snapshot.session_id or "").first():
        return turn, session, Run.objects.filter(id=turn.run_id).first()
    later = tree.offspring(Snapshot.objects.filter(id=turn.snapshot_id))
    if session := readable.filter(forked_from__in=later).order_by("created_at").first():
        return turn, session, None
    raise Http404


def _neighbours(turn: Turn) -> dict[str, str]:
    """The ids of the turns before and after it in its run."""
    if not (turn.run_id and turn.snapshot.session_id):
        return {}
    near = Turn.objects.filter(snapshot__session=turn.snapshot.session_id, run_id=turn.run_id)
    found = near.filter(index__in=[turn.index - 1, turn.index + 1]).values_list("index", "id")
    return {"previous" if index < turn.index else "next": turn_id for index, turn_id in found}


def _parts(message: dict[str, Any]) -> list[dict[str, Any]]:
    return [part | {"text": _readable(part.get("text", part.get("arguments", "")))} for part in message["parts"]]


def _readable(value: Any) -> str:
    return clip(value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False), LONGEST_TEXT)
