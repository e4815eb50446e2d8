"""Every way for a run with an output schema to end. The crash is among the tests of end users' context."""

import json

import pytest

from tests.support.scripts import call, hold, say, script

SCHEMA = {"type": "object", "properties": {"refund": {"type": "integer"}}, "required": ["refund"]}
FITS, MISSES = '{"refund": 10}', '{"refund": "ten"}'
CAUSE = "refund: 'ten' is not of type 'integer'"


def value(run):
    assert run["status"] == "completed", run["detail"]
    assert json.loads(run["output"]) == run["output_json"]
    return run["output_json"]


def notices(api, session):
    return [message["text"] for message in api.messages(session) if message["automatic"]]


def test_the_model_is_told_what_is_wrong_and_tries_again(api, session, each_model, model_server):
    text = script(call("add", a=4, b=6), MISSES, FITS)
    run = api.ask(session, text, model=each_model, output_schema=SCHEMA)
    assert (value(run), run["detail"]) == ({"refund": 10}, None)
    [notice] = notices(api, session)
    assert CAUSE in notice
    seen = model_server.requests(text)
    assert [(each["status"], CAUSE in json.dumps(each["body"])) for each in seen] == [(200, 0), (200, 0), (200, 1)]


def test_a_fence_stays_in_the_history_and_not_in_the_output(api, session):
    run = api.ask(session, script(fenced := f"```json\n{FITS}\n```"), output_schema=SCHEMA)
    assert (value(run), api.texts(session, "assistant")) == ({"refund": 10}, [fenced])


@pytest.mark.parametrize("answer", [None, False, 0, "", "null", [], {}, 10**30])
def test_any_json_value_can_be_the_output(api, session, answer):
    run = api.ask(session, script(json.dumps(answer)), output_schema={})
    assert json.dumps(value(run)) == json.dumps(answer)


def test_three_misses_fail_the_run_and_a_retry_has_three_more(api, session):
    run = api.ask(session, script("No.", '["\\u0000"]', say(MISSES, repeat=3), FITS), output_schema=SCHEMA)
    assert (run["status"], run["end_reason"], run["turns"]) == ("failed", "invalid_output", 3)
    assert (run["output"], run["output_json"], CAUSE in run["detail"]) == (None, None, True)
    again = api.wait_for(api.retry(run))
    assert (value(again), again["turns"], len(notices(api, session))) == ({"refund": 10}, 3, 5)


def test_the_runs_schema_wins_over_the_agents_and_a_replay_keeps_it(api):
    session = api.new_session(agent=api.new_agent(output_schema=SCHEMA))
    assert value(api.ask(session, script("[1]", FITS))) == {"refund": 10}
    run = api.ask(session, script(FITS, "[1]"), output_schema={"type": "array"})
    assert value(run) == value(api.wait_for(api.post(f"runs/{run['id']}/replay/"))) == [1]


def test_a_bad_schema_is_refused_wherever_it_is_given(api, session):
    bad = {"$ref": "other.json"}
    for path, body in [
        ("agents/", {"name": "never", "output_schema": bad}),
        (runs := f"sessions/{session['id']}/runs/", {"input": "a", "output_schema": bad}),
        (runs, {"input": "a", "client_tools": [{"name": "a", "parameters": bad}]}),
    ]:
        assert "is remote" in str(api.refused(400, "POST", path, body))


@pytest.mark.parametrize(
    ("steps", "ending"),
    [
        ([say("Looking.", repeat=4), call("done", reason=FITS)], ("done", True, 5)),
        ([call("done", reason="Refunded."), call("done", reason=f"```\n{FITS}\n```")], ("done", True, 2)),
        ([call("done", reason="I cannot.", reached=False), FITS], ("done", False, 2)),
        ([MISSES, FITS], ("answered", None, 2)),
    ],
)
def test_a_goal_ends_only_with_a_value_that_fits(api, session, steps, ending):
    run = api.ask(session, script(*steps), mode="goal", output_schema=SCHEMA)
    assert (value(run), (run["end_reason"], run["goal_reached"], run["turns"])) == ({"refund": 10}, ending)


def test_misses_of_done_and_of_plain_answers_count_together(api, session):
    text = script(call("done", reason="a"), MISSES, call("done", reason=MISSES), FITS)
    run = api.ask(session, text, mode="goal", output_schema=SCHEMA)
    assert (run["end_reason"], run["goal_reached"], run["output"]) == ("invalid_output", None, None)


def test_an_answer_that_an_input_overtakes_is_neither_the_output_nor_a_miss(api, session, probe):
    run = api.send(session, script(say('{"refund": ', hold(probe), "1}")), output_schema=SCHEMA)
    probe.wait_reached()
    api.send(session, script(say(MISSES, repeat=2), FITS), on_busy="steer")
    probe.open()
    assert value(api.wait_for(run)) == {"refund": 10}


def test_a_miss_is_told_after_a_wait_and_a_summing_up_is_free(api, session, model_server):
    text = script(MISSES, MISSES, "Half is done.")
    run = api.send(session, text, output_schema=SCHEMA, budget={"soft_turns": 1})
    for decision in ("approve", "deny"):
        assert api.wait_for(run, "waiting")["detail"] is None
        footer = api.request("GET", f"sessions/{session['id']}/export/").text.splitlines()[-1]
        assert json.loads(footer)["error"] is None
        api.decide(api.tool_calls(run, status="waiting")[0], decision)
    run = api.wait_for(run)
    assert (run["detail"], run["output"], run["output_json"]) == ("soft_turns", "Half is done.", None)
    assert CAUSE in notices(api, session)[0]
    last = model_server.requests(text)[-1]["body"]
    assert ("response_format" in last, "JSON Schema" in json.dumps(last)) == (False, False)


def test_a_subagent_is_held_to_its_own_agents_schema_and_not_to_its_parents(api):
    child = api.new_agent(output_schema=SCHEMA)
    session = api.new_session(agent=api.new_agent(tools=["task"]))
    text = script(call("task", agent=child, prompt=script("[2]", f"```\n{FITS}\n```")), "[1]")
    run = api.wait_for(api.send(session, text, output_schema={"type": "array"}))
    assert (value(run), api.tool_calls(run)[0]["result"]) == ([1], FITS)


def test_compaction_is_not_held_to_the_schema(api, model_server):
    session = api.new_session(agent=api.new_agent(output_schema=SCHEMA))
    for _ in range(2):
        api.ask(session, text := script(FITS))
    first = api.texts(session)[0].split()[1]
    assert api.wait_for(api.post(f"sessions/{session['id']}/compact/"))["status"] == "completed"
    [summary] = [seen["body"] for seen in model_server.requests(first) if text.tag not in json.dumps(seen["body"])][1:]
    assert ("response_format" in summary, "JSON Schema" in json.dumps(summary)) == (False, False)
