import json

import pytest
from django.core.exceptions import ImproperlyConfigured

from runs_app.hooks import hook
from tests.support.probes import Probe
from tests.support.scripts import call, calls, invocation, say, script


def echoes(*texts):
    return script(calls(*(invocation("echo", {"text": text}) for text in texts)), "Done.")


def test_observers_see_every_event_and_neither_hold_up_nor_break_a_run(lab):
    session = lab.api.new_session(title="observed")
    witness = Probe(f"events-{session['id']}")
    assert lab.api.ask(session, script(call("add", a=1, b=2), "It is 3."))["output"] == "It is 3."
    witness.open()
    witness.wait_reached(len(events := lab.api.events(session)))
    assert sorted(map(json.loads, witness.trace), key=lambda event: event["seq"]) == events
    assert "An observer broke on purpose." in lab.log


def test_hooks_follow_a_session_from_start_to_end(lab):
    session = lab.api.new_session(title="Hooked")
    run = lab.api.ask(session, script(say("Hi", usage=[30, 4])))
    lab.api.wait_for(lab.api.post(f"sessions/{session['id']}/compact/"))
    lab.api.post(f"sessions/{session['id']}/end/")
    (probe := Probe(f"hooks-{session['id']}")).wait_reached(7)
    heard = [json.loads(line) for line in probe.trace]
    moments = ["before_compaction", "run_end", "run_end", "run_start", "run_start", "session_end", "session_start"]
    assert sorted(event["moment"] for event in heard) == moments
    end = next(event for event in heard if event["moment"] == "run_end")
    assert (end["run_id"], end["reason"], end["turns"], end["tokens"]) == (run["id"], "answered", 1, 34)
    assert end["seconds"] > 0


def test_a_hook_blocks_a_call_or_its_result_and_a_broken_one_blocks_too(lab):
    session = lab.api.new_session()
    assert lab.api.ask(session, echoes("plain", "block", "break", "secret"))["output"] == "Done."
    assert lab.api.texts(session, "tool") == [
        "plain",
        "The call was blocked: not today",
        "The call was blocked: the hook before failed",
        "The call ran, and its result was withheld: it is private",
    ]


def test_a_hook_may_waive_an_approval(lab):
    agent = lab.api.new_agent(tools=["echo"], approvals={"echo": "always"})
    run = lab.api.ask(lab.api.new_session(agent=agent), echoes("allow", "plain"))
    assert [made["status"] for made in lab.api.tool_calls(run)] == ["succeeded", "waiting"]


@pytest.mark.parametrize("text", ["ask", "review"], ids=["before", "after"])
def test_a_hook_may_ask_a_person(lab, text):
    session = lab.api.new_session()
    run = lab.api.ask(session, echoes(text, text))
    first, second = lab.api.tool_calls(run, status="waiting")
    lab.api.decide(first, "approve")
    lab.api.decide(second, "deny", text="No.")
    lab.api.wait_for(run, "completed")
    approved, denied = lab.api.texts(session, "tool")
    assert approved == text
    assert "No." in denied
    assert text not in denied


def test_an_unknown_moment_is_refused_with_the_choices():
    with pytest.raises(ImproperlyConfigured, match="choose from session_start"):
        hook("before_lunch")
