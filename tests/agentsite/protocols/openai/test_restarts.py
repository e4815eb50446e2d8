"""A model's second attempt says something else than its first. The scripted model cannot, so frames stand in."""

import pytest

from agentsite.models import Exchange
from agentsite.protocols.histories import AssistantText, UserText
from agentsite.protocols.openai import chat_output, exchanges, matching
from agentsite.protocols.openai.answers import Answer
from runs_app.actions import runs
from sessions_app import recording
from sessions_app.changes import changing
from tests.agentsite.admin.rows import make_session


@pytest.mark.parametrize(
    ("attempts", "streamed"),
    [
        ([["It ", "is"], ["It", " is", " 3."]], "It is 3."),
        ([["It was"], ["It ", "is 3."]], f"It was\n\n{matching.RESTART}\n\nIt is 3."),
        ([["It is 3. Or"], ["It is 3."]], f"It is 3. Or\n\n{matching.RESTART}\n\nIt is 3."),
    ],
)
def test_what_was_streamed_ends_in_the_answer_and_is_known_again(db, attempts, streamed):
    run = runs.send(make_session().id, runs.RunRequest("Add."))
    exchange = Exchange.objects.create(session=run.session, run=run, after_seq=run.seq, seen_seq=99)
    answer, opened = Answer(None, exchange, ""), []
    frames = [
        ("text.delta", {"turn": "t", "offset": len("".join(pieces[:n])), "text": piece})
        for pieces in attempts
        for n, piece in enumerate(pieces)
    ]
    frames.append(("message.created", {"turn": "t", "role": "assistant", "text": "It is 3."}))
    steps = [step for frame in frames for step in answer._hear(*frame)]
    assert "".join(delta["content"] for step in steps for delta in chat_output._deltas(step, opened)) == streamed
    assert [part.text for part in answer.parts] == ["It is 3."]

    with changing(run.session_id) as change:
        recording.add_message(change, recording.add_snapshot(change, run.id), 0, role="assistant", text="It is 3.")
    for part in opened[:-1]:
        exchanges.note_aside(exchange.id, part.text)
    exchange.refresh_from_db()
    assert matching.compare(exchange, [AssistantText(streamed), UserText("Thanks.")]).faithful
    assert not matching.compare(exchange, [AssistantText(f"{streamed} Really."), UserText("Thanks.")]).faithful
