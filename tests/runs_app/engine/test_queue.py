from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.runs_app.builtin_tools.steps import child_runs, turn, upload, use
from tests.support.scripts import call, calls, fail, hold, say, script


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


@pytest.mark.parametrize("stop", ["cancel", "interrupt"])
def test_texts_behind_a_stopped_run_stay_in_order_until_they_are_sent_or_dismissed(api, session, probe, stop):
    def unsent():
        return {run["input"]: run for run in api.rows(f"sessions/{session['id']}/unsent/")}

    run = api.send(session, script(say("A", hold(probe), "B")))
    probe.wait_reached()
    for text, on_busy in (("one", "steer"), ("two", "queue"), ("three", "steer"), ("four", "queue")):
        api.send(session, text, on_busy=on_busy)
    if stop == "cancel":
        api.cancel(run)
    api.ask(session, script("Other"), on_busy="interrupt")
    kept = unsent()
    assert list(kept) == ["one", "two", "three", "four"]
    api.wait_for(api.retry(kept["two"]), "completed")
    assert api.refused(409, "POST", f"runs/{kept['two']['id']}/retry/", {})["code"] == "already_retried"
    for _ in range(2):
        api.post(f"runs/{kept['three']['id']}/dismiss/")
    assert list(unsent()) == ["one", "four"]


def test_a_priority_can_be_lowered_and_passes_to_subagents_and_retries(api, session):
    play = script(calls(use("task", agent="tester", prompt=script("Child"))), fail(400))
    run = api.wait_for(api.send(session, play, priority=-5), "failed")
    assert [each["priority"] for each in (run, *child_runs(api, session), api.retry(run))] == [-5] * 3
    refusal = api.refused(400, "POST", f"sessions/{session['id']}/runs/", {"input": "Me first", "priority": 1})
    assert "priority" in refusal["fields"]


def test_retry_takes_the_agents_raised_budget(api):
    agent = api.new_agent(tools=["add"], budget={"max_turns": 1})
    run = api.ask(api.new_session(agent=agent), script(*(call("add", a=place, b=1) for place in range(4))))
    api.patch(f"agents/{agent}/", budget={"max_turns": 10})
    assert (run["detail"], api.wait_for(api.retry(run))["status"]) == ("max_turns", "completed")


def test_an_input_may_be_attachments_alone_but_not_nothing(api, session, each_model):
    upload(api, session, "a.txt", b"Read me")
    assert api.ask(session, "", attachments=["a.txt"], model=each_model)["status"] == "completed"
    assert "input" in api.refused(400, "POST", f"sessions/{session['id']}/runs/", {"input": ""})["fields"]


def test_a_disabled_accounts_runs_and_subagents_stop(api, lab, probe):
    owner = lab.user()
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


def test_a_disabled_accounts_waiting_run_and_schedule_stop(api, lab, probe):
    owner = lab.user()
    run = owner.ask(owner.new_session(), script(call("ask_always", probe=probe)))
    schedule = owner.post("schedules/", name="Yearly", cron="0 0 1 1 *", agent="tester", input="Go")
    path = f"schedules/{schedule['id']}/"
    turn(api, api.new_session(), use("set_active", username=owner.username, active=False))
    assert api.wait_for(run, "cancelled")["end_reason"] == "disabled"
    turn(api, api.new_session(), use("fire", schedule=schedule["id"]))
    turn(api, api.new_session(), use("set_active", username=owner.username, active=True))
    assert (owner.get(path)["last_error"], owner.get(path)["last_session"]) == (
        "The schedule's owner is disabled.",
        None,
    )
    assert probe.trace == []


def test_deleting_a_session_while_a_capped_user_sends_to_its_fork(cluster):
    api = cluster.api
    api.patch("allowances/ada/", daily_cost=1000)
    with ThreadPoolExecutor(2) as pool:
        for _ in range(10):
            fork = api.fork(parent := api.new_session())
            for request in [pool.submit(api.delete, f"sessions/{parent['id']}/"), pool.submit(api.send, fork, "Hi")]:
                request.result()
            assert api.session(fork)["parent"] is None
