import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs_app.providers.joining import join
from tests.runs_app.providers import wire as replies


def frame(text, field="content", **more):
    return {"id": "c1", "choices": [{"index": 0, "delta": {field: text}, "finish_reason": None} | more]}


def wire(frames, **options):
    return b"".join(b"data: %b\n\n" % json.dumps(each, **options).encode() for each in frames)


def read(data):
    return [json.loads(part.removeprefix(b"data: ")) for part in data.split(b"\n\n") if part]


def letters(frames):
    deltas = (each["choices"][0]["delta"] for each in frames)
    return [(field, letter) for delta in deltas for field, text in delta.items() for letter in text]


def test_words_that_arrive_together_become_one_frame():
    sent = [frame("One "), frame("two "), frame('"three" '), frame("four\n"), frame("end", finish_reason="stop")]
    assert read(join(wire(sent))) == [sent[0], frame('two "three" four\n'), sent[-1]]


@pytest.mark.parametrize(
    "make",
    [
        lambda place: frame("a") | {"usage": {"completion_tokens": 1}},
        lambda place: frame("a", logprobs={"content": []}),
        lambda place: frame("a", index=place),
        lambda place: frame("a", ("content", "reasoning")[place % 2]),
        lambda place: frame([{"function": {"name": "add", "arguments": "{}"}}], "tool_calls"),
        lambda place: frame("\n"),
    ],
)
def test_frames_that_say_more_than_their_text_stay_apart(make):
    data = wire(map(make, range(6)))
    assert join(data) == data


@given(
    st.lists(st.builds(frame, st.text(), st.sampled_from(["content", "reasoning"])), max_size=12),
    st.lists(st.integers(0, 1500), max_size=4),
    st.booleans(),
)
def test_the_text_is_the_same_wherever_the_network_cuts_the_stream(sent, cuts, escaped):
    data, cuts = wire(sent, ensure_ascii=escaped), sorted(cuts)
    joined = b"".join(join(data[start:end]) for start, end in zip([0, *cuts], [*cuts, None], strict=True))
    assert letters(read(joined)) == letters(sent)


@pytest.mark.anyio
@pytest.mark.parametrize("provider", ["openai-compatible", "openai"])
async def test_the_sdk_still_reads_its_stream_through_the_joining(replay, provider):
    """Fails if the SDK's client stops calling its response hooks, or stops reading the stream that they set."""
    first, word, last = replies.answer(provider, "word ").body.rpartition('"word "')
    start, end = first.rfind("\n\n") + 2 if "\n\n" in first else 0, last.index("\n\n") + 2
    body = first[:start] + (first[start:] + word + last[:end]) * 100 + last[end:]
    assert await replay.ask(provider, replies.Reply(200, body, {"Content-Type": "text/event-stream"})) == "word " * 100
    assert len(replay.deltas) < 20
