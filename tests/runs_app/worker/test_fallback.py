from tests.runs_app.worker.events import data_of, errands_done
from tests.support.scripts import say, script
from tests.support.waiting import wait_until

HASTY = {"retry_seconds": 0}


def answerer(api, session):
    assert api.ask(session, "Hi", budget=HASTY)["status"] == "completed"
    return api.turns(session)[-1]["model"]


def test_a_chain_hands_over_after_three_attempts_and_records_who_answered(site, api, receiver):
    receiver.answer = lambda body: 503
    second = site.new_model(model_id="second-down", fallback="chat")
    first = site.new_model(base_url=receiver.url, fallback=second)
    session = api.new_session(model=first, title="Chain")
    assert api.ask(session, script("From the spare."))["output"] == "From the spare."
    assert len(receiver.requests) == 3
    assert [(e["from"], e["to"]) for e in data_of(api, session, "model.fell_back")] == [
        (first, second),
        (second, "chat"),
    ]
    assert [turn["model"] for turn in api.turns(session)] == ["chat"]
    assert "circle" in api.refused(400, "PATCH", f"models/{second}/", {"fallback": first})["fields"]["fallback"][0]


def test_a_summary_records_the_fallback_that_wrote_it(site, api):
    model = site.new_model(model_id="first-down", fallback="chat")
    session = api.new_session(agent=api.new_agent(model=model, budget=HASTY), title="Summed up")
    api.ask(session, "Hi")
    api.wait_for(api.post(f"sessions/{session['id']}/compact/"), "completed")
    assert api.turns(session)[-1]["model"] == "chat"


def open_circuit(site, receiver):
    receiver.answer = lambda body: 503
    session = site.api.new_session(model=site.new_model(base_url=receiver.url, fallback="chat"))
    assert [answerer(site.api, session) for _ in range(3)] == ["chat"] * 3
    receiver.answer = lambda body: "Back."
    return session


def test_the_circuit_opens_after_three_failed_calls(site, api, receiver):
    session = open_circuit(site, receiver)
    assert (answerer(api, session), len(receiver.requests)) == ("chat", 3)
    assert "circuit is open" in data_of(api, session, "model.fell_back")[-1]["reason"]


def test_a_turn_and_no_errand_probes_an_open_circuit_and_closes_it(lab, receiver):
    api, session = lab.api, open_circuit(lab, receiver)
    untitled = api.new_session(model=session["model"], title="")
    api.ask(untitled, "Hi", model="chat")
    assert (errands_done(api, untitled), len(receiver.requests)) == ([("title", "completed")], 3)
    wait_until(lambda: answerer(api, session) == session["model"])
    api.ask(untitled := api.new_session(model=session["model"], title=""), "Hi", model="chat")
    errands_done(api, untitled)
    assert api.session(untitled)["title"] == "Back"


def test_bad_requests_and_cancels_do_not_open_the_circuit(site, api, model_server, probe):
    model = site.new_model(fallback="chat")
    session = api.new_session(model=model, title="Closed")
    for number in range(3):
        assert api.ask(session, script(say(status=400)))["end_reason"] == "model_error"
        run = api.send(session, script(say("Never", wait=probe)))
        probe.wait_reached(number + 1)
        api.cancel(run)
    api.ask(session, script("Here."))
    assert (api.turns(session)[-1]["model"], data_of(api, session, "model.fell_back")) == (model, [])


def test_a_model_without_a_fallback_is_always_tried(site, api, receiver):
    session = api.new_session(model=(model := site.new_model(base_url=receiver.url)), title="Alone")
    receiver.answer = lambda body: 503
    assert [api.ask(session, "Hi", budget=HASTY)["end_reason"] for _ in range(4)] == ["model_error"] * 4
    receiver.answer = lambda body: "Back."
    assert answerer(api, session) == model
