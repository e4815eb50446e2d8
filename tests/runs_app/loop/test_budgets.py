import pytest

from tests.support.scripts import call, calls, invocation, say, script

FOREVER = calls(invocation("add", '{"a": "{step}", "b": 1}'), repeat=99, usage=[400, 100])


@pytest.mark.parametrize("budget", [{"max_turns": 2}, {"max_tokens": 900}, {"max_cost": 0.001}], ids=str)
def test_a_run_stops_at_its_limit_and_names_it(api, session, budget):
    run = api.ask(session, script(FOREVER), budget=budget)
    assert (run["status"], run["end_reason"], [run["detail"]]) == ("failed", "budget_exhausted", list(budget))
    assert run["turns"] == 2


def test_an_answer_in_the_last_turn_counts(api, session):
    assert api.ask(session, script("Done."), budget={"max_turns": 1})["status"] == "completed"


def test_a_run_cannot_raise_its_agents_limit(api):
    session = api.new_session(agent=api.new_agent(tools=["add"], budget={"max_turns": 2}))
    assert api.ask(session, script(FOREVER), budget={"max_turns": 5})["turns"] == 2


def test_max_seconds_ends_a_silent_stream_and_a_slow_tool(api, session, probe):
    for step in (say("Half", stall=True), call("unsafe", probe=probe, block=True)):
        run = api.ask(session, script(step), budget={"max_seconds": 0.4})
        assert (run["end_reason"], run["detail"]) == ("budget_exhausted", "max_seconds")


def test_a_cost_cap_needs_a_price(site, api, session):
    body = {"input": "Hi", "model": site.new_model(), "budget": {"max_cost": 1}}
    assert "budget" in api.refused(400, "POST", f"sessions/{session['id']}/runs/", body)["fields"]
    assert (api.rows(f"sessions/{session['id']}/runs/"), api.session(session)["status"]) == ([], "idle")


def test_a_silent_model_is_asked_again(api, session, each_model):
    run = api.ask(session, script(say("Hi", stall=True, times=1)), model=each_model, budget={"turn_timeout": 0.5})
    assert (run["output"], api.texts(session, "assistant")) == ("Hi", ["Hi"])


def test_five_timeouts_in_a_row_end_the_run(api, session, model_server, probe):
    run = api.ask(session, text := script(say("Never", wait=probe)), budget={"turn_timeout": 0.3})
    assert (run["end_reason"], run["detail"]) == ("budget_exhausted", "inference_latency")
    model_server.wait_closed(text)
    assert 1 < len(model_server.requests(text)) <= 5


def test_a_slow_model_that_keeps_talking_does_not_time_out(api, session, model_server):
    run = api.ask(session, text := script(say(*"abcdefghijklmno", rate=10)), budget={"turn_timeout": 1})
    assert (run["output"], len(model_server.requests(text))) == ("abcdefghijklmno", 1)
