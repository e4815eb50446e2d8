"""The tree, comparisons and replays say what really happened, and start once."""

import pytest
from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import button
from tests.support.browser import double_click, slow_network
from tests.support.scripts import call, fail, script


def replay(page, api, run, **fields):
    again = api.wait_for(api.post(f"runs/{run['id']}/replay/", **fields))
    page.goto(f"/replays/{again['id']}/")
    return page.locator("#verdict")


def test_a_call_that_fails_only_in_the_replay_is_a_divergence(page, api, session):
    run = api.ask(session, script(call("add", a=1, b=2), "Over."))
    expect(replay(page, api, run)).to_contain_text("No divergence")
    expect(replay(page, api, run, agent=api.new_agent(tools=["whoami"]))).to_contain_text(
        "one of them ended differently"
    )


def test_two_failures_are_not_called_the_same(page, api, session):
    expect(replay(page, api, api.ask(session, script(fail(400))))).to_contain_text("Both runs failed")
    expect(page.locator("#replay :is(.success, .succeeded)")).to_have_count(0)


def test_a_goal_that_was_given_up_is_not_shown_as_reached(page, api, session):
    run = api.ask(session, script(call("done", reason="No database.", reached=False)), mode="goal")
    for address in (f"/sessions/{session['id']}/tree/", f"/admin/runs_app/run/{run['id']}/change/"):
        page.goto(address)
        expect(page.locator("#picked, .field-ending")).to_contain_text("The agent gave up")
        expect(page.locator("#graph .completed, #picked .completed")).to_have_count(0)
    page.goto("/overview/?status=completed")
    expect(page.locator(f"#run-{run['id']}")).to_contain_text("Gave up")


def test_the_tree_names_the_calls_and_the_ending_of_an_import_and_of_a_deleted_parent(page, api, session):
    api.ask(session, script(call("add", a=1, b=2), "Over."))
    exported = api.request("GET", f"sessions/{session['id']}/export/").content
    headers = {"Content-Type": "application/x-ndjson"}
    heirs = api.fork(session), api.request("POST", "sessions/import/", content=exported, headers=headers).json()
    api.delete(f"sessions/{session['id']}/")
    for heir in heirs:
        page.goto(f"/sessions/{heir['id']}/tree/")
        expect(page.locator("#graph")).to_contain_text("Calls add")
        expect(page.locator("#graph")).to_contain_text("Answered")


@pytest.mark.parametrize("verb", ["Compare", "Replay"])
def test_a_form_starts_once_despite_a_lost_reply_and_a_double_click(page, console, api, session, verb):
    console.allow("ERR_FAILED|Failed to fetch")
    run = api.ask(session, "Hello")
    form = f"/sessions/{session['id']}/compare/" if verb == "Compare" else f"/runs/{run['id']}/replay/"
    page.goto(form)
    if verb == "Compare":
        page.get_by_label("Message").fill("Hello")
        page.get_by_label("claude", exact=True).check()
    page.route("**/start/", lambda route: (route.fetch(), route.abort()), times=1)
    button(page, verb).click()
    expect(page.locator("form [data-error]")).to_contain_text("could not be reached")
    slow_network(page, 300)
    double_click(button(page, verb), 400)
    page.wait_for_url(lambda url: form not in url)
    page.goto(form)
    expect(page.locator("tbody tr")).to_have_count(1)


def test_a_stale_cancel_of_a_replay_leaves_a_later_run_alone(page, api, session, probe):
    original = api.cancel(api.ask(session, script(call("ask_always", probe=probe))))
    again = api.wait_for(api.post(f"runs/{original['id']}/replay/"), "waiting")
    page.route_web_socket("**/ws/**", lambda socket: None)
    page.goto(f"/replays/{again['id']}/")
    api.cancel(again)
    later = api.ask(again["session"], script(call("ask_always", probe=probe)))
    with page.expect_response("**/cancel/"):
        button(page, "Cancel").click()
    assert api.run(later)["status"] == "waiting"
    api.cancel(later)


def test_a_stale_choice_of_a_winner_cancels_nothing(page, console, api, session, probe):
    console.allow("409")
    asking = script(call("ask_always", probe=probe))
    comparison = api.post(f"sessions/{session['id']}/compare/", input=asking, models=["chat", "claude"])
    first, second = (api.wait_for(run, "waiting") for run in comparison["runs"])
    page.route_web_socket("**/ws/**", lambda socket: None)
    page.goto(f"/comparisons/{comparison['id']}/")
    api.cancel(second)
    button(page.locator(f"#lane-{second['id']}"), "Go on with this one").click()
    expect(page.locator("#toast")).to_contain_text("has been cancelled meanwhile")
    assert api.run(first)["status"] == "waiting"
    api.cancel(first)


def test_a_replayed_call_is_not_green(page, api, session):
    replay(page, api, api.ask(session, script(call("add", a=1, b=2), "Over.")))
    expect(page.locator("#old-1 .call .badge")).to_have_text("Succeeded")
    expect(page.locator("#new-1 .call .badge")).to_have_text("Replayed, not run")
    expect(page.locator("#new-1 .succeeded")).to_have_count(0)
