from tests.support.probes import unique
from tests.support.scripts import call, fail, say, script


def ids(rows):
    return [row["id"] for row in rows]


def test_a_new_session_is_idle_at_an_empty_root(api):
    response = api.request("POST", "sessions/", {"agent": "tester", "title": "Mine", "metadata": {"ticket": [1]}})
    session = response.json()
    expected = {"owner": "ada", "title": "Mine", "model": "chat", "status": "idle", "state": {}, "source": "api"}
    expected |= {"parent": None, "forked_from": None, "metadata": {"ticket": [1]}}
    assert (response.status_code, {name: session[name] for name in expected}) == (201, expected)
    assert session["usage"] == {"input_tokens": 0, "output_tokens": 0, "cost": 0}
    assert [(row["id"], row["parent"]) for row in api.snapshots(session)] == [(session["head"], None)]
    assert api.messages(session) == []


def test_a_session_follows_its_agents_model_until_it_has_its_own(api):
    session = api.new_session(agent=(agent := api.new_agent()))
    path = f"sessions/{session['id']}/"
    api.patch(f"agents/{agent}/", model="claude")
    assert api.get(path)["model"] == "claude"
    assert api.patch(path, model="gemini")["model"] == api.patch(path, title="Other")["model"] == "gemini"
    assert api.patch(path, model=None)["model"] == "claude"
    api.patch(path, model="gemini")
    assert api.patch(path, agent="tester")["model"] == "chat"


def test_sessions_are_listed_newest_first_and_can_be_filtered(api):
    agent, word = api.new_agent(), unique()
    titled, spoken = api.new_session(agent=agent, title=f"100% {word}"), api.new_session(agent=agent, model="claude")
    api.ask(spoken, f"About {word}")
    api.post(f"sessions/{titled['id']}/end/")

    def found(**query):
        return ids(api.rows("sessions/", agent=agent, **query))

    assert found() == found(q=word.upper()) == ids([spoken, titled])
    assert found(q="100%") == found(status="ended") == found(model="chat") == ids([titled])
    assert found(model="claude") == ids([spoken])
    assert ids([api.fork(spoken)]) == found(parent=spoken["id"])


def test_runs_are_listed_newest_first_and_can_be_filtered(api, session):
    failed, answered = api.ask(session, script(fail(400))), api.ask(session, script("ok"))
    assert api.get("runs/", limit=2)["results"] == [answered, failed]
    for query in ({"status": "failed"}, {"end_reason": "model_error"}):
        assert api.get("runs/", **query)["results"][0] == failed
    assert api.rows(f"sessions/{session['id']}/runs/") == [failed, answered]


def test_every_list_reads_the_same_in_small_pages(api, session):
    for _ in range(3):
        api.ask(session, script(call("put_file", path=unique(), text="x"), "Done."))
    paths = [
        f"sessions/{session['id']}/{kind}/" for kind in ("messages", "runs", "turns", "snapshots", "events", "files")
    ]
    for path, query in [*((path, {}) for path in paths), ("tool-calls/", {"session": session["id"]})]:
        assert len(api.get(path, limit=2, **query)["results"]) == 2
        assert api.rows(path, limit=2, **query) == api.get(path, limit=500, **query)["results"]


def test_a_new_row_does_not_shift_the_next_page(api):
    agent = api.new_agent()
    oldest, _ = api.new_session(agent=agent), api.new_session(agent=agent)
    first = api.get("sessions/", agent=agent, limit=1)
    api.new_session(agent=agent)
    assert api.get(first["next"]) == {"results": [oldest], "next": None}


def test_an_ended_session_has_its_run_cancelled_refuses_more_and_can_be_forked(api, session, probe):
    run = api.send(session, script(say("Never", wait=probe)))
    probe.wait_reached()
    assert api.post(f"sessions/{session['id']}/end/")["status"] == "ended"
    assert (api.wait_for(run)["status"], api.session(session)["status"]) == ("cancelled", "ended")
    for path, body in ((f"sessions/{session['id']}/runs/", {"input": "Hi"}), (f"runs/{run['id']}/retry/", {})):
        assert api.refused(409, "POST", path, body)["code"] == "session_ended"
    assert api.ask(api.fork(session), script("ok"))["output"] == "ok"
