"""A colleague in somebody else's session."""

import json

import pytest
from websockets.exceptions import ConnectionClosed

from tests.runs_app.repositories.project import Project
from tests.support.git_server import GitServer, git
from tests.support.probes import unique
from tests.support.scripts import call, calls, hold, invocation, say, script
from tests.support.waiting import wait_until


@pytest.fixture(scope="module")
def agent(api):
    return api.new_agent(tools=["whoami", "served", "task", "ask_always"])


def authors(api, session):
    return [message["author"] for message in api.messages(session) if message["role"] == "user"]


def identity(api, run):
    """Whom the run's tools took it for, and the secrets that they had."""
    named, served = (json.loads(each["result"]) for each in api.tool_calls(run))
    return named["user"], list(served["secrets"])


def look():
    return calls(invocation("whoami"), invocation("served"))


def test_their_runs_and_subagents_work_under_their_name_and_without_secrets(agent, new_user, share):
    owner = new_user()
    session = owner.new_session(agent=agent, secrets={"SHOP": "the owner's key"})
    colleague, fork = share(owner, session, new_user()), owner.fork(session)
    assert identity(owner, owner.ask(session, script(look()))) == (owner.username, ["SHOP"])
    run = colleague.ask(session, script(look()))
    assert (run["author"], identity(colleague, run)) == (colleague.username, (colleague.username, []))

    colleague.wait_for(colleague.send(session, script(call("task", agent=agent, prompt=script(look())))), "completed")
    (child,) = colleague.rows("sessions/", parent=session["id"])
    assert identity(colleague, *colleague.rows(f"sessions/{child['id']}/runs/")) == (colleague.username, [])
    assert authors(owner, child) == [colleague.username]
    assert authors(owner, session) == [owner.username, colleague.username, colleague.username]
    colleague.refused(404, "GET", f"sessions/{fork['id']}/")
    assert [row["id"] for row in colleague.rows("sessions/", shared=True)] == [session["id"]]
    assert [(row["key"], row["runs"]) for row in colleague.rows("usage/", by="user")] == [(colleague.username, 3)]


def test_steering_and_retries_never_borrow_the_owners_run(agent, new_user, share, probe):
    owner = new_user()
    session = owner.new_session(agent=agent, secrets={"SHOP": "the owner's key"})
    colleague = share(owner, session, new_user())
    first = owner.send(session, script(say("Half ", hold(probe), "more")))
    probe.wait_reached()
    second = colleague.send(session, script(look()), on_busy="steer")
    third = owner.send(session, script(look()))
    assert second["id"] != first["id"]
    colleague.cancel(first)

    retried = owner.wait_for(owner.retry(second))
    assert (retried["author"], identity(owner, retried)) == (colleague.username, (colleague.username, []))
    taken = owner.wait_for(colleague.retry(third))
    assert (taken["author"], identity(owner, taken)) == (owner.username, (colleague.username, []))


def test_their_own_steering_input_shows_their_name(agent, api, new_user, share, probe):
    session = api.new_session(agent=agent)
    colleague = share(api, session, new_user())
    run = colleague.send(session, script(say("Half ", hold(probe), "more")))
    probe.wait_reached()
    assert colleague.send(session, script("ok"), on_busy="steer")["id"] == run["id"]
    probe.open()
    colleague.wait_for(run)
    assert authors(api, session) == [colleague.username] * 2


def test_the_owners_memories_are_neither_read_nor_written(api, new_user, share, model_server):
    owner, remembering, fact, remark = new_user(), api.new_agent(tools=["remember"]), unique("fact"), unique("remark")
    owner.ask(owner.new_session(agent=remembering), script(call("remember", fact=fact)))
    session = owner.new_session(agent=remembering)
    colleague = share(owner, session, new_user())
    (refused,) = owner.tool_calls(colleague.ask(session, theirs := script(call("remember", fact=remark), remark)))
    assert refused["status"] == "failed"
    assert fact not in str(model_server.requests(theirs))

    owner.ask(session, own := script("Noted."))
    assert fact in str(model_server.requests(own)[0])
    (mining,) = wait_until(lambda: [each for each in model_server.requests(own) if "Already known" in str(each)])
    assert remark not in str(mining)
    assert remark not in str(owner.rows("memories/") + colleague.rows("memories/"))


