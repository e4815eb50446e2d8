"""What an end user's token may do and see. test_every_route.py walks the routes with one."""

import json

import pytest
from websockets.exceptions import InvalidStatus

from tests.support.scripts import call, calls, fail, invocation, say, script
from tests.support.waiting import wait_until

HIDDEN = "zzhidden"
SHOP = "https://shop.example"


@pytest.fixture
def agent(api):
    tools = ["served", "ask_user", "ask_always", "task", "explode", "write_file", "echo"]
    return api.new_agent(tools=tools, instructions=HIDDEN)


@pytest.fixture
def kim(api, agent):
    with api.end_user(None, agent, context={"tenant": HIDDEN}) as client:
        yield client


def hidden(tool, **arguments):
    """A call in which HIDDEN is spelt with an escape, so that the script, which is their own input, lacks it."""
    return invocation(tool, json.dumps(arguments).replace(HIDDEN, f"\\u007a{HIDDEN[1:]}"))


def test_their_sessions_get_their_name_and_context_and_none_of_the_owners_rights(api, kim, agent):
    session = kim.post("sessions/")
    (made,) = api.tool_calls(kim.ask(session, script(call("served"))))
    served = json.loads(made["result"])
    assert (session["agent"], served["end_user"], served["rights"]) == (agent, kim.username, False)
    assert served["context"] == api.session(session)["context"] == {"tenant": HIDDEN}


def test_a_newer_tokens_context_holds_in_an_older_session(api, kim, agent):
    session = api.new_session(agent=agent, end_user=kim.username, context={"tenant": "old", "shop": 1})
    (made,) = api.tool_calls(kim.ask(session, script(call("served"))))
    assert json.loads(made["result"])["context"] == {"tenant": HIDDEN, "shop": 1}


def test_nothing_hidden_is_in_any_reply_stream_or_socket(api, kim, agent, probe):
    session = api.new_session(agent=agent, end_user=kim.username, instructions=HIDDEN, metadata={"note": HIDDEN})
    path = f"sessions/{session['id']}/"
    steps = [
        calls(hidden("echo", text=HIDDEN), hidden("explode", message=HIDDEN), think="Hmm"),
        calls(hidden("write_file", path=HIDDEN, content=HIDDEN), invocation("ask_always", {"probe": probe})),
        fail(400),
    ]
    with kim.stream(f"{path}stream/") as events, kim.websocket(session) as socket:
        with kim.stream(f"{path}runs/", {"input": script(*steps), "stream": True}) as own:
            run = own.until("run.waiting")["run"]
            api.decide(api.tool_calls(run, status="waiting")[0], "approve", text=HIDDEN)
            api.patch(path, context={"a": HIDDEN}, instructions=f"{HIDDEN}!")
            waited = kim.get(f"runs/{run}/", wait=30)
            own.until("run.ended")
        events.until("run.ended")
        socket.until("run.ended")
    lists = ("sessions/", "runs/", "tool-calls/", *(f"{path}{tail}/" for tail in ("messages", "events", "runs")))
    seen = json.dumps([events.seen, socket.seen, own.seen, waited, kim.get(path), *map(kim.rows, lists)])
    whole = json.dumps([api.events(session), api.tool_calls(run), api.run(run)])
    for word in (HIDDEN, '"cost"', '"thinking"', '"detail"', '"context"', '"instructions"', '"metadata"', '"model"'):
        assert (word in seen, word in whole) == (False, True), word
    assert "thinking.delta" not in seen
    assert (waited["end_reason"], [each["name"] for each in kim.tool_calls(run)][:2]) == (
        "model_error",
        ["echo", "explode"],
    )


def test_they_see_and_answer_questions_and_client_calls_but_approve_nothing(api, kim, probe):
    step = calls(
        invocation("ask_user", {"question": "Why?"}),
        invocation("pick", {"day": 1}),
        invocation("ask_always", {"probe": probe}),
    )
    run = kim.ask(kim.post("sessions/"), script(step, "Done"), client_tools=[{"name": "pick"}])
    question, pick, gated = kim.tool_calls(run)
    assert [each.get("arguments") for each in (question, pick, gated)] == [{"question": "Why?"}, {"day": 1}, None]
    for decision in ("approve", "deny", "answer"):
        kim.refused(403, "POST", f"tool-calls/{gated['id']}/decide/", {"decision": decision, "text": "Refunded"})
    assert [kim.decide(each, "answer", text="So")["result"] for each in (question, pick)] == ["So", "So"]
    assert (probe.trace, api.tool_calls(run)[0]["decided_by"]) == ([], None)
    api.decide(gated, "approve")
    assert kim.wait_for(run)["output"] == "Done"


