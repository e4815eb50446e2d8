"""A notification is stored in the transaction of its event, so a crash loses none."""

from datetime import timedelta

from django.utils import timezone

from runs_app.conf import app_settings
from runs_app.models import Notification, Run, ToolCall
from sessions_app import changes
from sessions_app.models import Session
from sessions_app.payloads import Frame

_NOT_FOR_PEOPLE = (ToolCall.Wait.CLIENT, ToolCall.Wait.SUBAGENT)


def _on_events(session: Session, frames: list[Frame]) -> None:
    if not app_settings.AGENTSITE_SEND_EMAIL or session.purpose == Session.Purpose.EVALUATION:
        return
    delay = timedelta(seconds=app_settings.AGENTSITE_EMAIL_DELAY_SECONDS)
    for frame in frames:
        data, run_id = frame["data"], str(frame["run"])
        if frame["type"] == "tool.waiting":
            Notification.objects.filter(call=data["id"]).delete()  # Of its earlier wait, which has ended.
            if data["waiting_for"] not in _NOT_FOR_PEOPLE:
                Notification.objects.create(run_id=run_id, call_id=data["id"], due_at=timezone.now() + delay)
        elif frame["type"] == "run.ended" and data["status"] == "failed" and _is_unattended(session, run_id, delay):
            Notification.objects.create(run_id=run_id, due_at=timezone.now() + delay)


def _is_unattended(session: Session, run_id: str, delay: timedelta) -> bool:
    """Whether nobody can be expected to have seen it fail. A subagent's parent has, and so has an end user."""
    if session.end_user or session.source == Session.Source.SUBAGENT:
        return False
    mode, created_at = Run.objects.values_list("mode", "created_at").get(id=run_id)
    return session.source == Session.Source.SCHEDULE or mode == Run.Mode.GOAL or timezone.now() - created_at > delay


changes.subscribers.append(_on_events)
