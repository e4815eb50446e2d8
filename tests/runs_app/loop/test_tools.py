import json

import pytest

from tests.support.probes import Probe
from tests.support.scripts import call, calls, invocation, script


def outcome(api, session, step):
    run = api.ask(session, script(step, "Done."))
    assert run["output"] == "Done.", run
    (made,) = api.tool_calls(run)
    return made["status"], made["result"]


def test_a_result_is_stored_and_reaches_the_model(api, session, model_server, each_model):
    run = api.ask(session, text := script(call("add", a=123_000, b=456), "Done."), model=each_model)
    (made,), (_, asked, result, _) = api.tool_calls(run), api.messages(session)
    assert (made["name"], made["status"], made["result"]) == ("add", "succeeded", "123456")
    assert asked["tool_calls"] == [{"id": made["id"], "name": "add", "arguments": {"a": 123_000, "b": 456}}]
    assert (result["role"], result["tool_call"], result["text"]) == ("tool", made["id"], "123456")
    assert "123456" in json.dumps(model_server.requests(text)[1]["body"])


def test_the_schema_comes_from_the_signature_without_the_context(api, model_server):
    api.ask(api.new_session(agent=api.new_agent(tools=["unsafe"])), text := script("Hi"))
    (offered,) = (tool["function"] for tool in model_server.requests(text)[0]["body"]["tools"])
    assert (offered["name"], offered["description"]) == ("unsafe", "Run at most once.")
    schema = offered["parameters"]
    assert {name: value["type"] for name, value in schema["properties"].items()} == {
        "probe": "string",
        "block": "boolean",
    }
    assert schema["required"] == ["probe"]


def test_the_context_names_the_user_the_session_and_the_call(api, session):
    (made,) = api.tool_calls(api.ask(session, script(call("whoami"))))
    assert json.loads(made["result"]) == {"user": "ada", "session": session["id"], "call": made["id"]}


def test_calls_run_side_by_side_and_results_keep_the_order_of_the_calls(api, session, probe):
    other = Probe()
    both = calls(*(invocation("repeatable", {"probe": name, "block": True}) for name in (probe, other)))
    run = api.send(session, script(both, "Done."))
    probe.wait_reached()
    other.wait_reached()
    other.open()
    with api.stream(f"runs/{run['id']}/stream/") as events:
        first_to_end = events.until("tool.ended")["data"]["id"]
    probe.open()
    api.wait_for(run)
    _, asked, *results, _ = api.messages(session)
    assert [result["tool_call"] for result in results] == [made["id"] for made in asked["tool_calls"]]
    assert first_to_end == results[1]["tool_call"]


@pytest.mark.parametrize(
    ("tool", "arguments", "cause"),
    [
        ("add", {"a": 1}, "b: Field required"),
        ("add", {"a": "one", "b": 2}, "a: Input should be a valid integer"),
        ("add", {"a": 1, "b": 2, "c": 3}, "c: Extra inputs"),
        ("add", '{"a": 1, "b"', 'You wrote: {"a": 1, "b"'),
        ("whoami", {"ctx": "forged"}, "ctx: Extra inputs"),
        ("subtract", {}, "no tool named 'subtract'"),
        ("write_file", {"path": "a", "content": ""}, "no tool named 'write_file'"),
    ],
)
def test_an_invalid_call_is_not_run_and_its_result_says_why(api, session, tool, arguments, cause):
    status, result = outcome(api, session, calls(invocation(tool, arguments)))
    assert status == "failed"
    assert cause in result


@pytest.mark.parametrize("kind", ["ValueError", "TimeoutError", "StopIteration", "SystemExit", "KeyboardInterrupt"])
def test_whatever_a_tool_raises_becomes_its_result(api, session, kind):
    assert outcome(api, session, call("explode", kind=kind, message="Bang")) == ("failed", f"{kind}: Bang")


def test_a_string_is_kept_as_it_is_and_any_other_result_as_json(api, session):
    expected = {
        "empty": "",
        "none": "null",
        "set": "[1]",
        "decimal": '"1.10"',
        "datetime": '"2001-02-03T04:05:00Z"',
        "nul": "before\ufffdafter",
        "surrogate": "before\ufffdafter",
        "nan": '["NaN", "Infinity"]',
    }
    run = api.ask(session, script(calls(*(invocation("awkward", {"kind": kind}) for kind in expected))))
    assert [made["result"] for made in api.tool_calls(run)] == list(expected.values())


def test_a_huge_result_is_capped_with_a_note(api, session):
    _, result = outcome(api, session, call("awkward", kind="huge"))
    assert len(result) < 51_000
    assert "truncated: 4,950,000 of 5,000,000 characters" in result


def test_a_run_goes_on_without_a_tool_that_timed_out(api, session, probe):
    status, result = outcome(api, session, call("impatient", probe=probe))
    assert status == "failed"
    assert "may have taken effect" in result


def test_a_gated_call_is_not_run_unasked(api, session, probe):
    run = api.ask(session, script(call("ask_always", probe=probe)))
    assert (run["status"], probe.trace) == ("waiting", [])
    assert (api.cancel(run)["status"], probe.trace) == ("cancelled", [])
