"""Frontend tools and interrupts."""

import json

import pytest

from tests.agentsite.protocols.agui.clients import LOCATE, Thread, answer, cancelled, resolved, result, user
from tests.support.scripts import call, calls, invocation, script


@pytest.fixture
def thread(api):
    return Thread(api)


@pytest.fixture(scope="module")
def boss(api):
    """An agent whose subagent can ask, and has a tool that needs approval."""
    helper = api.new_agent(tools=["ask_user", "ask_always"])
    return api.new_agent(tools=["task"], subagents=[helper]), helper


def test_results_may_come_one_by_one_and_be_sent_again(api, thread):
    first = thread.post(script(calls(invocation("locate"), invocation("locate")), "Both."), tools=[LOCATE])
    one, two = first.outcome["pendingToolCallIds"]
    assert thread.post(result(one, "Oslo")).outcome["pendingToolCallIds"] == [two]
    for _ in range(2):
        reply = thread.post(result(one, "Oslo"), result(two, "", error="No signal."))
        assert (reply.run, reply.text, reply.results) == (first.run, "Both.", [])
    assert api.texts(first.session, "tool") == ["Oslo", "Error: No signal."]


def test_a_client_may_keep_a_whole_stream_as_one_answer(api):
    adding = calls(invocation("add", {"a": 1, "b": 2}), pieces=["Adding."])
    asked = user(script(adding, call("locate"), calls(invocation("add", {"a": 2, "b": 2}), pieces=["Again."]), "Over."))
    with api.end_user() as kim:
        thread = Thread(kim)
        first = thread.post(asked, tools=[LOCATE])
        made = [
            {"id": each["toolCallId"], "function": {"name": each["toolCallName"], "arguments": "{}"}}
            for each in first.of("TOOL_CALL_START")
        ]
        history = [asked, answer(first, toolCalls=made), result(made[1]["id"], "Oslo")]
        second = thread.post(*history, tools=[LOCATE])
        assert second.text == "Again.Over."
        assert thread.post(*history, answer(second), script("Next.")).text == "Next."
    assert api.texts(first.session, "assistant") == ["Adding.", "", "Again.", "Over.", "Next."]


def test_an_end_user_sees_their_own_answer_as_the_result(api):
    agent = api.new_agent(tools=["ask_user"])
    with api.end_user(None, agent) as kim:
        thread = Thread(kim, agent)
        question = thread.post(script(call("ask_user", question="Where?"))).interrupt
        assert thread.post(resume=[resolved(question, text="Oslo")]).results == ["Oslo"]


def test_a_payload_may_be_a_bare_boolean_or_have_a_null_note(thread, probe):
    gated = call("ask_always", probe=probe)
    reply = thread.post(script(gated, gated, gated, "Over."))
    for payload, runs in ((False, 0), (True, 1), ({"approved": True, "text": None}, 2)):
        reply = thread.post(resume=[resolved(reply.interrupt) | {"payload": payload}])
        assert len(probe.trace) == runs
    assert reply.text == "Over."


def test_a_new_message_moves_on_from_a_call_that_the_client_did_not_run(api, thread):
    first = thread.post(script(call("locate")), tools=[LOCATE])
    assert thread.post(script("Never mind."), tools=[LOCATE]).text == "Never mind."
    assert api.texts(first.session, "tool") == ["The client did not run this call."]


def test_a_message_that_is_sent_during_an_interrupt_waits_for_it(api, thread, probe):
    first = thread.post(asked := user(script(call("ask_always", probe=probe))))
    assert thread.post(asked, later := user(script("Later."))).interrupt == first.interrupt
    assert thread.post(asked, later, resume=[resolved(first.interrupt, approved=True)]).text == "Later."
    assert (len(api.texts(first.session, "user")), len(probe.trace)) == (2, 1)


def test_editing_the_input_of_a_waiting_run_cancels_it(api, thread, probe):
    first = thread.post(user(script(call("ask_always", probe=probe)), "m1"))
    assert thread.post(user(script("Other."), "m1"), resume=[cancelled(first.interrupt)]).text == "Other."
    assert (api.run(first.run)["status"], probe.trace) == ("cancelled", [])


