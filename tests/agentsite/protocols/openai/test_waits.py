"""Runs that wait for a person."""

from tests.agentsite.protocols.openai.clients import TOOLS, chat, respond, result, retrieve, stream, user
from tests.support.probes import unique
from tests.support.scripts import call, script


def test_an_approval_is_told_with_a_link_and_retrieve_has_what_followed(sdk, api, probe):
    response = stream(sdk, script(call("ask_always", probe=probe), "Refunded."))[-1].response
    told = retrieve(sdk, response)
    assert told.output == response.output
    assert "ask_always waits for an approval" in told.output_text
    assert told.output_text.endswith(f"{api.url}/sessions/{told.session}/")
    api.decide(api.tool_calls(told.run)[0], "approve")
    api.wait_for(told.run, "completed")
    assert retrieve(sdk, response).output_text == "Refunded."
    assert respond(sdk, "Thanks.", previous_response_id=response.id).output_text == "ok"


def test_the_next_request_brings_what_was_written_after_an_approval(sdk, api, probe):
    first = chat(sdk, said := [user(script(call("ask_always", probe=probe), "Refunded."))])
    api.decide(api.tool_calls(first.run)[0], "approve")
    api.wait_for(first.run, "completed")
    second = chat(sdk, said := [*said, first.message, user("And?")])
    assert (second.text, second.session) == ("Refunded.\n\nok", first.session)
    chat(sdk, [*said, second.message, user("Bye.")])
    assert api.texts(first.session, "assistant")[1:] == ["Refunded.", "ok", "ok"]


def test_a_history_with_the_notice_is_no_edit_after_a_retrieve(sdk, api, probe):
    first = respond(sdk, said := [user(script(call("ask_always", probe=probe), "Refunded."))])
    api.decide(api.tool_calls(first.run)[0], "approve")
    api.wait_for(first.run, "completed")
    retrieve(sdk, first)
    respond(sdk, [*said, first.output[0].to_dict(), user("And?")])
    assert api.texts(first.session, "assistant") == ["", "Refunded.", "ok"]


def test_a_message_approves_nothing_and_is_kept(sdk, api, probe):
    first = chat(sdk, said := [user(script(call("ask_always", probe=probe)))])
    second = chat(sdk, said := [*said, first.message, user("Yes, do it.")])
    assert (second.text, second.run, probe.trace) == (first.text, first.run, [])
    api.decide(api.tool_calls(first.run)[0], "deny")
    api.wait_for(first.run, "completed")
    assert chat(sdk, [*said, second.message, user("And?")]).text == "ok\n\nok"
    assert api.texts(first.session, "user")[1:] == ["Yes, do it.", "And?"]


def test_a_client_call_that_came_after_an_approval_is_not_lost(sdk, api, probe):
    first = respond(sdk, script(call("ask_always", probe=probe), call("weather", city="Oslo")), tools=TOOLS)
    api.decide(api.tool_calls(first.run)[0], "approve")
    second = respond(sdk, "And?", previous_response_id=first.id, tools=TOOLS)
    (asked,) = second.output
    third = respond(sdk, [result(asked, "-3")], previous_response_id=second.id, tools=TOOLS)
    assert (third.output_text, third.run) == ("ok", first.run)


def test_the_next_message_answers_a_question(sdk, api, asker):
    first = chat(sdk, said := [user(script(call("ask_user", question="Which city?"), "Cold."))], asker)
    assert "Which city?" in first.text
    second = chat(sdk, [*said, first.message, user("Oslo")], asker)
    assert (second.text, second.run, api.texts(first.session, "tool")) == ("Cold.", first.run, ["Oslo"])
    edited = chat(sdk, [*said, first.message, user("Rome")], asker)
    assert (edited.text, edited.session, api.texts(first.session, "tool")) == ("Cold.", first.session, ["Rome"])


def test_a_question_that_is_asked_anew_takes_the_same_answer(sdk, asker):
    opening = chat(sdk, said := [user(unique())], asker)
    said += [opening.message, user(script(call("ask_user", question="Which city?")))]
    for _ in range(2):
        asked = chat(sdk, said, asker)
        assert chat(sdk, [*said, asked.message, user("Oslo")], asker).run == asked.run


def test_a_subagents_approval_is_told(sdk, asker, probe):
    inner = script(call("ask_always", probe=probe))
    response = respond(sdk, script(call("task", agent="tester", prompt=inner)), asker)
    assert "ask_always waits for an approval" in response.output_text


def test_a_used_up_budget_is_told(sdk, api):
    agent = api.new_agent(tools=["add"], budget={"soft_turns": 1})
    assert "waits for more budget" in respond(sdk, script(call("add", a=1, b=2)), agent).output_text
