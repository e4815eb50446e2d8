import pytest

from tests.runs_app.worker.events import data_of, errands_done
from tests.support.scripts import call, calls, hold, invocation, say, script

FOREVER = calls(invocation("add", '{"a": "{step}", "b": 1}'), repeat=99, usage=[400, 100])


@pytest.fixture
def cap(lab):
    """Sets bob's caps."""
    yield lambda **caps: lab.api.patch("allowances/bob/", **caps)
    lab.api.patch("allowances/bob/", daily_cost=None, concurrent_runs=None)


@pytest.mark.parametrize(("limit", "low"), [("max_turns", 2), ("max_tokens", 900), ("max_cost", 0.001)])
def test_the_lower_of_the_agents_and_the_runs_limit_holds(api, limit, low):
    for of_agent, of_run in ((low, low * 9), (low * 9, low)):
        session = api.new_session(agent=api.new_agent(tools=["add"], budget={limit: of_agent}))
        run = api.ask(session, script(FOREVER), budget={limit: of_run})
        assert (run["end_reason"], run["detail"], run["turns"]) == ("budget_exhausted", limit, 2)


def test_cached_tokens_have_their_own_price(site, api, session):
    model = site.new_model(input_price=10, cached_input_price=1, output_price=20)
    run = api.ask(session, script(say("Hi", usage=[1000, 50], cached=800)), model=model)
    assert run["usage"]["cost"] == pytest.approx((200 * 10 + 800 * 1 + 50 * 20) / 1e6)


def test_an_attempt_that_was_cut_is_paid_for(api, session):
    usage = api.ask(session, script(say("Hi", usage=[10, 1], cut="abrupt", times=1)))["usage"]
    assert usage["input_tokens"] > 10
    assert usage["cost"] == pytest.approx((usage["input_tokens"] + 2 * usage["output_tokens"]) / 1e6)


def test_a_subagents_spend_counts_against_its_parent(api):
    session = api.new_session(agent=api.new_agent(tools=["task"]))
    text = script(call("task", agent="tester", prompt=script(say("Hi", usage=[50_000, 1]))), "Never")
    run = api.wait_for(api.send(session, text, budget={"max_tokens": 50_000}))
    assert (run["detail"], run["turns"]) == ("max_tokens", 1)


def test_a_parent_that_is_cancelled_stops_its_subagent_spending(api, probe):
    session = api.new_session(agent=api.new_agent(tools=["task"]))
    run = api.send(session, script(call("task", agent="tester", prompt=script(say("Half", hold(probe))))))
    probe.wait_reached()
    api.cancel(run)
    [child] = api.rows("sessions/", parent=session["id"])
    assert api.wait_for(api.rows(f"sessions/{child['id']}/runs/")[0])["end_reason"] == "parent"


def test_a_daily_cap_stops_runs_and_errands_and_outlasts_deleting(lab, cap):
    bob = lab.user("bob")
    bob.refused(403, "PATCH", "allowances/bob/", {"daily_cost": 99})
    bob.refused(404, "GET", "allowances/ada/")
    cap(daily_cost=(spent := bob.get("allowances/bob/")["spent_today"]) + 0.001)
    session = bob.new_session(agent=lab.api.new_agent(tools=["add", "remember"]))
    path = f"sessions/{session['id']}/"
    assert "prices" in bob.refused(400, "POST", f"{path}runs/", {"input": "Hi", "model": lab.new_model()})["message"]
    run = bob.ask(session, script(FOREVER))
    assert (run["end_reason"], run["detail"], run["turns"]) == ("budget_exhausted", "daily_cost", 2)
    bob.post(f"{path}end/")
    assert errands_done(bob, session) == [("memory", "failed")]
    assert data_of(bob, session, "errand.ended")[0]["detail"] == "daily_cost"
    bob.delete(path)
    assert bob.get("allowances/bob/")["spent_today"] == pytest.approx(spent + 0.0012)
    assert (
        bob.refused(429, "POST", f"sessions/{bob.new_session()['id']}/runs/", {"input": "Hi"})["code"] == "daily_cost"
    )


def test_a_cap_on_concurrent_runs_lets_messages_queue(lab, cap, probe):
    bob = lab.user("bob")
    cap(concurrent_runs=1)
    busy, other = bob.new_session(title="Busy"), bob.new_session(title="Other")
    bob.send(busy, script(say("Hi", wait=probe)))
    queued = bob.send(busy, "Next")
    assert bob.refused(429, "POST", f"sessions/{other['id']}/runs/", {"input": "Hi"})["code"] == "concurrent_runs"
    probe.open()
    bob.wait_for(queued, "completed")
    assert bob.ask(other, "Hi")["status"] == "completed"


def test_settings_that_cannot_work_are_refused_with_the_cause(site, api):
    unpriced = site.new_model()
    priced = site.new_model(input_price=1, output_price=1)
    for budget, cause in [({"max_cost": 1}, unpriced), ({"max_turns": 0}, "max_turns"), ({"turns": 1}, "turns")]:
        assert cause in str(api.refused(400, "POST", "agents/", {"name": "bad", "model": unpriced, "budget": budget}))
    agent = api.new_agent(model=priced, budget={"max_cost": 1})
    assert agent in str(api.refused(400, "PATCH", f"models/{priced}/", {"fallback": unpriced}))
    schedule = {"name": "Bad", "cron": "0 9 * * *", "agent": agent, "model": unpriced, "input": "Go"}
    assert unpriced in str(api.refused(400, "POST", "schedules/", schedule))
