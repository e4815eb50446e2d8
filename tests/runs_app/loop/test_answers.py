import json

import pytest

from tests.support.probes import unique
from tests.support.scripts import call, calls, invocation, say, script


def test_an_answer_is_stored_with_its_thinking_usage_and_cost(api, session, each_model):
    text = script(say("Hello ", "there.", think="Let me see.", usage=[1000, 500]))
    run = api.ask(session, text, model=each_model)
    usage = {"input_tokens": 1000, "output_tokens": 500, "cost": pytest.approx(0.002)}
    assert (run["status"], run["end_reason"], run["detail"]) == ("completed", "answered", None)
    assert (run["input"], run["output"], run["turns"], run["usage"]) == (text, "Hello there.", 1, usage)
    assert run["created_at"] <= run["started_at"] <= run["ended_at"]
    (turn,), (_, answer), session = api.turns(session), api.messages(session), api.session(session)
    assert (turn["model"], turn["status"], turn["finish_reason"]) == (each_model, "completed", "stop")
    assert turn["usage"] == session["usage"] == usage
    assert 0 <= turn["first_token_ms"] <= turn["duration_ms"]
    assert (answer["thinking"], answer["turn"], answer["interrupted"]) == ("Let me see.", turn["id"], False)
    assert session["head"] == run["snapshot"] == turn["snapshot"] == answer["snapshot"]


def test_cached_tokens_have_their_own_price(site, api, session, each_model):
    provider = api.get(f"models/{each_model}/")["provider"]
    model = site.new_model(provider, input_price=10, output_price=0, cached_input_price=1)
    run = api.ask(session, script(say("Hi", usage=[1000, 1], cached=900)), model=model)
    assert run["usage"] == {"input_tokens": 1000, "output_tokens": 1, "cost": pytest.approx(0.0019)}


def test_an_unknown_price_is_null_and_not_zero(site, api, session):
    assert api.ask(session, "Hi", model=site.new_model())["usage"]["cost"] is None
    api.ask(session, "Hi")
    assert api.session(session)["usage"]["cost"] is None


def test_instructions_and_settings_reach_the_model_and_the_agents_win(site, api, model_server, each_model):
    provider = api.get(f"models/{each_model}/")["provider"]
    model = site.new_model(provider, settings={"temperature": 0.125, "max_tokens": 4321})
    agent = api.new_agent(model=model, instructions="Speak like a sailor.", settings={"temperature": 0.375})
    api.ask(api.new_session(agent=agent), text := unique())
    body = json.dumps(model_server.requests(text)[0]["body"])
    assert [word in body for word in ("Speak like a sailor.", "4321", "0.375", "0.125")] == [True, True, True, False]


def test_a_request_starts_with_the_whole_of_the_one_before(api, session, model_server, each_model):
    text = script(calls(invocation("add", '{"b": 2,   "a": 1}'), think="Add them."), say("3", think="So."))
    api.ask(session, text, model=each_model)
    api.ask(session, "And now?", model=each_model)
    bodies = [seen["body"] for seen in model_server.requests(text)]
    first, second, third = (body.get("messages") or body.get("input") or body["contents"] for body in bodies)
    assert (second[: len(first)], third[: len(second)]) == (first, second)


def test_a_switch_of_model_holds_from_the_next_turn_of_a_run(api, session, probe):
    run = api.send(session, script(call("repeatable", probe=probe, block=True), "Done."))
    probe.wait_reached()
    api.patch(f"sessions/{session['id']}/", model="claude")
    probe.open()
    assert api.wait_for(run)["output"] == "Done."
    assert [turn["model"] for turn in api.turns(session)] == ["chat", "claude"]


def test_a_run_keeps_the_model_that_it_named_and_the_session_keeps_its_own(api, session, probe):
    run = api.send(session, script(call("repeatable", probe=probe, block=True), "Done."), model="gemini")
    probe.wait_reached()
    api.patch(f"sessions/{session['id']}/", model="claude")
    probe.open()
    api.wait_for(run)
    api.ask(session, "Hi", agent=api.new_agent(model="responses"))
    api.ask(session, "Hi")
    assert [turn["model"] for turn in api.turns(session)] == ["gemini", "gemini", "responses", "claude"]


def test_each_turn_keeps_the_revisions_that_it_ran_with(api):
    session = api.new_session(agent=(agent := api.new_agent()))
    api.ask(session, "Hi")
    revision = api.patch(f"agents/{agent}/", instructions="Be brief.")["revision"]
    api.ask(session, "Hi")
    before, after = api.turns(session)
    assert before["agent_revision"] != after["agent_revision"] == revision
    assert before["model_revision"] == after["model_revision"] == api.get("models/chat/")["revision"]


def test_a_goal_goes_on_after_a_plain_answer_until_done(api, session):
    run = api.ask(session, script("Working.", call("done", reason="All built."), by_request=True), mode="goal")
    assert (run["status"], run["end_reason"], run["output"], run["turns"]) == ("completed", "done", "All built.", 2)