def test_caps_and_idempotency_keys_are_each_persons_own(agent, api, new_user, share):
    owner = new_user()
    session = owner.new_session(agent=agent)
    colleague, path = share(owner, session, new_user()), f"sessions/{session['id']}/runs/"
    key = {"Idempotency-Key": "1"}
    sent = [each.request("POST", path, {"input": "Hi"}, headers=key).json() for each in (owner, colleague, colleague)]
    assert sent[0]["id"] != sent[1]["id"] == sent[2]["id"]
    owner.wait_for(sent[1])

    api.patch(f"allowances/{owner.username}/", daily_cost=0)
    api.patch(f"allowances/{colleague.username}/", concurrent_runs=1)
    owner.refused(429, "POST", path, {"input": "Hi"})
    waiting = colleague.wait_for(colleague.send(session, script(call("ask_always", probe=unique()))), "waiting")
    elsewhere = f"sessions/{colleague.new_session()['id']}/runs/"
    assert colleague.refused(429, "POST", elsewhere, {"input": "Hi"})["code"] == "concurrent_runs"
    colleague.cancel(waiting)


def test_the_title_after_their_run_is_on_their_bill(agent, api, new_user, share):
    owner = new_user()
    api.patch(f"allowances/{owner.username}/", daily_cost=0)
    session = owner.new_session(agent=agent, title="")
    colleague = share(owner, session, new_user())
    run = colleague.ask(session, "Hi")
    wait_until(lambda: owner.session(session)["title"])
    (spent,) = owner.rows("usage/", by="user", session=session["id"])
    assert spent["key"] == colleague.username
    assert spent["input_tokens"] > run["usage"]["input_tokens"]


def test_a_share_opens_neither_the_projects_agents_nor_the_owners_memories(api, team, new_user, share):
    prompt, fact = unique("prompt"), unique("fact")
    agent = api.new_agent(project=team.name, tools=["remember"], instructions=prompt)
    owner = team.join("operator")
    owner.ask(owner.new_session(agent=agent), script(call("remember", fact=fact)))
    session = owner.new_session(agent=agent)
    owner.ask(session, "Hi")
    guest, viewer = share(owner, session, new_user()), share(owner, session, team.join("viewer"))
    here, turn = f"sessions/{session['id']}/", f"/turns/{owner.turns(session)[0]['id']}/"

    def found(person):
        pages = [person.browser.get(path) for path in (turn, f"{turn}request.json")]
        pages += [person.request("GET", here + path) for path in ("export/", "export/?format=markdown", "turns/")]
        assert {page.status_code for page in pages} == {200}
        return [text for text in (prompt, fact) if any(text in page.text for page in pages)]

    assert [found(each) for each in (owner, viewer, guest)] == [[prompt, fact], [prompt], []]
    viewer.refused(403, "POST", f"{here}runs/", {"input": "Hi", "agent": team.agent})
    draft = api.post(f"agents/{agent}/versions/", instructions="Not yet live.")["version"]
    guest.refused(403, "POST", f"{here}runs/", {"input": "Hi", "agent_version": draft})
    assert viewer.ask(session, "Hi", agent=agent, agent_version=1)["status"] == "completed"


def test_an_end_user_is_no_author_and_learns_no_name(agent, api, new_user, share):
    with api.end_user(None, agent) as customer:
        session = customer.new_session(agent=agent)
        customer.ask(session, "Where is my parcel?")
        colleague = share(api, session, new_user())
        colleague.ask(session, "I will look.")
        assert authors(api, session) == [None, colleague.username]
        seen = [customer.messages(session), customer.events(session), customer.rows("runs/")]
        assert "I will look." in str(seen)
        assert colleague.username not in str(seen)


def test_losing_a_share_closes_the_socket_and_cancels_a_waiting_run(agent, api, new_user, share):
    session = api.new_session(agent=agent)
    colleague = share(api, session, new_user())
    run = colleague.send(session, script(call("ask_always", probe=unique())))
    with colleague.websocket(session) as events:
        events.until("run.waiting")
        api.delete(f"sessions/{session['id']}/shares/{colleague.username}/")
        with pytest.raises(ConnectionClosed, match="4403"):
            list(events)
    assert api.wait_for(run, "cancelled")["end_reason"] == "revoked"
    assert api.refused(409, "POST", f"runs/{run['id']}/retry/", {})["code"] == "sender_revoked"
    assert api.rows(f"sessions/{session['id']}/shares/") == []


def test_a_push_needs_the_senders_own_right_and_bears_their_name(api, team, new_user, share, tmp_path):
    owner, operator = team.join("operator"), team.join("operator")
    session = owner.new_session(agent=team.agent)
    guest, body = share(owner, session, new_user()), {"branch": "agent/fix", "message": "Fix"}
    with GitServer(tmp_path) as server:
        remote = Project(api, server, project=team.name)
        assert remote.clone(session, owner)["status"] == "completed"
        remote.put(session, "a.txt", b"two\n")
        guest.refused(403, "POST", f"sessions/{session['id']}/push/", body)
        assert operator.wait_for(operator.post(f"sessions/{session['id']}/push/", **body))["status"] == "completed"
        assert git(remote.bare, "log", "-1", "--format=%an", "agent/fix").strip() == operator.username
