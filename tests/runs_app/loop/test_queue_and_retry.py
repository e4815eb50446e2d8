from concurrent.futures import ThreadPoolExecutor

from tests.support.scripts import call, calls, fail, invocation, say, script
from tests.support.waiting import wait_until


def test_queued_input_joins_the_history_when_its_run_starts(api, session, probe):
    api.send(session, first := script(say("One", wait=probe)))
    probe.wait_reached()
    queued = [api.send(session, text) for text in ("Second", "Third")]
    assert [run["status"] for run in queued] == ["queued", "queued"]
    assert (api.texts(session), api.session(session)["status"]) == ([first], "running")
    probe.open()
    api.wait_for(queued[-1])
    assert api.texts(session) == [first, "One", "Second", "ok", "Third", "ok"]


def test_inputs_sent_at_once_run_one_at_a_time(api, session):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: api.ask(session, f"Input {number}"), range(6)))
    inputs = [run["input"] for run in api.rows(f"sessions/{session['id']}/runs/")]
    assert api.texts(session) == [text for said in inputs for text in (said, "ok")]


def test_reject_refuses_only_while_the_session_is_busy(api, session, probe):
    run = api.send(session, script(say("One", wait=probe)), on_busy="reject")
    error = api.refused(409, "POST", f"sessions/{session['id']}/runs/", {"input": "Hi", "on_busy": "reject"})
    assert (error["code"], len(api.rows(f"sessions/{session['id']}/runs/"))) == ("session_busy", 1)
    probe.open()
    assert api.wait_for(run)["output"] == "One"


def test_runs_behind_a_failed_one_are_cancelled_and_can_be_retried_once(api, session, probe):
    api.send(session, script(fail(400, "ok", wait=probe, times=1)))
    follower = api.send(session, "Second")
    probe.open()
    assert api.wait_for(follower, "cancelled")["end_reason"] == "predecessor"
    assert api.wait_for(api.retry(follower))["output"] == "ok"
    api.refused(409, "POST", f"runs/{follower['id']}/retry/")
    assert api.texts(session).count("Second") == 1


def test_a_run_sent_after_a_cancel_was_asked_for_is_not_cancelled_with_it(api, session, probe):
    run, follower = api.send(session, script(say("One", wait=probe))), api.send(session, "Second")
    probe.wait_reached()
    api.post(f"runs/{run['id']}/cancel/")
    assert api.ask(session, script("ok"))["output"] == "ok"
    assert api.run(follower)["end_reason"] == "predecessor"


def test_retry_drops_partial_text_keeps_finished_turns_and_may_change_the_model(api, session, probe):
    text = script(call("unsafe", probe=probe), say("Whole", cut="clean", times=1))
    failed = api.ask(session, text, budget={"retry_seconds": 0})
    retried = api.wait_for(api.retry(failed, model="claude"))
    assert (retried["output"], retried["input"], retried["retry_of"]) == ("Whole", text, failed["id"])
    assert (api.texts(session), len(probe.trace)) == ([text, "", "done", "Whole"], 1)
    assert (api.turns(session)[-1]["model"], api.run(failed)) == ("claude", failed)


def test_retry_keeps_finished_calls_and_asks_about_an_interrupted_unsafe_one(api, session, probe):
    both = calls(invocation("add", {"a": 1, "b": 2}), invocation("unsafe", {"probe": probe, "block": True}))
    run = api.send(session, script(both, "Done."))
    probe.wait_reached()
    wait_until(lambda: api.tool_calls(run, status="succeeded"))
    retried = api.wait_for(api.retry(api.cancel(run)), "waiting")
    finished, unknown = api.tool_calls(retried)
    assert (finished["result"], unknown["waiting_for"], len(probe.trace)) == ("3", "unknown_outcome", 1)


def test_retry_after_a_budget_goes_on_with_the_next_turn(api, session):
    run = api.ask(session, text := script(call("add", a=1, b=2), "Done."), budget={"max_turns": 1})
    assert api.wait_for(api.retry(run))["output"] == "Done."
    assert api.texts(session) == [text, "", "3", "Done."]


def test_only_a_stopped_run_at_the_head_can_be_retried(api, session):
    failed, completed = api.ask(session, script(fail(400, "Mended.", times=1))), api.ask(session, "Hi")
    assert api.refused(409, "POST", f"runs/{completed['id']}/retry/")["code"] == "not_retryable"
    assert api.refused(409, "POST", f"runs/{failed['id']}/retry/")["code"] == "head_moved"
    api.rewind(session, failed["snapshot"])
    assert api.wait_for(api.retry(failed))["output"] == "Mended."


def test_an_idempotency_key_makes_one_run_in_its_session(api, session):
    def send(session, text):
        headers = {"Idempotency-Key": "once"}
        return api.request("POST", f"sessions/{session['id']}/runs/", {"input": text}, headers=headers)

    with ThreadPoolExecutor(4) as pool:
        (run,) = set(pool.map(lambda _: send(session, "Hi").json()["id"], range(4)))
    assert send(session, "Something else").status_code == 409
    assert send(api.new_session(), "Hi").json()["id"] != run
