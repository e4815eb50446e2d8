"""Whom a session serves: its end user, context, secrets and instructions, and what it starts from."""

import json

import pytest

from tests.support.probes import unique
from tests.support.scripts import call, hold, say, script

ASK = script(call("served"))


@pytest.fixture
def agent(api):
    return api.new_agent(tools=["served", "spill", "task", "ask_always", "remember", "get_state"], instructions="AGENT")


def seen_by(api, run):
    (result,) = [each["result"] for each in api.tool_calls(run) if each["name"] == "served"]
    return json.loads(result)


def test_a_runs_context_lies_over_its_sessions_and_no_model_sees_it(api, agent, model_server):
    served = {"end_user": "kim", "metadata": {"crm": 7}, "context": {"tenant": "zzacme", "plan": "free"}}
    session = api.new_session(agent=agent, secrets={"key": "hunter2"}, instructions="SESSION", **served)
    text = script(call("served"))
    run = api.ask(session, text, context={"plan": "zzpro"}, instructions="RUN")
    context = {"tenant": "zzacme", "plan": "zzpro"}
    assert seen_by(api, run) == served | {"context": context, "secrets": {"key": 7}, "rights": False}
    sent = model_server.requests(text)[0]["body"]
    assert sent["messages"][0]["content"].startswith("AGENT\n\nSESSION\n\nRUN")
    assert "zz" not in json.dumps(sent["messages"][0])
    assert seen_by(api, api.ask(session, script(call("served"))))["context"] == served["context"]


def test_a_session_without_an_end_user_keeps_its_owners_rights(api, agent):
    found = seen_by(api, api.ask(api.new_session(agent=agent), ASK))
    assert found == {"end_user": None, "context": {}, "metadata": {}, "secrets": {}, "rights": True}


def test_a_subagent_serves_the_same_end_user(api, agent, model_server):
    served = {"end_user": "kim", "metadata": {"crm": 7}, "context": {"a": 1}}
    session, inner = (
        api.new_session(agent=agent, secrets={"k": "v"}, instructions="OUTER", **served),
        script(call("served")),
    )
    api.wait_for(api.send(session, script(call("task", agent=agent, prompt=inner)), context={"b": 2}))
    (child,) = api.rows("sessions/", parent=session["id"])
    (run,) = api.rows(f"sessions/{child['id']}/runs/")
    assert seen_by(api, run) == served | {"context": {"a": 1, "b": 2}, "secrets": {"k": 1}, "rights": False}
    assert child["instructions"] == ""


def test_a_retry_and_a_replay_keep_their_runs_options(api, agent, probe):
    session, asked = api.new_session(agent=agent, end_user="kim"), {"context": {"a": 1}, "instructions": "RUN"}
    run = api.ask(session, script(call("ask_always", probe=probe), call("served")), **asked)
    retry = api.wait_for(api.retry(api.cancel(run)), "waiting")
    api.decide(api.tool_calls(retry)[0], "approve")
    assert seen_by(api, api.wait_for(retry))["context"] == {"a": 1}
    replay = api.wait_for(api.post(f"runs/{retry['id']}/replay/"))
    assert {name: replay[name] for name in asked} == asked
    assert [api.session(replay["session"])[name] for name in ("purpose", "end_user")] == ["replay", "kim"]


def test_a_steering_input_with_another_context_gets_a_run_of_its_own(api, agent, probe):
    session = api.new_session(agent=agent)
    first = api.send(session, script(say("Half", hold(probe))), context={"role": "admin"})
    probe.wait_reached()
    same = api.send(session, "More", on_busy="steer", context={"role": "admin"})
    other = api.send(session, "Mine", on_busy="steer", context={"role": "guest"})
    assert (same["id"] == first["id"], other["id"] == first["id"]) == (True, False)
    api.cancel(first)
    unsent = api.rows(f"sessions/{session['id']}/unsent/")
    assert [(run["input"], run["context"]["role"]) for run in unsent] == [("More", "admin"), ("Mine", "guest")]


def test_a_key_is_bound_to_the_context_too(api, session):
    path, key = f"sessions/{session['id']}/runs/", {"Idempotency-Key": "once"}
    ids = {api.request("POST", path, {"input": "Hi", "context": {"a": 1}}, headers=key).json()["id"] for _ in "ab"}
    assert len(ids) == 1
    api.refused(409, "POST", path, {"input": "Hi", "context": {"a": 2}}, headers=key)


