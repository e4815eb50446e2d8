from tests.support.scripts import call, hold, say, script


def test_a_run_adds_a_snapshot_for_its_input_and_one_for_each_turn(api, session):
    run = api.ask(session, script(call("add", a=1, b=2), "Done."))
    snapshots, turns = api.snapshots(session), api.turns(session)
    assert [row["parent"] for row in snapshots] == [None, *(row["id"] for row in snapshots[:-1])]
    assert [row["run"] for row in snapshots] == [None, *[run["id"]] * 3]
    assert [row["turn"] for row in snapshots] == [None, None, *(turn["id"] for turn in turns)]
    assert [len(api.messages(session, snapshot=row["id"])) for row in snapshots] == [0, 1, 3, 4]


def test_rewind_hides_a_branch_from_the_model_and_can_return_to_it(api, session, model_server):
    kept, left = api.ask(session, first := script("One")), api.ask(session, "Left behind")
    assert api.rewind(session, kept["snapshot"])["head"] == kept["snapshot"]
    api.ask(session, "Instead")
    assert api.texts(session) == [first, "One", "Instead", "ok"]
    assert "Left behind" not in str(model_server.requests(first)[-1]["body"])
    assert len(api.snapshots(session)) == 7
    api.rewind(session, left["snapshot"])
    assert api.texts(session) == [first, "One", "Left behind", "ok"]


def test_a_session_can_go_on_from_any_snapshot_on_any_provider(api, session, each_model):
    api.ask(session, script(call("add", a=1, b=2), "Done."))
    for snapshot in api.snapshots(session):
        api.rewind(session, snapshot)
        assert api.ask(session, script("Again."), model=each_model)["output"] == "Again."


def test_rewind_is_refused_while_busy_and_to_another_sessions_snapshot(api, session, probe):
    path = f"sessions/{session['id']}/rewind/"
    assert "snapshot" in api.refused(400, "POST", path, {"snapshot": api.new_session()["head"]})["fields"]
    api.send(session, script(say("Hi", wait=probe)))
    assert api.refused(409, "POST", path, {"snapshot": session["head"]})["code"] == "session_busy"


def test_a_fork_shares_the_history_starts_at_zero_and_goes_its_own_way(api, session):
    first, later = api.ask(session, "First"), api.ask(session, "Later")
    fork = api.fork(session, snapshot=first["snapshot"], model="claude", title="Other")
    assert (fork["parent"], fork["forked_from"], fork["head"]) == (session["id"], *[first["snapshot"]] * 2)
    assert (fork["model"], fork["title"], fork["usage"]["input_tokens"]) == ("claude", "Other", 0)
    assert (api.messages(fork), api.snapshots(fork)) == (api.messages(session)[:2], api.snapshots(session)[:3])
    api.ask(fork, "Elsewhere")
    assert (api.texts(fork, "user"), api.texts(session, "user")) == (["First", "Elsewhere"], ["First", "Later"])
    api.refused(400, "POST", f"sessions/{fork['id']}/rewind/", {"snapshot": later["snapshot"]})
    assert api.rewind(fork, session["head"])["head"] == session["head"]


def test_a_fork_in_mid_run_starts_from_the_head_and_leaves_the_run_alone(api, session, probe):
    run = api.send(session, text := script(say("One ", hold(probe), "two")))
    probe.wait_reached()
    fork = api.fork(session)
    assert api.ask(fork, script("Mine"))["output"] == "Mine"
    probe.open()
    assert api.wait_for(run)["output"] == "One two"
    assert (api.texts(fork)[0], api.texts(fork, "assistant")) == (text, ["Mine"])


def test_a_fork_of_a_fork_outlives_both_ancestors(api, session):
    first = api.ask(session, "First")
    child = api.fork(session)
    api.ask(child, "Second")
    grandchild, unshared = api.fork(child), api.ask(session, "Not shared")
    for ancestor in (session, child):
        api.delete(f"sessions/{ancestor['id']}/")
    api.ask(grandchild, "Third")
    assert (api.texts(grandchild, "user"), api.session(grandchild)["parent"]) == (["First", "Second", "Third"], None)
    assert api.get(f"snapshots/{first['snapshot']}/")["state"] == {}
    for path in (f"sessions/{session['id']}/", f"runs/{first['id']}/", f"snapshots/{unshared['snapshot']}/"):
        api.refused(404, "GET", path)


def test_sessions_are_listed_by_activity_if_asked(site):
    api = site.user()
    first, second, third = (api.new_session(title="Notes")["id"] for _ in range(3))
    api.ask(first, "Hello")
    for query in ({}, {"q": "notes"}):
        assert [row["id"] for row in api.rows("sessions/", limit=1, **query)] == [third, second, first]
        assert [row["id"] for row in api.rows("sessions/", limit=1, order="activity", **query)] == [
            first,
            third,
            second,
        ]
