"""Tools that the client runs."""

import pytest

from tests.support.scripts import call, calls, invocation, script

PICK = {"name": "pick", "description": "Let them pick.", "parameters": {"type": "object", "properties": {}}}


def test_a_call_waits_for_the_client_beside_the_servers_own(api, session, each_model, probe, model_server):
    text = script(calls(invocation("pick"), invocation("unsafe", {"probe": probe})), "Booked")
    run = api.ask(session, text, client_tools=[PICK], model=each_model)
    theirs, ours = api.tool_calls(run)
    assert (theirs["waiting_for"], theirs["client"], ours["status"], ours["client"]) == (
        "client",
        True,
        "succeeded",
        False,
    )
    api.refused(400, "POST", f"tool-calls/{theirs['id']}/decide/", {"decision": "approve"})
    assert api.decide(theirs, "answer", text="zzFriday", waiting_for="client")["caveat"] is None
    assert (api.wait_for(run)["output"], len(probe.trace)) == ("Booked", 1)
    assert "zzFriday" in str(model_server.requests(text)[-1]["body"])


def test_an_empty_result_and_a_refusal_both_let_the_run_go_on(api, session, each_model):
    run = api.ask(session, script(calls(invocation("pick"), invocation("pick"))), client_tools=[PICK], model=each_model)
    first, second = api.tool_calls(run)
    api.decide(first, "answer")
    assert api.decide(second, "deny", text="No camera")["result"].endswith("did not run this call. Reason: No camera")
    assert api.wait_for(run)["status"] == "completed"


def test_the_next_run_is_not_offered_it(api, session):
    api.ask(session, "Hi", client_tools=[PICK])
    (made,) = api.tool_calls(api.ask(session, script(call("pick"))))
    assert "There is no tool named 'pick'" in made["result"]


def test_a_retry_waits_for_the_client_again_and_a_replay_does_not(api, session):
    run = api.ask(session, script(call("pick")), client_tools=[PICK])
    retry = api.wait_for(api.retry(api.cancel(run)), "waiting")
    (again,) = api.tool_calls(retry)
    assert (again["waiting_for"], again["client"]) == ("client", True)
    api.decide(again, "answer", text="Friday")
    replay = api.wait_for(api.post(f"runs/{api.wait_for(retry)['id']}/replay/"))
    assert [(each["result"], each["caveat"]) for each in api.tool_calls(replay)] == [("Friday", "replayed")]


def test_a_call_that_no_client_answers_expires(api, session):
    run = api.send(session, script(call("pick")), client_tools=[PICK], budget={"wait_seconds": 0.1})
    assert "expired" in api.tool_calls(api.wait_for(run))[0]["result"]


@pytest.mark.parametrize(
    "tools",
    [
        [{"name": "add"}],
        [{"name": "done"}],
        [{"name": "a b"}],
        [PICK, PICK],
        [PICK | {"parameters": {"type": "array"}}],
        [PICK | {"description": "\0"}],
        [{"description": "No name."}],
    ],
)
def test_a_bad_tool_is_refused(api, session, tools):
    error = api.refused(400, "POST", f"sessions/{session['id']}/runs/", {"input": "Hi", "client_tools": tools})
    assert (list(error["fields"]), api.rows(f"sessions/{session['id']}/runs/")) == (["client_tools"], [])
