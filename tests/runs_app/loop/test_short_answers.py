"""Titles and summaries, which small models and tight limits spoil."""

import json

import pytest

from runs_app.loop import titles
from tests.runs_app.providers import wire
from tests.runs_app.providers.conftest import Replay
from tests.support.scripts import script

FIRST = "What is the capital of France?"


@pytest.mark.parametrize(
    "proposed",
    [
        "[user] I'm not sure…",
        "I'm sorry, I cannot",
        "Sure! A title",
        "Here is a title:",
        "User: hello",
        "",
        "***",
        "word " * 11,
    ],
)
def test_the_first_message_stays_unless_the_model_gave_a_title(proposed):
    assert titles.choose(proposed, FIRST) == FIRST


@pytest.mark.parametrize("proposed", ["French capital", '"French capital."', "**Title:** French capital\nBecause"])
def test_a_title_loses_its_wrapping(proposed):
    assert titles.choose(proposed, FIRST) == "French capital"


@pytest.mark.parametrize("first", ["word " * 100, "字" * 500])
def test_a_long_first_message_is_shortened(first):
    title = titles.choose("", first)
    assert (title[:4], title[-1], len(title) <= titles.LONGEST) == (first[:4], "…", True)


@pytest.mark.parametrize(
    ("finishes", "end_reason"),
    [(["length", "length"], "output_truncated"), (["content_filter"], "refused"), (["length", "stop"], None)],
)
def test_only_a_whole_summary_replaces_the_history(site, api, session, model_server, finishes, end_reason):
    for number in range(4):
        api.ask(session, f"Fact {number}")
    with Replay().serving() as server:
        server.replies = [wire.chat(finish, "Whole notes" if finish == "stop" else "Half") for finish in finishes]
        api.patch(f"sessions/{session['id']}/", model=site.new_model(base_url=server.url))
        run = api.wait_for(api.post(f"sessions/{session['id']}/compact/"))
    assert run["end_reason"] == end_reason if end_reason else run["status"] == "completed"
    api.ask(session, text := script("Hi"), model="chat")
    sent = json.dumps(model_server.requests(text)[0]["body"])
    assert ("Half" in sent, "Whole notes" in sent, "Fact 0" in sent) == (False, not end_reason, bool(end_reason))
