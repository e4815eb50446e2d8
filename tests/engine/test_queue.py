from tests.support.scripts import call, calls, fail, hold, say, script
from tests.work.steps import turn, upload, use


def test_retry_takes_a_raised_budget_and_keeps_the_other_limits(api, session):
    steps = [call("add", a=place, b=1) for place in range(6)]
    run = api.ask(session, script(*steps), budget={"max_turns": 1, "soft_turns": 4})
    again = api.wait_for(api.retry(run, budget={"max_turns": 10}), "waiting")
    assert (run["detail"], again["turns"]) == ("max_turns", 4)


def test_a_fork_of_a_stopped_run_is_retried_with_the_results_that_it_had(api, session, probe):
    both = calls(use("add", a=1, b=2), use("ask_always", probe=probe))
    run = api.cancel(api.ask(session, script(both, "Done.")))
    fork = api.fork(session)
    again = api.wait_for(api.retry(run, session=fork["id"]), "waiting")
    api.decide(api.tool_calls(again, status="waiting")[0], "deny")
    assert (api.wait_for(again, "completed")["session"], again["retry_of"]) == (fork["id"], run["id"])
    assert api.texts(fork, "tool") == ["3", "The user denied this call."]
    assert api.session(session)["head"] == run["snapshot"]


def test_a_run_is_retried_only_in_a_session_that_stands_where_it_stopped(api, session):
    path = f"runs/{api.ask(session, script(fail(400)))['id']}/retry/"
    assert api.refused(409, "POST", path, {"session": api.new_session()["id"]})["code"] == "head_moved"
    api.refused(404, "POST", path, {"session": "nothing"})


def test_withdrawing_twice_is_harmless(api, session, probe):
    first = api.send(session, script(say("A", hold(probe), "B")))
    queued, last = api.send(session, "queued"), api.send(session, script("Last"))
    assert [api.post(f"runs/{queued['id']}/withdraw/")["status"] for _ in range(2)] == ["cancelled"] * 2
    probe.wait_reached()
    api.refused(409, "POST", f"runs/{first['id']}/withdraw/", {})
    probe.open()
    assert api.wait_for(last)["output"] == "Last"


def test_texts_behind_a_cancel_keep_the_order_in_which_they_came(api, session, probe):
    run = api.send(session, script(say("A", hold(probe), "B")))
    probe.wait_reached()
    for text, on_busy in (("one", "steer"), ("two", "queue"), ("three", "steer")):
        api.send(session, text, on_busy=on_busy)
    api.cancel(run)
    unsent = sorted(api.rows(f"sessions/{session['id']}/runs/")[1:], key=lambda each: each["created_at"])
    assert [each["input"] for each in unsent] == ["one", "two", "three"]


def test_an_input_may_be_attachments_alone_but_not_nothing(api, session, each_model):
    upload(api, session, "a.txt", b"Read me")
    assert api.ask(session, "", attachments=["a.txt"], model=each_model)["status"] == "completed"
    assert "input" in api.refused(400, "POST", f"sessions/{session['id']}/runs/", {"input": ""})["fields"]


def test_a_disabled_accounts_runs_and_subagents_stop(api, lab, probe):
    owner = lab.new_user()
    session = owner.new_session()
    child = use("task", agent="tester", prompt=script(say("A", hold(probe), "B")))
    run, queued = owner.send(session, script(calls(child))), owner.send(session, "Next")
    probe.wait_reached()
    turn(api, api.new_session(), use("set_active", username=owner.username, active=False))
    assert api.wait_for(run, "cancelled")["end_reason"] == "disabled"
    assert api.wait_for(queued, "cancelled")["started_at"] is None
    (subagent,) = api.rows("sessions/", parent=session["id"], all="true")
    api.wait_for(api.rows(f"sessions/{subagent['id']}/runs/")[0], "cancelled")
    assert api.refused(409, "POST", f"runs/{run['id']}/retry/", {})["code"] == "owner_disabled"
