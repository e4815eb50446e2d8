from collections import Counter
from functools import partial

import pytest

from tests.runs_app.worker.checks import assert_sound, at_once, wait_idle, waiting_call
from tests.support.probes import Probe
from tests.support.scripts import call, hold, say, script


@pytest.fixture
def busy(api, session, probe):
    """A run whose answer stops half way until the probe opens."""
    run = api.send(session, script(say("Half ", hold(probe), "done.")))
    with api.stream(f"runs/{run['id']}/stream/") as events:
        events.until("text.delta")
    return run


def test_a_steer_joins_the_run_before_its_next_turn(api, session, busy, probe):
    assert api.send(session, script("Steered."), on_busy="steer")["id"] == busy["id"]
    probe.open()
    assert api.wait_for(busy)["output"] == "Steered."
    assert api.texts(session, "assistant") == ["Half done.", "Steered."]


def test_a_steer_for_a_waiting_run_comes_after_the_calls_result(api, session, probe):
    run = api.ask(session, script(call("ask_always", probe=probe)))
    api.send(session, "And also this.", on_busy="steer")
    api.decide(waiting_call(api, run), "approve")
    api.wait_for(run)
    assert [message["role"] for message in api.messages(session)] == ["user", "assistant", "tool", "user", "assistant"]


def test_a_steer_that_a_cancel_overtakes_can_be_retried(api, session, busy):
    api.send(session, steer := script("Steered."), on_busy="steer")
    api.cancel(busy)
    _, left = api.rows(f"sessions/{session['id']}/runs/")
    assert (left["input"], left["end_reason"]) == (steer, "predecessor")
    assert api.wait_for(api.retry(left))["output"] == "Steered."


def test_an_interrupt_cancels_and_then_runs(api, session, busy):
    assert api.ask(session, script("Instead."), on_busy="interrupt")["output"] == "Instead."
    assert api.run(busy)["end_reason"] == "superseded"
    assert api.texts(session, "assistant") == ["Half ", "Instead."]


def test_a_withdrawn_message_leaves_the_others_in_line(api, session, busy, probe):
    _, second, third = (api.send(session, text) for text in ("one", "two", "three"))
    assert api.post(f"runs/{second['id']}/withdraw/")["status"] == "cancelled"
    api.refused(409, "POST", f"runs/{busy['id']}/withdraw/", {})
    probe.open()
    api.wait_for(third)
    assert api.texts(session, "user")[1:] == ["one", "three"]


def test_of_racing_inputs_that_reject_a_busy_session_one_is_accepted(api, session, probe):
    body = {"input": script(say(hold(probe))), "on_busy": "reject"}
    answers = at_once(*[partial(api.request, "POST", f"sessions/{session['id']}/runs/", body)] * 6)
    assert sorted(answer.status_code for answer in answers) == [202] + [409] * 5


def test_a_withdrawal_that_races_the_start_either_wins_or_is_refused(api):
    for _ in range(6):
        session, probe = api.new_session(), Probe()
        api.send(session, script(say(hold(probe), "Done.")))
        queued = api.send(session, "Maybe.")
        probe.wait_reached()
        probe.open()
        answer = api.request("POST", f"runs/{queued['id']}/withdraw/", {})
        wait_idle(api, session)
        assert api.texts(session, "user")[1:] == {200: [], 409: ["Maybe."]}[answer.status_code]


@pytest.mark.parametrize("modes", [["steer"] * 6, ["steer", "queue"] * 3, ["steer", "queue", "interrupt"] * 2])
def test_no_input_is_lost_or_doubled_however_they_race(api, session, modes):
    """Each is sent twice with one key, and is then in the history or else the input of a run that can be retried."""
    path, sent = f"sessions/{session['id']}/runs/", []

    def talk(name, mode):
        for number in range(4):
            sent.append(text := f"{name}.{number}")
            answer = api.request("POST", path, {"input": text, "on_busy": mode}, headers={"Idempotency-Key": text})
            assert answer.status_code == 202

    at_once(*[partial(talk, name, mode) for name, mode in enumerate(modes)] * 2)
    wait_idle(api, session)
    set_aside = [run["input"] for run in api.rows(path) if not run["started_at"]]
    assert Counter(api.texts(session, "user") + set_aside) == Counter(set(sent))
    assert "interrupt" in modes or not set_aside
    assert_sound(api, session)
