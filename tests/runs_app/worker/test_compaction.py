import json

import pytest

from tests.runs_app.worker.events import data_of
from tests.support.scripts import call, calls, invocation, script
from tests.support.site import MODELS

pytestmark = pytest.mark.slow

SUMMARY = "Summary of the conversation so far"
NOTES = "You write the notes"


@pytest.fixture
def small(site, api):
    """Makes a model that refuses more than `real` tokens, and claims the window `said`."""
    prices = {"input_price": 1, "output_price": 2}
    return lambda real, said, provider="openai-compatible": site.new_model(
        provider, model_id=f"small-window-{real}", context_window=said, **prices
    )


@pytest.fixture
def start(api):
    return lambda model: api.new_session(agent=api.new_agent(model=model, tools=["echo"]), title="Long")


def work(turns, size=600):
    echo = invocation("echo", {"text": "{step}.", "times": size // 2})
    return script(calls(echo, echo, repeat=turns), "Done.", by_request=True)


def compactions(api, session):
    return len(data_of(api, session, "session.compacted"))


def compact(api, session):
    return api.wait_for(api.post(f"sessions/{session['id']}/compact/"), "completed")


def test_a_run_is_compacted_before_it_overflows_and_keeps_its_input(api, small, start, model_server, each_model):
    session = start(small(3000, 3000, MODELS[each_model]))
    run = api.ask(session, text := work(12))
    assert run["output"] == "Done."
    assert 1 <= compactions(api, session) <= 4
    requests = model_server.requests(text)
    assert {seen["status"] for seen in requests} == {200}
    assert SUMMARY in (last := json.dumps(requests[-1]["body"]))
    assert f"!count {text.tag} [" in last
    assert "11.11." in last
    assert len(api.messages(session)) == 1 + 12 * 3 + 1


@pytest.mark.parametrize("said", [None, 100_000], ids=["unknown", "wrong"])
def test_an_overflow_error_brings_a_compaction(api, small, start, model_server, each_model, said):
    session = start(small(3000, said, MODELS[each_model]))
    assert api.ask(session, text := work(8))["output"] == "Done."
    assert 1 <= compactions(api, session) <= sum(seen["status"] == 400 for seen in model_server.requests(text))


def test_tool_schemas_count_towards_the_window(api, small, model_server):
    session = api.new_session(model=small(3000, 3000), title="Many tools")
    assert api.ask(session, text := work(8, size=200))["output"] == "Done."
    assert compactions(api, session)
    assert {seen["status"] for seen in model_server.requests(text)} == {200}


def test_a_requested_compaction_is_paid_for_and_serves_later_turns_and_forks(site, api, start, receiver):
    receiver.answer = lambda body: "The gist." if NOTES in body else "Noted."
    session = start(site.new_model(base_url=receiver.url))
    compact(api, session)
    assert not receiver.requests
    runs = [api.ask(session, f"Message {number}.") for number in range(10)]
    history = api.texts(session)
    assert compact(api, session)["usage"]["input_tokens"] == 100
    assert api.texts(session) == history
    assert data_of(api, session, "session.compacted")[0]["summary"] == "The gist."
    for branch in (api.fork(session), session):
        api.ask(branch, "And now?")
        sent = receiver.bodies()[-1]
        assert "The gist." in sent
        assert [number for number in range(10) if f"Message {number}." in sent] == [6, 7, 8, 9]
    api.ask(api.fork(session, snapshot=runs[2]["snapshot"]), "And then?")
    assert "Message 0." in receiver.bodies()[-1]
    assert SUMMARY not in receiver.bodies()[-1]
    assert len(receiver.bodies(NOTES)) == 1


@pytest.mark.parametrize("said", [1500, None], ids=["known", "unknown"])
def test_a_switch_to_a_much_smaller_window_reads_everything_in_chunks(api, small, start, model_server, said):
    session = start("chat")
    marks = [f"{session['id']}-{number}" for number in range(8)]
    api.ask(session, script(*(call("echo", text=f"{mark} ", times=350) for mark in marks), call("echo", text="."), "."))
    assert api.ask(session, "Go on.", model=small(1500, said))["status"] == "completed"
    assert compactions(api, session) == 1
    for mark in marks:
        read = [seen for seen in model_server.requests(f"{mark} {mark}") if seen["model"] == "small-window-1500"]
        assert any(seen["status"] == 200 for seen in read)


def test_a_summary_too_long_for_a_new_window_is_summed_up_again(site, api, small, start, receiver, model_server):
    mark = f"middle-{receiver.server_port}"
    receiver.answer = lambda body: f"{'word ' * 1000}{mark}{' word' * 1000}" if NOTES in body else "Noted."
    session = start(site.new_model(base_url=receiver.url))
    api.ask(session, "Hello.")
    compact(api, session)
    assert api.ask(session, "Go on.", model=small(1500, 1500))["status"] == "completed"
    assert [seen["status"] for seen in model_server.requests(mark)] == [200]


@pytest.mark.parametrize("said", [3000, None], ids=["known", "unknown"])
def test_a_huge_result_or_input_never_breaks_the_session(api, small, start, model_server, said):
    session = start(small(3000, said))
    assert api.ask(session, work(1, size=50_000))["output"] == "Done."
    run = api.ask(session, f"{session['id']} " * 50_000)
    assert (run["status"], run["end_reason"]) == ("failed", "context_overflow")
    assert api.ask(session, script("Still here."))["output"] == "Still here."
    assert len(model_server.requests(session["id"])) < 20


def test_an_input_that_fills_the_window_does_not_compact_every_turn(api, small, start):
    session = start(small(100_000, 3000))
    assert api.ask(session, work(12, size=2) + " padding" * 1500)["output"] == "Done."
    assert compactions(api, session) <= 4
