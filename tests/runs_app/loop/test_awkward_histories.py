"""Whatever went into a session, every provider must still accept its history."""

import pytest

from tests.support.scripts import calls, invocation, say, script
from tests.support.site import MODELS

pytestmark = pytest.mark.slow

SUM = {"a": 1, "b": 2}
RESULTS = ("blank", "bytes", "circular", "empty", "nan", "none", "nul", "object", "surrogate", "tuple_key")
CALL_IDS = ("same", "same", "", "functions.add:0", "x" * 300, "ä\0 \n")
# Google sends arguments as an object, so only the other protocols can break their syntax.
RAW_ARGUMENTS = ('{"a": 1, "b', "[1]", "null", "", '{"a": NaN}', '{"a": 1e999}', '{"a":' * 200 + "1" + "}" * 200)

AWKWARD = {
    "call ids": [calls(*(invocation("add", SUM, call_id=name) for name in CALL_IDS), repeat=2), "Done."],
    "tool names": [calls(*(invocation(name) for name in ("no such.tool!", "9" * 300, "nul\0", "🙂"))), "Done."],
    "characters in arguments": [calls(invocation("echo", {"text": "nul\0 half\ud83e"})), "Done."],
    "results": [calls(*(invocation("awkward", {"kind": kind}) for kind in RESULTS)), "Done."],
    "text": [say("nul\0 ", "half\ud83e", " \u2028", think="nul\0 half\ud83e")],
    "signed thinking": [calls(invocation("add", SUM), think="Add them."), say("3", think="So.")],
    "only thinking": [say(think="Hm.")],
    "only spaces": [say(" \n")],
    "cut off": [calls(invocation("add", SUM), pieces=["Half"], think="Hm.", finish="length")],
}
FAILURES = {"only thinking": "agent_stuck", "only spaces": "agent_stuck"}


def go_on_with_every_provider(api, session):
    for model in MODELS:
        run = api.ask(session, script("ok"), model=model)
        assert (model, run["detail"], run["output"]) == (model, None, "ok")


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_output_leaves_the_session_usable_on_every_provider(api, session, model_server, each_model, case):
    run = api.ask(session, text := script(*AWKWARD[case]), model=each_model)
    malformed = (each_model, case) == ("gemini", "characters in arguments")  # Google sends no call at all.
    assert run["end_reason"] == ("agent_stuck" if malformed else FAILURES.get(case, "answered")), run["detail"]
    go_on_with_every_provider(api, session)
    assert [seen["error"] for seen in model_server.requests(text) if seen["error"]] == []


@pytest.mark.parametrize("model", ["chat", "responses", "claude"])
def test_broken_arguments_leave_the_session_usable_on_every_provider(api, session, model):
    run = api.ask(session, script(calls(*(invocation("add", raw) for raw in RAW_ARGUMENTS)), "Done."), model=model)
    assert run["output"] == "Done.", run["detail"]
    assert [made["status"] for made in api.tool_calls(run)] == ["failed"] * len(RAW_ARGUMENTS)
    go_on_with_every_provider(api, session)


def test_an_emoji_split_between_two_deltas_is_joined(api, session, each_model):
    assert api.ask(session, script(say("a\ud83d", "\ude42b")), model=each_model)["output"] == "a🙂b"


@pytest.mark.parametrize("text", ["nul\0", "half\ud83e"], ids=["nul", "half an emoji"])
def test_input_that_no_database_could_hold_is_refused_and_harms_nothing(api, session, text):
    assert "input" in api.refused(400, "POST", f"sessions/{session['id']}/runs/", {"input": text})["fields"]
    assert api.messages(session) == []


def test_odd_input_is_kept_as_it_was_written(api, session):
    text = "  🙂 \u2028\x1b[0m '; -- {{ x }} %s\r\n"
    assert api.ask(session, text)["input"] == api.texts(session)[0] == text
    go_on_with_every_provider(api, session)
