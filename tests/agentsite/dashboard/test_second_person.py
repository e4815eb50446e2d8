from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import button
from tests.support.axe import assert_accessible
from tests.support.scripts import call, script


def test_a_colleague_approves_live_and_an_isolated_replay_asks_nobody(site, api, page, open_page, probe):
    session = api.new_session(agent=api.new_agent(tools=["unsafe"], approvals={"unsafe": "other"}))
    colleague = site.user(staff=True).username
    theirs = open_page(site, colleague)
    for each in (page, theirs):
        each.goto(f"/sessions/{session['id']}/")
    effect = call("unsafe", probe=probe)
    run = api.ask(session, script(effect, "Paid.", effect, call("unsafe", probe="new"), "Again.", by_request=True))
    expect(page.locator("form.asks")).to_contain_text("You asked for this, so you can only refuse it.")
    expect(page.locator("form.asks button")).to_have_text(["Deny"])
    assert_accessible(page)
    button(theirs, "Approve").click()
    expect(page.get_by_text(f"by {colleague}")).to_be_visible()
    api.wait_for(run, "completed")

    page.goto(f"/runs/{run['id']}/replay/")
    page.get_by_label("Isolate it").check()
    page.get_by_label("Version of that agent").fill("1")
    button(page, "Replay").click()
    expect(page.locator("#new-3")).to_contain_text("Again.")
    expect(page.locator("#new-1")).to_contain_text("Recorded result: it did not run.")
    expect(page.locator("#new-2")).to_contain_text("Not run, and no result was recorded")
    assert len(probe.trace) == 1
