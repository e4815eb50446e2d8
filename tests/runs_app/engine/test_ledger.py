import pytest

from tests.runs_app.builtin_tools.steps import child_runs, use
from tests.support.scripts import calls, hold, say, script
from tests.support.waiting import wait_until


def ledger(api, session, key):
    return {row["key"]: row for row in api.rows("usage/", session=session["id"], by=key)}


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
    sums = ledger(api, session, "model")
    assert (run["usage"]["input_tokens"], sums["chat"]["runs"]) == (122, 3)
    assert sums["chat"]["input_tokens"] > 122  # The title's.
    assert api.session(session)["usage"] == as_usage(sums)

    spent = api.get("allowances/ada/")["spent_today"]
    api.delete(f"sessions/{session['id']}/")
    assert api.get("allowances/ada/")["spent_today"] >= spent
    assert ledger(api, session, "model") == sums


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
    api.ask(session, script(say("A", usage=[1000, 500])))
    api.ask(session, script(say("B", usage=[1000, 0])), model="unpriced")
    assert api.session(session)["usage"]["cost"] is None
    (day,) = ledger(api, session, "day").values()
    assert (day["cost"], day["unpriced_calls"], day["input_tokens"]) == (pytest.approx(0.002), 1, 2000)


def test_a_failed_models_spend_is_under_its_own_name(api, lab):
    spare = lab.new_model(input_price=1, output_price=1)
    first = lab.new_model(fallback=spare, input_price=1000, output_price=1000)
    session = api.new_session(model=first)
    run = api.ask(session, script(say("Half", cut="abrupt", times=1)), budget={"retry_seconds": 0})
    sums = ledger(api, session, "model")
    assert (run["output"], sums.keys()) == ("Half", {first, spare})
    assert sums[first]["cost"] > 100 * sums[spare]["cost"]
    assert run["usage"] == api.session(session)["usage"] == as_usage(sums)


def test_usage_is_ones_own_and_can_be_narrowed(api, lab, session):
    api.ask(session, script("Ada's"))
    other = lab.user()
    run = other.ask(other.new_session(), script(say("Mine", usage=[7, 3])))
    (row,) = other.rows("usage/", by="user")
    assert (row["key"], row["runs"], row["input_tokens"], row["output_tokens"]) == (other.username, 1, 7, 3)
    assert row in api.rows("usage/", by="user", all="true")
    assert other.rows("usage/", session=session["id"]) == []
    assert other.rows("usage/", created_after=run["ended_at"]) == []
    assert other.rows("usage/", created_before=run["created_at"]) == []
    other.refused(403, "GET", "usage/?all=true")
    assert "by" in other.refused(400, "GET", "usage/?by=colour")["fields"]