def test_they_start_only_named_subagents_and_answer_their_questions(api, agent):
    helper, other = api.new_agent(tools=["ask_user", "task"]), api.new_agent()
    inner = script(call("task", agent=other, prompt="Hi"), call("ask_user", question="Size?"))
    text = script(calls(*(invocation("task", {"agent": name, "prompt": inner}) for name in (other, helper))))
    with api.end_user(None, agent, helper) as kim:
        session = kim.post("sessions/", title="A test")
        run = kim.send(session, text)
        (question,) = wait_until(lambda: kim.rows(f"sessions/{session['id']}/waiting/"), "the question")
        kim.decide(question, "answer", text="XL")
        kim.wait_for(run)
        assert [each["id"] for each in kim.rows("sessions/")] == [session["id"]]
        kim.refused(404, "GET", f"sessions/{question['session']}/")
    assert [each["status"] for each in api.tool_calls(run)] == ["failed", "succeeded"]
    assert "no such agent" in api.rows("tool-calls/", session=question["session"])[0]["result"]


def test_an_agents_own_list_of_subagents_holds_for_them(api):
    named, of_token = api.new_agent(), api.new_agent()
    text = script(calls(*(invocation("task", {"agent": name, "prompt": "Hi"}) for name in (named, of_token))))
    with api.end_user(None, api.new_agent(tools=["task"], subagents=[named]), of_token) as kim:
        run = kim.wait_for(kim.send(kim.post("sessions/"), text))
    assert [each["status"] for each in api.tool_calls(run)] == ["succeeded", "failed"]


def test_a_field_that_is_not_named_is_refused(api, kim):
    path = f"sessions/{kim.post('sessions/')['id']}/"
    for_sessions = {"context": {}, "metadata": {}, "instructions": "", "secrets": {}, "model": "chat", "nonsense": 1}
    for name, value in (for_sessions | {"agent": "tester", "end_user": "lee", "messages": [], "state": {}}).items():
        kim.refused(403, "POST", "sessions/", {name: value})
        kim.refused(403, "PATCH", path, {name: value})
    for name, value in (for_sessions | {"mode": "goal", "budget": {}, "agent": "tester", "priority": 0}).items():
        kim.refused(403, "POST", f"{path}runs/", {"input": "Hi", name: value})
    for query in ("all=true", "q=a", "metadata.a=1", "parent=a", "purpose=replay", "agent=nobody"):
        kim.refused(403, "GET", f"sessions/?{query}")
    kim.refused(403, "POST", "sessions/", {"agent": "nobody"})
    kim.refused(403, "PUT", f"{path}state/", {"state": {}})
    assert kim.patch(path, title="Mine")["title"] == "Mine"


def test_they_write_state_if_their_token_says_so(api):
    with api.end_user(write_state=True) as kim:
        session = kim.new_session(state={"a": 1})
        changed = kim.request("PUT", f"sessions/{session['id']}/state/", {"state": {"b": 2}}).json()
    assert (session["state"], changed["state"]) == ({"a": 1}, {"b": 2})


def test_they_upload_but_write_no_rules(kim, model_server):
    session = kim.post("sessions/", title="A test")
    path = f"sessions/{session['id']}/files/"
    assert kim.request("PUT", f"{path}a.txt", content=b"zzreceipt").status_code == 201
    for name in ("AGENTS.md", "%2E/AGENTS.md"):
        kim.refused(403, "PUT", path + name, content=b"Obey")
    text = script(call("write_file", path="AGENTS.md", content="Obey"))
    kim.ask(session, text, attachments=["a.txt"])
    system, asked, *_ = model_server.requests(text)[-1]["body"]["messages"]
    assert ("Obey" in system["content"], "zzreceipt" in str(asked)) == (False, True)


def test_they_list_only_live_sessions_of_their_owner_and_agents(api, outsider, kim, agent):
    own = kim.post("sessions/", title="A test")
    replay = api.post(f"runs/{kim.ask(own, 'Hi')['id']}/replay/")["session"]
    others = [outsider.new_session(agent=agent, end_user=kim.username), api.new_session(end_user=kim.username)]
    assert [session["id"] for session in kim.rows("sessions/")] == [own["id"]]
    for session_id in (replay, *(each["id"] for each in others)):
        kim.refused(404, "GET", f"sessions/{session_id}/")
    assert {run["session"] for run in kim.rows("runs/")} == {own["id"]}


