"""Telling the model what a person typed with a decision.

A note is a message in the user's role and no part of the call's result, where a tool could forge one.
"""

from collections.abc import Sequence

from runs_app.engine import calls
from runs_app.models import Decision, ToolCall
from sessions_app import recording
from sessions_app.changes import Change
from sessions_app.models import Message, Turn


def add(change: Change, turn: Turn, made: Sequence[ToolCall]) -> None:
    """Put the notes of the turn's approvals after its results. `made` are all of its calls."""
    # A retried call has the key of its first try, which may be the one that was approved.
    if not (keys := [call.key for call in made if call.decided_at or call.key != call.id]):
        return
    sessions = [change.session.id, change.session.parent_id]  # A fork can retry its parent's run.
    approvals = Decision.objects.filter(call__session__in=sessions, call__key__in=keys, decision="approve")
    noted = approvals.exclude(note="").order_by("call__index", "at").values_list("call__index", "call__name", "note")
    lines = [
        f"The user approved {name}{f' (call {index + 1})' if len(made) > 1 else ''} with this note: {note}"
        for index, name, note in noted
    ]
    if lines:
        fields = {"role": Message.Role.USER, "text": "\n\n".join(lines), "automatic": True, "turn": turn}
        recording.add_message(change, turn.snapshot, calls.FIRST_RESULT_SLOT + len(made), **fields)


def on_budget(extension: ToolCall) -> str:
    """What was typed with the answer to the question whether to go on, worded for the model."""
    note = extension.decisions.values_list("note", flat=True).last()
    return f"Asked whether to go on, the user added this note: {note}" if note else ""
