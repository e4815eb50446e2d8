"""Opening a turn, storing what its model said, and closing it."""

import json
from collections.abc import Sequence
from typing import Any

from runs_app.engine import authors, calls, ledger, notes, plan, uploads
from runs_app.loop import stuck
from runs_app.loop.draft import Draft
from runs_app.loop.types import Answer
from runs_app.models import LanguageModel, Run, ToolCall
from sessions_app import blobs, recording
from sessions_app.changes import Change
from sessions_app.db.statements import Prepared
from sessions_app.models import Blob, Message, Turn

_BLOB = Prepared(lambda digest: Blob.objects.filter(digest=digest).values_list("digest"), str)


def current(run: Run) -> Turn | None:
    return run.turn if run.turn and run.turn.status == Turn.Status.RUNNING else None


def add_input(change: Change, run: Run, text: str, parts: Sequence[Any] = ()) -> Message:
    author = authors.name_of_sender(run) if run.prompt_id else run.written_by
    run.snapshot = recording.add_snapshot(change, run.id)
    uploads.add_to_workspace(change, run.snapshot, parts)
    fields = {"role": Message.Role.USER, "author": author, "text": text, "parts": list(parts)}
    return recording.add_message(change, run.snapshot, 0, **fields)


def open_next(change: Change, run: Run, chosen: plan.Plan, notice: str = "") -> Turn:
    """Open the run's next turn. `notice` is something that the loop has to tell the model first."""
    run.turn = turn = recording.open_turn(change, run.id, run.turns, **plan.turn_fields(chosen))
    run.turns += 1
    if notice:
        fields = {"role": Message.Role.USER, "text": notice, "automatic": True, "turn": turn}
        recording.add_message(change, turn.snapshot, calls.NOTICE_SLOT, **fields)
    return turn


def account(change: Change, run: Run, turn: Turn, draft: Draft) -> None:
    """Charge what the model calls spent, whether or not they came to an answer."""
    turn.finish_reason, turn.first_token_ms = draft.finish_reason, draft.first_token_ms
    turn.model_ms, turn.retry_ms = draft.model_ms, turn.retry_ms + draft.retry_ms
    if draft.preamble:
        turn.preamble_id = blobs.digest(preamble := json.dumps(draft.preamble).encode())
        if not _BLOB.first(turn.preamble_id):
            blobs.store([preamble])
    if draft.endpoint:
        turn.model, turn.model_revision = draft.endpoint.name, draft.endpoint.revision
    ledger.charge_turn(change, run, turn, draft.charges)


def add_answer(change: Change, turn: Turn, answer: Answer, draft: Draft) -> Message | None:
    """Store the model's answer. Returns None if it said nothing at all."""
    assert draft.endpoint
    LanguageModel.record_answer(draft.endpoint)
    if not (answer.text or answer.thinking or answer.calls):
        return None
    fields: dict[str, Any] = {"text": answer.text, "thinking": answer.thinking, "parts": answer.parts}
    fields["context_tokens"] = answer.context_tokens
    return _add_assistant(change, turn, origin=draft.endpoint.origin if answer.parts else "", **fields)


def add_partial(change: Change, turn: Turn, draft: Draft) -> Message | None:
    """Keep what was shown of an answer that did not finish."""
    text, thinking = draft.so_far("text"), draft.so_far("thinking")
    return _add_assistant(change, turn, text=text, thinking=thinking, interrupted=True) if text or thinking else None


def complete(change: Change, run: Run, turn: Turn, made: Sequence[ToolCall], *, valid: bool) -> None:
    run.invalid_turns = 0 if valid else run.invalid_turns + 1
    run.streaks = stuck.count_repeats(run.streaks, (call.fingerprint for call in made))
    notes.add(change, turn, made)
    close(change, run, turn, Turn.Status.COMPLETED)


def close(change: Change, run: Run, turn: Turn, status: str, error: str = "") -> None:
    recording.close_turn(change, turn, status, error)
    run.snapshot = turn.snapshot


def _add_assistant(change: Change, turn: Turn, **fields: object) -> Message:
    return recording.add_message(
        change, turn.snapshot, calls.ANSWER_SLOT, turn=turn, role=Message.Role.ASSISTANT, **fields
    )