def test_secrets_are_never_read_back_and_stay_with_their_owner(api, outsider, agent):
    secret = unique("secret")
    session = outsider.new_session(agent=agent, end_user="kim", context={"a": 1}, secrets={"key": secret, "old": "x"})
    run = outsider.ask(session, script(call("spill")))
    assert "{'key': '***'" in outsider.tool_calls(run)[0]["result"]
    for tail in ("", "events/", "messages/", "export/", "export/?format=markdown"):
        assert secret not in api.request("GET", f"sessions/{session['id']}/{tail}").text
    changed = outsider.patch(f"sessions/{session['id']}/", secrets={"old": None, "new": ""})
    assert changed["secret_names"] == outsider.fork(session)["secret_names"] == ["key", "new"]
    exported = outsider.request("GET", f"sessions/{session['id']}/export/").content
    for copy in (api.fork(session), outsider.request("POST", "sessions/import/", content=exported).json()):
        assert (copy["end_user"], copy["context"], copy["secret_names"]) == ("kim", {"a": 1}, [])


def test_memories_belong_to_the_pair_of_owner_and_end_user(api, outsider, agent, model_server):
    fact, kim = unique("fact"), unique("kim")
    api.ask(api.new_session(agent=agent, end_user=kim), script(call("remember", fact=fact)))

    def is_told(client, agent=agent, **fields):
        client.ask(client.new_session(agent=agent, **fields), text := script("Hello"))
        return fact in json.dumps(model_server.requests(text)[0]["body"])

    assert is_told(api, end_user=kim)
    assert not any([is_told(api, end_user="lee"), is_told(api), is_told(outsider, end_user=kim)])
    assert not is_told(api, api.new_agent(recall=False), end_user=kim)
    assert [memory["text"] for memory in api.rows("memories/", end_user=kim)] == [fact]
    assert fact not in str(api.rows("memories/"))


def test_a_session_starts_from_a_history_and_a_state_that_an_export_keeps(api, agent, each_model, model_server):
    past = [{"role": role, "text": text} for role, text in (("assistant", "Welcome"), ("user", "a"), ("user", "b"))]
    session = api.new_session(agent=agent, messages=past, state={"n": 1})
    run = api.ask(session, text := script(call("get_state")), model=each_model)
    assert (run["status"], json.loads(api.tool_calls(run)[0]["result"])) == ("completed", {"n": 1})
    assert "Welcome" in json.dumps(model_server.requests(text)[0]["body"])
    exported = api.request("GET", f"sessions/{session['id']}/export/").content
    copy = api.request("POST", "sessions/import/", content=exported).json()
    assert (copy["state"], api.texts(copy)[:3]) == ({"n": 1}, ["Welcome", "a", "b"])


def test_the_state_is_replaced_in_a_new_snapshot(api):
    session = api.new_session(state={"a": 1})
    changed = api.request("PUT", f"sessions/{session['id']}/state/", {"state": {"b": 2}}).json()
    assert (changed["state"], api.rewind(session, session["head"])["state"]) == ({"b": 2}, {"a": 1})


@pytest.mark.parametrize(
    "body",
    [
        {"end_user": ""},
        {"end_user": "x" * 201},
        {"end_user": 7},
        {"context": []},
        {"context": {"a": "\0"}},
        {"secrets": {"a": 1}},
        {"messages": [{"role": "system", "text": "a"}]},
        {"messages": [{"role": "user", "text": "a"}] * 1001},
        {"state": {"a": "x" * 2**20}},
    ],
    ids=lambda body: str(body)[:40],
)
def test_a_bad_field_is_named_and_leaves_no_session(api, body):
    tag = unique()
    error = api.refused(400, "POST", "sessions/", {"agent": "tester", "metadata": {"tag": tag}} | body)
    assert (list(error["fields"]), api.rows("sessions/", **{"metadata.tag": tag})) == (list(body), [])


def test_an_end_user_never_changes(api):
    session = api.new_session(end_user="kim")
    api.refused(400, "PATCH", f"sessions/{session['id']}/", {"end_user": "lee"})


@pytest.mark.slow
def test_the_context_a_waiting_client_call_and_an_outputs_misses_outlive_a_crash(make_site, probe):
    site = make_site()
    api = site.api
    session = api.new_session(agent=api.new_agent(tools=["served"]), context={"a": 1}, secrets={"key": "abc"})
    run = api.ask(session, script(call("pick"), call("served")), context={"b": 2}, client_tools=[{"name": "pick"}])
    text = script(say("No.", repeat=2), say("No.", hold(probe)), "1")
    missing = api.send(api.new_session(), text, output_schema={"type": "integer"})
    probe.wait_reached()
    site.crash_and_restart()
    probe.open()
    assert [api.wait_for(missing)[name] for name in ("end_reason", "turns")] == ["invalid_output", 3]
    api.decide(api.tool_calls(run)[0], "answer", text="Friday")
    found = seen_by(api, api.wait_for(run))
    assert (found["context"], found["secrets"]) == ({"a": 1, "b": 2}, {"key": 3})
