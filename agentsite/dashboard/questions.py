"""The agent's waiting question, which the composer can answer."""

from collections.abc import Sequence
from typing import NamedTuple

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from runs_app.actions import decisions, runs
from runs_app.engine.uploads import Upload
from runs_app.models import Decision, IdempotencyKey, ToolCall
from runs_app.streams.waits import waiting_calls
from sessions_app import payloads
from sessions_app.changes import writing
from sessions_app.errors import Conflict
from sessions_app.models import Session
from sessions_app.users import User


class Question(NamedTuple):
    id: str
    text: str


def first(session_id: str) -> Question | None:
    """Find the oldest question that waits in the session or in one of its subagents."""
    if (call := _waiting(session_id).select_related("message").first()) is None:
        return None
    arguments = payloads.arguments(call.raw_arguments)
    return Question(call.id, str(arguments.get("question", "")) if isinstance(arguments, dict) else arguments)


def answer(session_id: str, call_id: str, user: User, text: str, files: Sequence[str | Upload], key: str) -> None:
    """Answer that very question. Files follow the answer as a steering input, and a repeated `key` does nothing."""
    with writing():
        Session.objects.select_for_update(no_key=True).get(id=session_id)  # Before a subagent's is locked.
        if key and IdempotencyKey.objects.filter(session=session_id, key=key).exists():
            return
        if (call := _waiting(session_id).filter(id=call_id).first()) is None:
            raise Conflict("already_decided", "That question no longer waits for an answer. Nothing was sent.")
        if files and call.session_id != session_id:
            raise ValidationError("A subagent's question takes no files. Remove them, or queue the message.")
        if files:
            runs.send(session_id, runs.RunRequest("", on_busy="steer", attachments=files).sent_by(user))
        text = text if text.strip() or not files else "(See the attached files.)"
        decisions.decide(call.id, user, Decision.Kind.ANSWER, text, ToolCall.Wait.ANSWER)
        if key:
            IdempotencyKey.objects.create(session_id=session_id, key=key, run_id=call.run_id)


def _waiting(session_id: str) -> QuerySet[ToolCall]:
    return waiting_calls(session_id).filter(waiting_for=ToolCall.Wait.ANSWER)
