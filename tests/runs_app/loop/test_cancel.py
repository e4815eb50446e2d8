import pytest

from tests.support.scripts import call, fail, hold, say, script
from tests.support.waiting import wait_until


def test_cancel_before_the_first_word_closes_the_request(api, session, model_server, probe, each_model):
    run = api.send(session, text := script(say("Never", wait=probe)), model=each_model)
    probe.wait_reached()
    run = api.cancel(run)
    assert (run["status"], run["end_reason"], api.texts(session, "assistant")) == ("cancelled", "user", [])
    model_server.wait_closed(text)
    assert api.ask(session, script("ok"), model=each_model)["output"] == "ok"


def test_cancel_on_a_silent_stream_keeps_what_was_shown(api, session, model_server, probe, each_model):
    run = api.send(session, text := script(say("Half ", hold(probe), "never", think="Hm.")), model=each_model)
    with api.stream(f"runs/{run['id']}/stream/") as events:
        events.until("text.delta")
    assert api.cancel(run)["status"] == "cancelled"
    model_server.wait_closed(text)
    kept, head = api.messages(session)[-1], api.snapshots(session)[-1]
    assert (kept["text"], kept["thinking"], kept["interrupted"]) == ("Half ", "Hm.", True)
    assert (head["id"], head["status"]) == (api.session(session)["head"], "cancelled")
    assert api.ask(session, script("ok"), model=each_model)["output"] == "ok"


@pytest.mark.parametrize("tool", ["unsafe", "unsafe_async"])
def test_cancel_in_a_tool_says_that_it_may_have_taken_effect(api, session, probe, tool):
    run = api.send(session, script(call(tool, probe=probe, block=True)))
    probe.wait_reached()
    assert api.cancel(run)["status"] == "cancelled"
    probe.open()
    assert api.ask(session, script("ok"), model="claude")["output"] == "ok"
    (made,) = api.tool_calls(run)
    assert made["status"] == "cancelled"
    assert "may have taken effect" in made["result"]


def test_cancel_cuts_the_pause_between_retries_short(api, session, model_server):
    run = api.send(session, text := script(fail(429, retry_after=100)))
    model_server.wait_closed(text)
    assert api.cancel(run)["status"] == "cancelled"


def test_cancel_of_a_queued_run_leaves_the_active_one_alone(api, session, probe):
    active, queued = api.send(session, script(say("First", wait=probe))), api.send(session, "Second")
    queued = api.cancel(queued)
    assert (queued["end_reason"], queued["started_at"], queued["input"]) == ("user", None, "Second")
    probe.open()
    assert api.wait_for(active)["output"] == "First"
    assert "Second" not in api.texts(session)


def test_cancel_is_harmless_on_a_run_that_has_ended(api, session):
    run, events = api.ask(session, "Hi"), api.events(session)
    assert (api.cancel(run), api.events(session)) == (run, events)


def test_a_cancel_that_races_the_start_ends_the_run_once(api, session):
    runs = [api.cancel(api.send(session, "Hi")) for _ in range(8)]
    ended = [event["data"] for event in api.events(session) if event["type"] == "run.ended"]
    assert (ended, api.session(session)["status"]) == (runs, "idle")


def test_cancelling_a_session_ends_its_active_and_queued_runs(api, session, probe):
    runs = [api.send(session, script(say("First", wait=probe))), api.send(session, "Second")]
    assert api.request("POST", f"sessions/{session['id']}/cancel/").status_code == 202
    assert [api.wait_for(run)["status"] for run in runs] == ["cancelled", "cancelled"]
    assert api.session(session)["status"] == "idle"


def test_cancel_between_attempts_keeps_what_the_last_one_showed(api, session, model_server):
    run = api.send(session, text := script(say("Half", cut="abrupt")))
    wait_until(lambda: len(model_server.requests(text)) >= 2)
    api.cancel(run)
    assert api.texts(session, "assistant") == ["Half"]


def test_a_run_that_got_a_file_while_it_asked_for_more_turns_can_be_retried(api, session):
    run = api.ask(session, script(call("add", a=1, b=1), "Done."), budget={"soft_turns": 1})
    assert api.http.put(f"sessions/{session['id']}/files/late.txt", content=b"late").status_code == 201
    api.cancel(run)
    assert api.wait_for(api.retry(run))["output"] == "Done."
    assert [file["path"] for file in api.rows(f"sessions/{session['id']}/files/")] == ["late.txt"]
