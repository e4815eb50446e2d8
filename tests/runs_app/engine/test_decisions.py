from tests.runs_app.builtin_tools.steps import use
from tests.support.scripts import call, calls, script
from tests.support.waiting import wait_until


def waiting_call(api, run):
    (made,) = api.tool_calls(api.wait_for(run, "waiting"), status="waiting")
    return made


def test_a_decision_holds_only_for_the_wait_that_it_names(api, session, probe):
    run = api.send(session, script(call("vanish", probe=probe)))
    path = f"tool-calls/{waiting_call(api, run)['id']}/decide/"
    for wait in ({"waiting_for": "approval"}, {"waiting_for": "unknown_outcome", "wait_number": 2}):
        api.post(path, decision="approve", **wait)
        waiting_call(api, run)
        assert api.refused(409, "POST", path, {"decision": "approve", **wait})["code"] == "wait_changed"
    assert len(probe.trace) == 2
    denied = api.post(path, decision="deny", wait_number=3)
    assert (denied["status"], denied["caveat"]) == ("denied", "interrupted")


def test_a_note_with_an_approval_is_kept_and_reaches_the_model(api, session, probe, model_server, each_model):
    play = script(call("ask_always", probe=probe), "Done.")
    run = api.send(session, play, model=each_model)
    assert api.decide(waiting_call(api, run), "approve", text="Only this once.")["note"] == "Only this once."
    assert api.wait_for(run, "completed")["output"] == "Done."
    assert "Only this once." not in api.tool_calls(run)[0]["result"]
    assert "approved ask_always with this note: Only this once." in str(model_server.requests(play)[-1])


def test_a_note_outlasts_a_cancel_and_a_retry(api, session, probe):
    run = api.send(session, script(calls(use("ask_always", probe=probe), use("ask_always", probe=probe))))
    first, _ = api.tool_calls(api.wait_for(run, "waiting"))
    api.decide(first, "approve", text="Mind the limit.")
    probe.wait_reached()
    api.cancel(api.wait_for(run, "waiting"))
    api.decide(waiting_call(api, again := api.retry(run)), "deny")
    api.wait_for(again, "completed")
    assert api.texts(session, "user")[1:] == ["The user approved ask_always (call 1) with this note: Mind the limit."]


def test_a_note_on_the_budget_reaches_the_model(api, session):
    run = api.send(session, script(call("add", a=1, b=1), "Done."), budget={"soft_turns": 1})
    api.decide(waiting_call(api, run), "approve", text="Be brief.")
    api.wait_for(run, "completed")
    assert api.texts(session, "user")[-1].endswith("note: Be brief.")


def test_a_denied_result_is_said_to_be_withheld(api, session):
    denied = api.decide(waiting_call(api, api.send(session, script(call("screened")))), "deny")
    assert (denied["result"], denied["caveat"]) == ("The call ran, but its result is withheld.", "withheld")


def test_a_released_failure_stays_failed_also_after_a_retry(api, session):
    run = api.cancel(api.ask(session, script(call("screened", fails=True))))
    released = api.decide(waiting_call(api, api.retry(run)), "approve")
    assert (released["status"], released["result"]) == ("failed", "It broke.")


def test_a_result_that_a_person_gave_and_a_replayed_one_say_so(api, session, probe):
    run = api.send(session, script(call("ask_always", probe=probe)))
    assert api.decide(waiting_call(api, run), "answer", text="By hand.")["caveat"] == "answered"
    replay = api.wait_for(api.post(f"runs/{api.wait_for(run)['id']}/replay/"), "completed")
    assert [(made["result"], made["caveat"]) for made in api.tool_calls(replay)] == [("By hand.", "replayed")]
    assert probe.trace == []


def test_a_cancel_says_which_calls_may_have_run_and_a_retry_starts_clean(api, session, probe):
    three = calls(use("unsafe", probe=probe, block=True), use("screened"), use("ask_always", probe=probe))
    run = api.send(session, script(three))
    probe.wait_reached()
    wait_until(lambda: len(api.tool_calls(run, status="waiting")) == 2, "the held result")
    api.cancel(run)
    probe.open()
    assert [(made["caveat"], made["result"]) for made in api.tool_calls(run)] == [
        ("interrupted", "The call was interrupted before it finished. It may have taken effect."),
        ("withheld", "The call ran, but its result is withheld."),
        (None, "The call was cancelled before it started."),
    ]
    again = api.wait_for(api.retry(run), "waiting")
    assert [made["caveat"] for made in api.tool_calls(again)] == [None] * 3
    api.cancel(again)
    assert [made["caveat"] for made in api.tool_calls(again)] == ["interrupted", "withheld", None]


def test_a_note_outlasts_a_retry_in_a_fork(api, session):
    run = api.send(session, script(calls(use("screened"), use("screened"))))
    api.decide(api.tool_calls(api.wait_for(run, "waiting"))[0], "approve", text="Keep it short.")
    api.cancel(run)
    fork = api.fork(session)
    api.decide(waiting_call(api, again := api.retry(run, session=fork["id"])), "deny")
    api.wait_for(again, "completed")
    assert api.texts(fork, "user")[-1].endswith("Keep it short.")
