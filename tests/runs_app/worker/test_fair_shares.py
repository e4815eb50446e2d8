"""One user's backlog, long waits and silent receivers leave room for the others."""

import socket

from tests.support.probes import Probe
from tests.support.scripts import calls, fail, invocation, say, script
from tests.support.waiting import wait_until

SHARED_SLOTS = 6  # Two of the site's eight are kept for users who have nothing running.


def held(api, probe, **fields):
    """A run that keeps its slot until the gate opens."""
    return api.send(api.new_session(), script(say("Late", wait=probe)), **fields)


def test_one_users_subagents_leave_slots_for_another(crowded, probe):
    api, bob = crowded.api, crowded.user("bob")
    task = invocation("task", {"agent": "careless", "prompt": script(say("Late", wait=probe))})
    parent = bob.send(bob.new_session(agent="careless"), script(calls(*[task] * 12)))
    probe.wait_reached(SHARED_SLOTS)
    assert api.ask(api.new_session(), "Hi")["status"] == "completed"
    assert len(probe.trace) == SHARED_SLOTS
    probe.open()
    bob.wait_for(parent, "completed")
    assert [call["status"] for call in bob.tool_calls(parent)] == ["succeeded"] * 12


def test_a_freed_slot_goes_to_the_higher_priority_and_a_run_without_one_can_be_cancelled(crowded, probe):
    api, first, second = crowded.api, Probe(), Probe()
    busy = [held(api, first), *(held(api, probe) for _ in range(SHARED_SLOTS - 1))]
    first.wait_reached()
    probe.wait_reached(SHARED_SLOTS - 1)
    low, unwanted, usual = held(api, probe, priority=-1), held(api, probe), held(api, second)
    assert api.cancel(unwanted)["status"] == "cancelled"
    first.open()
    second.wait_reached()
    assert api.run(low)["status"] == "queued"
    second.open()
    probe.open()
    assert {api.wait_for(run)["status"] for run in (*busy, low, usual)} == {"completed"}


def test_runs_that_wait_out_a_retry_after_hold_no_slot_and_can_be_cancelled(crowded):
    api, text = crowded.api, script(fail(429, retry_after=50))
    parked = [api.send(api.new_session(), text) for _ in range(12)]
    wait_until(lambda: len(crowded.model_server.requests(text)) == 12)
    assert api.ask(api.new_session(), "Hi")["status"] == "completed"
    assert {api.cancel(run)["status"] for run in parked} == {"cancelled"}
    assert len(crowded.model_server.requests(text)) == 12


def test_a_parked_run_wakes_and_its_wait_counts_toward_max_seconds(crowded):
    api = crowded.api
    woken = api.send(api.new_session(), script(fail(429, "Back", retry_after=2.1, times=1)))
    late = api.send(api.new_session(), script(fail(429, retry_after=50)), budget={"max_seconds": 2})
    assert api.wait_for(woken)["output"] == "Back"
    assert (api.wait_for(late)["end_reason"], api.run(late)["detail"]) == ("budget_exhausted", "max_seconds")


def test_deliveries_to_a_silent_receiver_do_not_delay_another_users(crowded, receiver):
    api, bob = crowded.api, crowded.user("bob")
    with socket.create_server(("127.0.0.1", 0), backlog=200) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/"
        unheard = [api.post("webhooks/", url=url) for _ in range(9)]
        heard = bob.post("webhooks/", url=receiver.url)
        for _ in range(9):  # 81 deliveries, for 64 slots.
            api.ask(api.new_session(), "Hi")
        bob.ask(bob.new_session(), "Hi")
        wait_until(lambda: receiver.requests)
        tried = [row for hook in unheard for row in api.rows(f"webhooks/{hook['id']}/deliveries/") if row["attempts"]]
        for hook in unheard:
            api.delete(f"webhooks/{hook['id']}/")
    bob.delete(f"webhooks/{heard['id']}/")
    assert tried == []


def test_one_users_titles_on_a_silent_model_leave_slots_for_anothers(crowded):
    api, bob = crowded.api, crowded.user("bob")
    with socket.create_server(("127.0.0.1", 0), backlog=200) as silent:
        model = crowded.new_model(base_url=f"http://127.0.0.1:{silent.getsockname()[1]}/v1")
        untitled = [api.new_session(title="", model=model) for _ in range(20)]
        for session in untitled:
            api.ask(session, "Hi", model="chat")
        bob.ask(session := bob.new_session(title=""), "Hi")
        wait_until(lambda: bob.session(session)["title"], "the title")
        for session in untitled:
            api.delete(f"sessions/{session['id']}/")


def test_a_compaction_that_waits_out_a_retry_after_holds_no_slot(lab, receiver):
    api, receiver.answer = lab.api, lambda body: "Noted."
    session = api.new_session(agent=api.new_agent(model=lab.new_model(base_url=receiver.url)))
    for _ in range(4):
        api.ask(session, "Hi " * 500)
    receiver.answer = lambda body: 429
    compaction = api.post(f"sessions/{session['id']}/compact/")
    wait_until(lambda: receiver.bodies("You write the notes"))
    assert api.ask(api.new_session(), "Hi")["status"] == "completed"
    assert api.cancel(compaction)["status"] == "cancelled"
