"""Every page and the API give the same figure for the same work."""

import pytest
from playwright.sync_api import expect

from tests.support.probes import unique
from tests.support.scripts import call, calls, invocation, say, script
from tests.support.waiting import wait_until


@pytest.fixture
def agent(api):
    """One of this test's own, by which the overview can be narrowed to its work."""
    name = unique("agent")
    return api.new_agent(name=name, tools=["task", "add"], budget={"retry_seconds": 0, "max_tokens": None})


def dollars(cost):
    return f"${cost:.4f}" if 0 < cost < 1 else f"${cost:,.2f}"


def overview(page, agent, by="day"):
    page.goto(f"/overview/?agent={agent}&by={by}&status=completed")
    return page.locator("#panel-cost")


def expect_for_the_session(page, session, words):
    page.goto(f"/sessions/{session['id']}/")
    expect(page.locator("#heading")).to_contain_text(words)
    page.goto("/")
    expect(page.locator(f"tr#session-{session['id']}")).to_contain_text(words)
    page.goto(f"/admin/sessions_app/session/?q={session['id']}")
    expect(page.locator(".field-spend")).to_have_text(words)


def test_a_subagent_counts_in_a_lane_in_the_tree_and_everywhere_else(page, api, agent):
    session = api.new_session(agent=agent)
    delegate = calls(invocation("task", {"agent": agent, "prompt": script(say("Dear.", usage=[50_000, 1]))}))
    delegate.usage = [1000, 1]
    # The first model to ask gets the first step, and delegates; the other answers at a higher price than that turn's.
    plays = script(delegate, *[say("Done.", usage=[2000, 1])] * 2, by_request=True)
    page.goto(f"/sessions/{session['id']}/compare/")
    page.get_by_label("Message").fill(plays)
    page.get_by_label("claude", exact=True).check()
    page.get_by_role("button", name="Compare").click()
    dear, cheap = page.locator(".lane", has_text="subagents"), page.locator(".lane", has_not_text="subagents")
    expect(dear.locator(".cost")).to_have_text("$0.0530")
    expect(cheap).to_contain_text("Cheapest")
    expect(cheap.locator(".cost")).to_have_text("$0.0020")

    forks = [lane.get_by_role("link", name="Open", exact=True).get_attribute("href") for lane in (dear, cheap)]
    forks = [api.session(address.split("/")[-2]) for address in forks]
    (run,) = api.rows(f"sessions/{forks[0]['id']}/runs/")
    assert run["usage"]["cost"] == forks[0]["usage"]["cost"] == pytest.approx(0.053, abs=1e-5)
    page.goto(f"/sessions/{session['id']}/tree/?a={forks[0]['head']}&b={forks[1]['head']}")
    expect(page.locator(".sides .cost")).to_have_text(["$0.0530", "$0.0020"])
    expect(overview(page, agent).locator(".figure")).to_have_text("$0.0550")
    expect(page.locator(f"#run-{run['id']}")).to_contain_text("$0.0530")
    page.goto(f"/admin/runs_app/run/?q={run['id']}")
    expect(page.locator(".field-spend")).to_have_text("$0.0530")
    expect_for_the_session(page, forks[0], "$0.0530")


def test_what_a_failed_model_spent_stands_under_its_own_name(page, site, api, agent):
    failing = site.new_model(input_price=1000, output_price=1000, fallback="chat")
    session = api.new_session(agent=agent, model=failing)
    run = api.ask(session, script(say("Half an answer", cut="abrupt", times=1, usage=[1000, 1])))
    (turn,) = api.turns(session)
    assert turn["model"] == "chat"
    lost = dollars(run["usage"]["cost"] - 0.001)
    assert run["usage"]["cost"] > 0.002

    expect(overview(page, agent, "model").locator(".figure")).to_have_text(dollars(run["usage"]["cost"]))
    expect(page.locator("#figures tr", has_text=failing)).to_contain_text(lost)
    expect(page.locator("#figures tr", has_text="chat")).to_contain_text("$0.0010")
    page.goto(f"/turns/{turn['id']}/")
    expect(page.locator(".share")).to_have_text([f"{failing}{lost}", "chat$0.0010"])


def test_an_unpriced_turn_leaves_the_known_cost_on_every_page(page, site, api, agent):
    session = api.new_session(agent=agent)
    api.ask(session, script(say("Priced.", usage=[2000, 1])))
    api.ask(session, "Hello", model=site.new_model())
    expect(overview(page, agent)).to_contain_text("$0.0020 and 1 model call without a price")
    page.goto(f"/sessions/{session['id']}/tree/?a={session['head']}&b={api.session(session)['head']}")
    expect(page.locator(".sides .cost").last).to_have_text("at least $0.0020")
    expect_for_the_session(page, session, "at least $0.0020")


def test_a_title_is_shown_and_a_deleted_session_stays_in_the_overview(page, api, agent):
    session = api.new_session(agent=agent, title="")
    run = api.ask(session, script(call("add", a=1, b=2), say("Three.", usage=[2000, 1])))
    wait_until(lambda: api.session(session)["title"], "the title")
    whole = api.session(session)["usage"]["cost"]
    assert whole > run["usage"]["cost"]
    expect_for_the_session(page, session, dollars(whole))
    api.delete(f"sessions/{session['id']}/")
    expect(overview(page, agent).locator(".figure")).to_have_text(dollars(whole))
    expect(page.locator("#panel-cost")).to_contain_text("for titles")
