"""Sending, retrying and withdrawing inputs, and deciding calls."""

from agentsite.dashboard.forms import DecisionForm, MessageForm, OptionsForm, SnapshotForm
from agentsite.dashboard.views.doors import Request, action, read, require
from runs_app.access import may_manage, may_write
from runs_app.actions import decisions, runs
from runs_app.models import Run, ToolCall
from sessions_app.errors import Conflict
from sessions_app.models import Session


@action
def send(request: Request, session_id: str) -> None:
    require(may_write, request, session_id)
    message = read(MessageForm, request)
    order = runs.Order(
        message["input"],
        on_busy=message["on_busy"] or "queue",
        attachments=request.POST.getlist("attachments"),
        **read(OptionsForm, request),
    )
    try:
        runs.send(session_id, order, message["key"])
    except Conflict as conflict:
        # The page makes a key for each text, so this one has arrived before, with another choice for a busy session.
        if conflict.code != "idempotency_key_reused":
            raise


@action
def resend(request: Request, session_id: str) -> None:
    require(may_write, request, session_id)
    text, paths = read(MessageForm, request)["input"], request.POST.getlist("attachments")
    order = runs.Order(text, attachments=paths, **read(OptionsForm, request))
    runs.resend(session_id, read(SnapshotForm, request)["snapshot"], order)


@action
def compact(request: Request, session_id: str) -> None:
    require(may_write, request, session_id)
    runs.compact(session_id)


@action
def retry(request: Request, run_id: str) -> None:
    require(may_manage, request, Run.objects.get(id=run_id).session_id)
    runs.retry(run_id)


@action
def withdraw(request: Request, run_id: str) -> None:
    require(may_write, request, Run.objects.get(id=run_id).session_id)
    runs.withdraw(run_id, request.POST.get("steer", ""))


@action
def decide(request: Request, call_id: str) -> None:
    call = ToolCall.objects.get(id=call_id, session__in=Session.objects.readable_by(request.user))
    decisions.decide(call.id, request.user, **read(DecisionForm, request))
