"""What an end user's token must not reach by way of things that it may do."""

import json

from tests.runs_app.worker.events import errands_done
from tests.support.scripts import call, calls, hold, invocation, say, script

HIDDEN = "zzhidden"


def test_they_attach_only_what_they_uploaded(api, probe):
    with api.end_user() as kim:
        session = kim.new_session()
        path = f"sessions/{session['id']}/"
        kim.request("PUT", f"{path}files/replaced.txt", content=b"Mine")
        api.request("PUT", f"{path}files/owners.txt", content=HIDDEN.encode())
        writes = (invocation("put_file", {"path": name, "text": HIDDEN}) for name in ("tools.txt", "replaced.txt"))
        run = kim.ask(session, script(calls(*writes), call("ask_always", probe=probe)))
        for name in ("tools.txt", "replaced.txt", "owners.txt", "missing.txt"):
            error = kim.refused(400, "POST", f"{path}runs/", {"input": "Say it", "attachments": [f"/workspace/{name}"]})
            assert error["fields"] == {"attachments": [f"You have uploaded no file {name!r}. Upload it first."]}
        kim.refused(400, "POST", f"{path}runs/", {"input": "Hi", "attachments": ["../a"]})
        kim.request("PUT", f"{path}files/late.txt", content=b"While it waits")
        assert kim.send(session, "Here", attachments=["./late.txt"], on_busy="steer")["id"] == run["id"]
        kim.cancel(run)


def test_a_client_tool_named_like_another_agents_shows_none_of_that_tools_arguments(api):
    first, second = api.new_agent(tools=["ask_user"]), api.new_agent(tools=["echo"])
    both = calls(invocation("echo", {"text": HIDDEN}), invocation("pick", {"day": 1}))
    body = {"input": script(call("ask_user", question="?"), both), "client_tools": [{"name": "echo"}, {"name": "pick"}]}
    with api.end_user(None, first, second) as kim:
        path = f"sessions/{kim.new_session(agent=first)['id']}/"
        with kim.stream(f"{path}runs/", body | {"stream": True}) as events:
            run = events.until("run.waiting")["run"]
            kim.patch(path, agent=second)
            kim.decide(kim.tool_calls(run)[0], "answer", text="Go")
            events.until("run.waiting")
        kim.cancel(run)
    assert {event["data"]["name"] for event in events.seen if event["type"] == "arguments.delta"} == {"pick"}
    assert api.tool_calls(run)[1]["result"] == HIDDEN


def test_a_client_tool_named_like_a_built_in_one_never_runs_here(api):
    names = ["write_file", "remember", "ask_user", "extend_budget"]
    text = script(calls(*(invocation(name, {"path": "a", "content": "b", "fact": "c"}) for name in names)))
    with api.end_user(None, api.new_agent(tools=[])) as kim:
        session = kim.post("sessions/", title="A test")
        run = kim.ask(session, text, client_tools=[{"name": name} for name in names])
        run = api.wait_for(api.retry(kim.cancel(run)), "waiting")
        for each in kim.tool_calls(run):
            assert kim.decide(each, "answer", text="Mine", waiting_for="client")["result"] == "Mine"
        assert kim.wait_for(run)["status"] == "completed"
    assert api.rows(f"sessions/{session['id']}/files/") == api.rows("memories/", end_user=kim.username) == []


def test_they_steer_their_own_run_without_repeating_its_tools_and_never_their_owners(api, probe):
    with api.end_user(context={"a": 1}) as kim:
        for sender, steers in ((kim, True), (api, False)):
            session = kim.new_session()
            run = sender.send(session, script(say("Half", hold(probe))), client_tools=[{"name": "pick"}])
            assert (kim.send(session, "More", on_busy="steer")["id"] == run["id"]) == steers
            kim.cancel(run)


def test_no_note_of_staff_becomes_the_title(api, probe, model_server):
    with api.end_user() as kim:
        session = kim.new_session(title="")
        run = kim.ask(session, text := script(call("ask_always", probe=probe), "Refunded"))
    api.decide(api.tool_calls(run)[0], "approve", text=HIDDEN)
    api.wait_for(run)
    errands_done(api, session)
    asked = json.dumps(model_server.requests(text)[-1]["body"])
    assert ("Write a title" in asked, HIDDEN in asked) == (True, False)


def test_their_owners_comparisons_are_not_theirs(api):
    with api.end_user(None, api.new_agent(tools=["remember"])) as kim:
        session = kim.post("sessions/", title="A test")
        for run in api.post(f"sessions/{session['id']}/compare/", input="Hi", models=["chat", "claude"])["runs"]:
            api.wait_for(run)
            assert "errand.started" not in [event["type"] for event in api.events(run["session"])]
        assert ([each["id"] for each in kim.rows("sessions/")], kim.rows("runs/")) == ([session["id"]], [])
    assert api.rows("usage/", end_user=kim.username) == []


def test_a_fork_of_another_owners_end_user_with_the_same_id_is_not_theirs(api, outsider):
    with api.end_user() as kim:
        api.fork(outsider.new_session(end_user=kim.username))
        own = api.fork(api.new_session(end_user=kim.username))
        assert {each["id"] for each in kim.rows("sessions/")} == {own["id"], own["parent"]}


def test_no_refusal_names_the_model(site, api):
    model = site.new_model(input_price=None, output_price=None)
    for budget, caps in (({"max_cost": 1}, {}), ({}, {"daily_cost": 1})):
        agent = api.new_agent(budget=budget)
        with api.end_user(None, agent) as kim:
            api.post("end-user-allowances/", end_user=kim.username, **caps)
            path = f"sessions/{api.new_session(agent=agent, model=model, end_user=kim.username)['id']}/runs/"
            errors = [client.refused(400, "POST", path, {"input": "Hi"}) for client in (api, kim)]
        assert [model in str(error) for error in errors] == [True, False]
