"""What a client ends up with when a model's attempts differ."""

import json

from hypothesis import given
from hypothesis import strategies as st

from agentsite.protocols.agui.transcript import Transcript

WORDS = st.text("ab", max_size=3)
CALLS = st.lists(st.tuples(st.sampled_from("fg"), st.dictionaries(WORDS, WORDS, max_size=1)), max_size=2)
ATTEMPTS = st.tuples(WORDS, WORDS, CALLS)


def stream(transcript, thinking, text, calls):
    for add, whole in [(transcript.add_reasoning, thinking), (transcript.add_text, text)]:
        for offset, letter in enumerate(whole):
            yield from add({"turn": "t", "offset": offset, "text": letter})
    for index, (name, arguments) in enumerate(calls):
        for offset, letter in enumerate(json.dumps(arguments, separators=(",", ":"))):
            yield from transcript.add_arguments(
                {"turn": "t", "index": index, "name": name, "offset": offset, "text": letter}
            )


def apply(events):
    """Do as a client does, and insist on the order that it insists on. Return the texts by id, and the calls' names."""
    texts, names, opened = {}, {}, set()
    for event in events:
        kind, _, step = event.type.value.rpartition("_")
        key = getattr(event, "tool_call_id", None) or getattr(event, "message_id", None)
        if step == "SNAPSHOT":
            calls = [call for message in event.messages for call in getattr(message, "tool_calls", None) or []]
            names = {call.id: call.function.name for call in calls}
            texts = {each.id: each.content or "" for each in event.messages}
            texts |= {call.id: call.function.arguments for call in calls}
            continue
        assert ((kind, key) in opened) == (step != "START")
        if step in ("START", "END"):
            opened ^= {(kind, key)}
        else:
            texts[key] = texts.get(key, "") + event.delta
        if (kind, step) == ("TOOL_CALL", "START"):
            names[key] = event.tool_call_name
    assert not opened
    return {key: text for key, text in texts.items() if text}, names


@given(st.lists(ATTEMPTS, max_size=3), ATTEMPTS, st.booleans())
def test_the_client_ends_with_the_stored_answer(failed, last, last_is_streamed):
    transcript, (thinking, text, calls) = Transcript([]), last
    events = [event for attempt in failed + [last] * last_is_streamed for event in stream(transcript, *attempt)]
    made = [{"name": name, "arguments": arguments} for name, arguments in calls]
    events += transcript.complete({"turn": "t", "thinking": thinking, "text": text, "tool_calls": made})
    texts, names = apply(events)
    assert (texts.pop("t", ""), texts.pop("t-reasoning", "")) == (text, thinking)
    assert {key: (names[key], json.loads(each)) for key, each in texts.items()} == {
        f"t-{index}": call for index, call in enumerate(calls)
    }
    assert names.keys() == texts.keys()