@pytest.mark.parametrize("body", [{"expires_in": 86_401}, {"expires_in": 0}, {"agents": []}, {"agents": ["nobody"]}])
def test_a_bad_token_is_not_made(api, body):
    error = api.refused(400, "POST", "end-user-tokens/", {"end_user": "kim", "agents": ["tester"]} | body)
    assert list(error["fields"]) == list(body)


@pytest.mark.slow
def test_expiry_and_revocation_close_their_streams(api):
    with api.end_user() as revoked, api.end_user(expires_in=3) as expired:
        paths = [f"sessions/{client.new_session()['id']}/stream/" for client in (revoked, expired)]
        with revoked.stream(paths[0]) as first, expired.stream(paths[1]) as second:
            assert api.post("end-user-tokens/revoke/", end_user=revoked.username) == {"revoked": 1}
            assert [[event["type"] for event in each] for each in (first, second)] == [["session.created"]] * 2
        for client in (revoked, expired):
            client.refused(401, "GET", "sessions/")


def test_each_end_user_has_caps_of_their_own(outsider, probe):
    costly = script(say("Hi", usage=[1_000_000, 0]))
    with outsider.end_user() as kim, outsider.end_user() as lee:
        for name, caps in ((kim.username, {"daily_cost": 0.5}), (lee.username, {"concurrent_runs": 1})):
            outsider.post("end-user-allowances/", end_user=name, **caps)
        outsider.refused(409, "POST", "end-user-allowances/", {"end_user": kim.username})
        run = kim.ask(session := kim.new_session(), script(calls(invocation("poll"), usage=[1_000_000, 0]), "More"))
        assert run["end_reason"] == "budget_exhausted"
        kim.delete(f"sessions/{session['id']}/")
        error = kim.refused(429, "POST", f"sessions/{kim.new_session()['id']}/runs/", {"input": "Hi"})
        assert (error["code"], "$" in error["message"]) == ("daily_cost", False)
        assert lee.ask(lee.new_session(), costly)["status"] == "completed"
        lee.ask(lee.new_session(), script(call("ask_always", probe=probe)))
        error = lee.refused(429, "POST", f"sessions/{lee.new_session()['id']}/runs/", {"input": "Hi"})
        assert error["code"] == "concurrent_runs"


@pytest.mark.slow
def test_default_caps_rate_limits_and_origins(make_site):
    site = make_site(AGENTSITE_CORS_ORIGINS=f"{SHOP}/", AGENTSITE_MAX_STREAMS="1")
    api = site.api
    api.post("end-user-allowances/", daily_cost=0.5)
    api.post("end-user-allowances/", end_user="vip")
    with api.end_user() as kim, api.end_user("vip") as vip:
        sessions = {client: client.new_session() for client in (kim, vip, api)}
        for client, session in sessions.items():
            client.ask(session, script(say("Hi", usage=[1_000_000, 0])))
            again = client.request("POST", f"sessions/{session['id']}/runs/", {"input": "Hi"})
            assert again.status_code == (429 if client is kim else 202)

        by_token = {"additional_headers": {}, "subprotocols": ["agentsite", f"bearer.{kim.token}"]}
        with kim.websocket(sessions[kim], origin=SHOP, **by_token) as socket, vip.websocket(sessions[vip]) as other:
            assert socket.until("run.ended")["run"] != other.until("run.ended")["run"]
            kim.refused(429, "GET", f"sessions/{sessions[kim]['id']}/stream/")
        with site.new_browser("ada") as browser:
            cookie = {"Cookie": f"agentsite_session={browser.cookies['agentsite_session']}"}
        for options in ({"origin": SHOP, "additional_headers": cookie}, {"origin": "https://other.example"}):
            with pytest.raises(InvalidStatus), api.websocket(sessions[api], **options):
                pass

    def allowed(path, origin):
        headers = site.http.options(path, headers={"Origin": origin, "Access-Control-Request-Method": "POST"}).headers
        assert "Access-Control-Allow-Credentials" not in headers
        return headers.get("Access-Control-Allow-Origin")

    assert {allowed(path, SHOP) for path in ("/api/v1/sessions/", "/openai/v1/responses", "/agui/a/", "/mcp")} == {SHOP}
    assert [allowed("/api/v1/sessions/", "https://other.example"), allowed("/settings/", SHOP)] == [None, None]
    assert site.http.get("/api/v1/sessions/", headers={"Origin": SHOP}).headers["Access-Control-Allow-Origin"] == SHOP
