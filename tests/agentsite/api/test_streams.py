import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.support.scripts import call, calls, hold, invocation, say, script


def stored(events):
    return [event for event in events if "seq" in event]


def test_a_streamed_run_sends_all_its_text_before_the_message_and_then_closes(api, session, each_model):
    body = {"input": script(say("A 🙂", " b\u2028", "c", think="Let me see.")), "model": each_model, "stream": True}
    with api.stream(f"sessions/{session['id']}/runs/", body) as events:
        events.until("turn.started")
        message = events.until("message.created")["data"]
        assert (events.text(), events.text("thinking.delta")) == ("A 🙂 b\u2028c", "Let me see.")
        assert [event["type"] for event in events] == ["turn.ended", "run.ended"]
    assert {event["data"]["turn"] for event in events.seen if "seq" not in event} == {message["turn"]}
    assert events.seen[-1]["data"] == api.run(events.seen[-1]["run"])


def test_live_events_are_the_stored_ones_numbered_without_gaps(api, session):
    with api.stream(f"sessions/{session['id']}/stream/") as events:
        api.send(session, script(call("add", a=1, b=2), "Done."))
        events.until("run.ended")
    assert stored(events.seen) == api.events(session)
    assert [event["seq"] for event in api.events(session)] == list(range(1, len(stored(events.seen)) + 1))
    assert [kind for kind in events.types if kind.startswith(("run", "turn", "tool"))] == [
        *("run.queued", "run.started", "turn.started", "tool.started", "tool.ended", "turn.ended"),
        *("turn.started", "turn.ended", "run.ended"),
    ]
    started, ended = [event["data"] for event in events.seen if event["type"].startswith("turn")][-2:]
    assert (started["snapshot"], started["parent"]) == (ended["snapshot"], api.snapshots(session)[-1]["parent"])


def test_events_show_things_as_they_were(api):
    session = api.new_session(title="Before")
    api.ask(session, "Hi")
    then = api.events(session)
    api.patch(f"sessions/{session['id']}/", title="After")
    api.rewind(session, session["head"])
    assert api.events(session)[: len(then)] == then
    assert [(event["type"], event["data"]) for event in api.events(session, after=len(then))] == [
        ("session.updated", {"title": "After"}),
        ("session.rewound", {"head": session["head"]}),
    ]


def test_a_late_joiner_gets_the_text_so_far_at_once(api, session, probe):
    run = api.send(session, script(say("One 🙂 ", "two ", hold(probe), "three")))
    with api.stream(f"runs/{run['id']}/stream/") as early:
        while early.text() != "One 🙂 two ":
            early.until("text.delta")
    with api.stream(f"sessions/{session['id']}/stream/") as late:
        first = late.until("text.delta")["data"]
        probe.open()
        last = late.until("text.delta")["data"]
    assert [(delta["offset"], delta["text"]) for delta in (first, last)] == [(0, "One 🙂 two "), (10, "three")]


def test_a_client_that_resumes_in_mid_answer_loses_and_repeats_nothing(api, session, probe):
    run = api.send(session, script(say("One ", hold(probe), "two")))
    with api.stream(f"runs/{run['id']}/stream/") as before:
        before.until("text.delta")
    last = {"Last-Event-ID": str(stored(before.seen)[-1]["seq"])}
    with api.stream(f"runs/{run['id']}/stream/?after=1", headers=last) as after:
        after.until("text.delta")
        probe.open()
        after.until("run.ended")
    assert after.text() == "One two"
    assert stored(before.seen + after.seen) == api.events(session, after=1)


def test_a_retried_model_call_starts_its_text_anew(api, session, each_model):
    body = {"input": script(say("One ", "two", cut="clean", times=1)), "model": each_model, "stream": True}
    with api.stream(f"sessions/{session['id']}/runs/", body) as events:
        events.until("run.ended")
    assert [event["data"].get("offset") for event in events.seen].count(0) == 2
    assert [events.text()] == api.texts(session, "assistant") == ["One two"]


def test_the_stream_of_an_ended_run_replays_only_that_run_and_closes(api, session):
    _, run, _ = (api.ask(session, "Hi") for _ in range(3))
    own = [event for event in api.events(session) if event["run"] == run["id"]]
    with api.stream(f"runs/{run['id']}/stream/") as events:
        assert list(events) == own
    with api.stream(f"runs/{run['id']}/stream/?after={own[-1]['seq']}") as events:
        assert list(events) == []


def test_deleting_a_session_stops_its_run_and_closes_its_streams(api, session, model_server, probe):
    api.send(session, text := script(say("One ", hold(probe))))
    with api.stream(f"sessions/{session['id']}/stream/") as events, api.websocket(session) as socket:
        events.until("text.delta")
        api.delete(f"sessions/{session['id']}/")
        list(events)
        with pytest.raises(ConnectionClosed):
            list(socket)
    model_server.wait_closed(text)


def test_the_websocket_sends_the_same_json(api, session):
    with api.websocket(session, after=1) as socket:
        api.send(session, script(say("One ", "two")))
        socket.until("run.ended")
    assert (socket.text(), stored(socket.seen)) == ("One two", api.events(session, after=1))


def test_the_websocket_takes_a_cookie_only_from_the_sites_own_pages(site, api, session):
    with site.new_browser("ada") as browser:
        cookie = {"Cookie": f"agentsite_session={browser.cookies['agentsite_session']}"}
    with api.websocket(session, origin=site.url, additional_headers=cookie) as socket:
        assert socket.until("session.created")["session"] == session["id"]
    for origin in ("https://elsewhere.example", f"http://127.0.0.1:{site.port + 1}", "null"):
        with (
            pytest.raises(InvalidStatus, match="403"),
            api.websocket(session, origin=origin, additional_headers=cookie),
        ):
            pass


def test_the_websocket_refuses_strangers_and_a_bad_position(api, outsider, session):
    for options in ({"additional_headers": {}}, {"additional_headers": outsider.authorization}, {"after": "x"}):
        with pytest.raises(InvalidStatus, match="403"), api.websocket(session, **options):
            pass


def test_wait_answers_when_the_time_is_up_or_as_soon_as_the_run_rests(api, session, probe):
    run = api.send(session, script(say("Done.", wait=probe)))
    probe.wait_reached()
    assert api.get(f"runs/{run['id']}/", wait=0.1)["status"] == "running"
    probe.open()
    assert api.get(f"runs/{run['id']}/", wait=60)["output"] == "Done."
    run = api.send(session, script(call("ask_always", probe=probe)))
    assert api.get(f"runs/{run['id']}/", wait=60)["status"] == "waiting"


def test_a_client_that_comes_while_a_turn_waits_gets_that_turns_deltas(api, session, probe):
    run = api.ask(session, script(calls(invocation("ask_always", {"probe": probe}), pieces=["May ", "I?"])))
    assert run["status"] == "waiting"
    with api.stream(f"runs/{run['id']}/stream/") as events, api.websocket(session) as socket:
        for source in (events, socket):
            source.until("run.waiting")
            assert source.text() == "May I?"
    api.cancel(run)