def test_an_approval_does_not_settle_the_calls_next_wait(api, probe):
    thread = Thread(api, api.new_agent(tools=["lose_outcome"]))
    approval = [resolved(thread.post(script(call("lose_outcome", probe=probe), "Left.")).interrupt, approved=True)]
    unknown = thread.post(resume=approval).interrupt
    assert (unknown["reason"], unknown["metadata"]["waitingFor"]) == ("confirmation", "unknown_outcome")
    assert thread.post(resume=approval).interrupt == unknown
    assert (thread.post(resume=[resolved(unknown, approved=False)]).text, len(probe.trace)) == ("Left.", 1)


def test_more_budget_is_an_interrupt(api):
    thread = Thread(api, api.new_agent(tools=["add"], budget={"soft_turns": 1}))
    interrupt = thread.post(script(call("add", a=1, b=2), "Three.")).interrupt
    assert (interrupt["message"], "toolCallId" in interrupt) == ("The run waits for more budget.", False)
    reply = thread.post(resume=[resolved(interrupt, approved=True)])
    assert (reply.text, reply.results) == ("Three.", [])


def test_a_wrong_payload_or_another_threads_interrupt_decides_nothing(api, thread, probe):
    first = thread.post(script(call("ask_always", probe=probe)))
    for payload in ({"approved": "yes"}, {"text": "Yes."}, {"approved": True, "editedArgs": {}}):
        assert "approved" in thread.refused(400, resume=[resolved(first.interrupt, **payload)])["message"]
    Thread(api).refused(400, resume=[resolved(first.interrupt, approved=True)])
    thread.refused(400, result(first.interrupt["toolCallId"], "done"))
    assert (api.run(first.run)["status"], probe.trace) == ("waiting", [])


def test_an_end_user_decides_no_approval_but_may_abandon_the_run(api, probe):
    with api.end_user() as kim:
        thread = Thread(kim)
        first = thread.post(script(call("ask_always", probe=probe)))
        for approved in (True, False):
            thread.refused(403, resume=[resolved(first.interrupt, approved=approved)])
        thread.refused(403, result(first.interrupt["toolCallId"], "done"))
        assert api.run(first.run)["status"] == "waiting"
        assert thread.post(resume=[cancelled(first.interrupt)]).outcome == {"type": "cancelled"}
    assert probe.trace == []


def test_a_subagents_waits_are_interrupts_of_the_thread(api, boss, probe):
    steps = script(call("ask_user", question="Which?"), call("ask_always", probe=probe), "Helped.")
    thread = Thread(api, boss[0])
    first = thread.post(script(call("task", agent=boss[1], prompt=steps), "Over."))
    assert first.interrupt["toolCallId"] == first.of("TOOL_CALL_START")[0]["toolCallId"]
    approval = thread.post(resume=[resolved(first.interrupt, text="This.")]).interrupt
    assert approval["metadata"]["url"].endswith(f"/sessions/{first.session}/")
    reply = thread.post(resume=[resolved(approval, approved=True)])
    assert (reply.text, "Helped." in reply.results[0], len(probe.trace)) == ("Over.", True, 1)


def test_an_end_user_answers_a_subagent_and_learns_only_the_name_of_its_waiting_call(api, boss, probe):
    steps = script(call("ask_user", question="Which?"), call("ask_always", probe=probe), "Helped.")
    with api.end_user(None, boss[0]) as kim:
        thread = Thread(kim, boss[0])
        question = thread.post(script(call("task", agent=boss[1], prompt=steps), "Over.")).interrupt
        second = thread.post(resume=[resolved(question, text="This.")])
        assert question["message"] == "Which?"
        assert second.interrupt["message"] == "The call of ask_always waits for an approval."
        assert probe not in json.dumps(second.events)
        thread.refused(403, resume=[resolved(second.interrupt, approved=True)])
        api.decide(second.interrupt["id"], "approve")
        assert thread.post(resume=[resolved(second.interrupt)]).text == "Over."
