"""@ag-ui/client, which verifies the order of events and keeps the messages and the state."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.agentsite.protocols.agui.clients import LOCATE, HttpAgent, cancelled, resolved, result, user
from tests.support.probes import Probe
from tests.support.scripts import call, calls, fail, hold, invocation, say, script

pytestmark = [pytest.mark.slow, pytest.mark.node]


@pytest.fixture(scope="module")
def node():
    command = ["node", Path(__file__).with_name("driver.js")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        yield process


@pytest.fixture
def agent(node, api):
    return HttpAgent(node, api)


def test_reasoning_calls_results_and_text_become_the_clients_messages(agent):
    adding = calls(invocation("add", {"a": 1, "b": 2}), think="Hm.", pieces=["Adding."])
    reply = agent.run(script(adding, say("It is ", "3.\u2028")))
    assert [each["role"] for each in agent.messages] == ["user", "reasoning", "assistant", "tool", "assistant"]
    assert (agent.said("reasoning"), agent.said("tool"), agent.said()) == (
        ["Hm."],
        ["3"],
        ["Adding.", "It is 3.\u2028"],
    )
    (made,) = agent.messages[2]["toolCalls"]
    assert (made["function"]["name"], json.loads(made["function"]["arguments"])) == ("add", {"a": 1, "b": 2})
    assert (reply.outcome, reply.of("MESSAGES_SNAPSHOT")) == ({"type": "success"}, [])


def test_arguments_stream_and_a_call_ends_only_once_it_is_stored(api, agent):
    agent.start(script(calls(invocation("add", {"a": 1, "b": 2}), stall=True))).until("TOOL_CALL_ARGS")
    assert agent.reply.of("TOOL_CALL_END") == []
    api.cancel(agent.reply.run)
    assert agent.finish().outcome == {"type": "cancelled"}
    assert [each["role"] for each in agent.messages] == ["user"]


def test_a_resent_history_stays_in_one_session_and_an_edited_one_is_a_branch(api, agent):
    first, second, other = script(call("add", a=1, b=2), "One."), script("Two."), script("Other.")
    session = agent.run(first).session
    assert agent.run(second).text == "Two."
    original = agent.messages
    assert agent.run(other, messages=original[:-2]).session == session
    assert api.texts(session) == [first, "", "3", "One.", other, "Other."]
    agent.run(script("Back."), messages=original)
    assert api.texts(session, "assistant") == ["", "One.", "Two.", "Back."]
    assert len(api.rows(f"sessions/{session}/runs/")) == 4


def test_an_edited_result_is_what_the_model_gets_from_then_on(api, agent):
    session = agent.run(script(call("add", a=1, b=2), "Three.")).session
    edited = [each | {"content": "4"} if each["role"] == "tool" else each for each in agent.messages]
    agent.run(script("Four."), messages=edited)
    ids = [message["id"] for message in api.messages(session)]
    agent.run(script("Still."))
    assert api.texts(session, "tool") == ["4"]
    assert [message["id"] for message in api.messages(session)][:-2] == ids


def test_state_travels_both_ways(api, agent):
    steps = [call("set_state", key="ratio", value=1.0), call("get_state"), "Done."]
    reply = agent.run(script(*steps), state={"city": "Oslo"})
    assert json.loads(reply.results[1]) == agent.state == {"city": "Oslo", "ratio": 1}
    assert reply.of("STATE_DELTA")[0]["delta"] == [{"op": "add", "path": "/ratio", "value": 1.0}]
    agent.run(script("Back."), state={"city": "Oslo"})
    assert api.session(reply.session)["state"] == agent.state == {"city": "Oslo"}


def test_a_frontend_tool_and_a_cut_stream_go_on_after_a_crash(node, make_site, probe):
    site, half = make_site(), Probe()
    paused = HttpAgent(node, site.api)
    both = calls(invocation("unsafe", {"probe": probe}), invocation("locate"))
    first = paused.run(script(both, "In Oslo."), tools=[LOCATE])
    (pending,) = first.outcome["pendingToolCallIds"]
    cut = HttpAgent(node, site.api)
    cut.start(script(say("Half ", hold(half), "and half."))).until("TEXT_MESSAGE_CONTENT")
    site.crash_and_restart()
    cut.finish(may_fail=True)
    half.open()
    session = cut.run().session
    assert cut.said() == site.api.texts(session, "assistant") == ["Half and half."]

    agent = HttpAgent(node, site.api, thread=paused.thread)
    second = agent.run(result(pending, "Oslo"), messages=paused.messages, tools=[LOCATE])
    assert (second.run, second.text, second.results, len(probe.trace)) == (first.run, "In Oslo.", [], 1)
    assert site.api.texts(first.session, "tool") == agent.said("tool") == ["done", "Oslo"]


@pytest.mark.parametrize(("approved", "runs"), [(True, 1), (False, 0)])
def test_an_approval_is_an_interrupt(agent, probe, approved, runs):
    interrupt = agent.run(script(call("ask_always", probe=probe), "Over.")).interrupt
    assert (interrupt["reason"], interrupt["toolCallId"]) == ("tool_call", agent.messages[1]["toolCalls"][0]["id"])
    assert interrupt["metadata"]["arguments"] == {"probe": probe}
    reply = agent.run(resume=[resolved(interrupt, approved=approved)])
    assert (reply.text, len(probe.trace), reply.of("TOOL_CALL_START")) == ("Over.", runs, [])
    assert agent.said("tool") == ["done" if approved else "The user denied this call."]


def test_a_question_is_answered_or_cancelled(node, api):
    agent = HttpAgent(node, api, api.new_agent(tools=["ask_user"]))
    steps = [call("ask_user", question="Which city?"), call("ask_user", question="When?"), "Fine."]
    first = agent.run(script(*steps)).interrupt
    assert (first["reason"], first["message"]) == ("input_required", "Which city?")
    second = agent.run(resume=[resolved(first, text="Oslo")]).interrupt
    assert agent.run(resume=[cancelled(second)]).text == "Fine."
    assert agent.said("tool") == ["Oslo", "The user declined to answer."]


def test_an_end_user_waits_for_staff_and_picks_the_run_up(node, api, probe):
    with api.end_user() as kim:
        agent = HttpAgent(node, kim)
        steps = [calls(invocation("ask_always", {"probe": probe}), think="Secret."), "Refunded."]
        first = agent.run(script(*steps))
        assert first.interrupt["metadata"] == {"waitingFor": "approval", "mayDecide": False, "name": "ask_always"}
        assert agent.run(resume=[resolved(first.interrupt)]).interrupt == first.interrupt
        api.decide(api.tool_calls(first.run)[0], "approve")
        api.wait_for(first.run, "completed")
        second = agent.run(resume=[resolved(first.interrupt)])
        assert (second.text, second.results, len(probe.trace)) == ("Refunded.", [""], 1)
        assert not any(word in json.dumps(first.events + second.events) for word in (probe, "Secret", "done"))
        assert agent.run(script("Welcome.")).session == first.session


def test_a_dropped_connection_cancels_nothing_and_the_client_catches_up(api, agent, probe):
    steps = [call("set_state", key="step", value=1), say("Half ", hold(probe), "and half.")]
    agent.start(script(*steps)).until("TEXT_MESSAGE_CONTENT")
    run = agent.abort().run
    agent.start().until("STATE_SNAPSHOT")
    probe.open()
    assert (agent.finish().run, agent.said(), agent.state) == (run, ["Half and half."], {"step": 1})
    assert agent.reply.text == "and half."
    assert api.run(run)["status"] == "completed"


def test_a_new_page_gets_the_thread_back_and_goes_on(node, api, probe):
    with api.end_user() as kim:
        agent = HttpAgent(node, kim)
        steps = [call("set_state", key="step", value=1), call("locate"), "In Oslo."]
        first = agent.run(script(*steps), tools=[LOCATE])
        fresh = HttpAgent(node, kim, thread=agent.thread)
        (pending,) = fresh.run().outcome["pendingToolCallIds"]
        assert [each["id"] for each in fresh.messages] == [each["id"] for each in agent.messages]
        assert fresh.state == {"step": 1}
        assert fresh.run(result(pending, "Oslo"), tools=[LOCATE]).text == "In Oslo."
        assert fresh.run(script("Bye.")).session == first.session


def test_a_retried_model_call_leaves_the_right_messages(api, agent):
    flaky = calls(invocation("add", {"a": 1, "b": 2}), think="Hm.", pieces=["Add", "ing."], cut="abrupt", times=1)
    reply = agent.run(script(flaky, say("It is ", "3.", cut="abrupt", times=1)))
    assert agent.said() == api.texts(reply.session, "assistant") == ["Adding.", "It is 3."]
    assert json.loads(agent.messages[2]["toolCalls"][0]["function"]["arguments"]) == {"a": 1, "b": 2}
    assert agent.said("reasoning") == ["Hm."]


def test_a_retry_that_says_something_else_replaces_the_first_attempt(api, agent, session, probe):
    agent.run(script("Earlier."))
    made = [invocation("echo", {"text": "x"})]
    wrong = say("Wrong ", hold(probe), "start.", think="Wrong.", calls=made, cut="abrupt", times=1)
    right = calls(invocation("add", {"a": 1, "b": 2}), think="Right.", pieces=["Adding."])
    agent.start(steps := script(wrong, right, "Three.", by_request=True)).until("TEXT_MESSAGE_CONTENT")
    other = api.send(session, steps)  # It uses up the first step, so that the retry plays the second.
    probe.wait_reached(2)
    api.cancel(other)
    probe.open()
    reply = agent.finish()
    assert reply.text.startswith("Wrong ")
    assert (agent.said(), agent.said("reasoning")) == (["Earlier.", "Adding.", "Three."], ["Right."])
    assert [made["function"]["name"] for each in agent.messages for made in each.get("toolCalls", [])] == ["add"]


def test_an_end_user_goes_on_after_stopping_in_the_middle_of_a_call(node, api):
    with api.end_user() as kim:
        agent = HttpAgent(node, kim)
        agent.start(script(calls(invocation("locate"), stall=True)), tools=[LOCATE]).until("TOOL_CALL_ARGS")
        kim.cancel(agent.abort().run)
        assert agent.run(script("Next.")).text == "Next."


def test_text_that_the_server_did_not_keep_is_taken_back(api, agent):
    reply = agent.run(script("The kept answer."))
    stale = agent.messages[1] | {"content": "An abandoned", "metadata": {"partial": True}}
    again = agent.run(messages=[agent.messages[0], stale])
    assert (again.run, len(again.of("MESSAGES_SNAPSHOT")), agent.said()) == (reply.run, 1, ["The kept answer."])


def test_a_failed_run_is_an_error_and_the_thread_goes_on(api, agent):
    (error,) = agent.run(script(fail(400, message="No such knob."))).of("RUN_ERROR")
    assert error["code"] == "model_error"
    assert "No such knob." in error["message"]
    reply = agent.run(user(script("Better.")))
    assert (reply.text, len(api.texts(reply.session, "user"))) == ("Better.", 2)


def test_a_cancelled_run_keeps_what_was_shown(api, agent, probe):
    agent.start(script(say("Half ", hold(probe), "never"))).until("TEXT_MESSAGE_CONTENT")
    api.cancel(agent.reply.run)
    assert (agent.finish().outcome, agent.said()) == ({"type": "cancelled"}, ["Half "])
