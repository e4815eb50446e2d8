import json

import pytest

from tests.support.scripts import calls, hold, say, script
from tests.support.waiting import wait_until
from tests.work.steps import child_runs, turn, use


def ledger(api, session, key):
    ((_, sums),) = turn(api, api.new_session(), use("ledger", session=session["id"], key=key))
    return json.loads(sums)


def as_usage(sums):
    names = ("input_tokens", "output_tokens", "cost")
    return pytest.approx({name: sum(total[name] for total in sums.values()) for name in names})


def task(*steps, **options):
    return calls(use("task", agent="tester", prompt=script(*steps)), **options)


def test_the_ledger_has_subagents_and_titles_agrees_with_the_api_and_outlives_the_session(api):
    session = api.new_session(title="")
    child = task(task(say("Deep", usage=[100, 1]), usage=[10, 1]), say("Middle", usage=[10, 1]), usage=[1, 1])
    run = api.wait_for(api.send(session, script(child, say("Top", usage=[1, 1]))), "completed")
    wait_until(lambda: api.session(session)["title"], "the title")
    sums = ledger(api, session, "purpose")
    assert (sums["turn"]["input_tokens"], sums["turn"]["calls"], sums["title"]["calls"]) == (122, 5, 1)
    assert run["usage"] == as_usage({"turn": sums["turn"]})
    assert api.session(session)["usage"] == as_usage(sums)

    spent = api.get("allowances/ada/")["spent_today"]
    api.delete(f"sessions/{session['id']}/")
    assert api.get("allowances/ada/")["spent_today"] >= spent
    assert ledger(api, session, "purpose") == sums


def test_what_a_grandchild_spent_until_it_was_cancelled_reaches_the_top_run(api, session, probe):
    run = api.send(session, script(task(task(say("Half ", hold(probe), "never")))))
    probe.wait_reached()
    (grandchild,) = child_runs(api, child_runs(api, session)[0]["session"])
    with api.stream(f"runs/{grandchild['id']}/stream/") as events:
        events.until("text.delta")
    api.cancel(run)
    assert api.wait_for(grandchild, "cancelled")["usage"]["output_tokens"]
    whole = as_usage(ledger(api, session, "model"))
    wait_until(lambda: api.run(run)["usage"] == whole, "the late spend")
    assert api.session(session)["usage"] == whole


def test_an_unpriced_call_leaves_the_known_cost_in_the_ledger(api, session, lab):
    lab.new_model(name="unpriced", input_price=None, output_price=None)
    api.ask(session, script(say("A", usage=[1000, 0])))
    api.ask(session, script(say("B", usage=[1000, 0])), model="unpriced")
    assert api.session(session)["usage"]["cost"] is None
    (day,) = ledger(api, session, "day").values()
    assert (day["cost"], day["unpriced"], day["input_tokens"]) == (pytest.approx(0.001), 1, 2000)
