from playwright.sync_api import expect

from tests.agentsite.dashboard.branches.test_phone import OVERFLOW
from tests.agentsite.dashboard.pages import answers, button, send, visit
from tests.support.axe import assert_accessible
from tests.support.browser import double_click
from tests.support.probes import unique
from tests.support.scripts import say, script

GOOD = "A refund takes five days."


def link(page, name):
    return page.get_by_role("link", name=name)


def test_a_thumbs_down_becomes_a_case_that_a_draft_mends_and_bisect_finds_what_breaks_it(api, page):
    # The scripted model says "ok", unless its instructions name a script that it has been given before.
    lesson = script(say(GOOD, repeat=100), by_request=True)
    api.ask(api.new_session(), lesson)
    agent, suite = api.new_agent(instructions="Be brief.", tools=["add"]), unique("suite")
    session = api.new_session(agent=agent)
    page.on("dialog", lambda dialog: dialog.accept())

    def answer_now():
        return api.ask(api.new_session(agent=agent), "How long does a refund take?")["output"]

    send(visit(page, session), "How long does a refund take?")
    expect(answers(page)).to_have_text(["ok"])
    button(page, "Good answer").dblclick(delay=150)
    expect(button(page, "Good answer")).to_have_attribute("aria-pressed", "true")
    double_click(button(page, "Bad answer"))
    page.get_by_label("Your comment").fill("It should say five days.")
    button(page, "Save comment").click()
    expect(page.locator("#comment")).to_be_hidden()
    page.reload()
    expect(button(page, "Bad answer")).to_have_attribute("aria-pressed", "true")

    expect(link(visit(page, api.fork(session)), "Add to suite")).to_have_count(1)

    page.goto(f"/overview/?agent={agent}")
    link(page, "Bad answers").click()
    expect(page.locator(".rated")).to_contain_text(["It should say five days."])
    link(page, "Add to suite").click()
    page.get_by_label("A text").fill("five days")
    page.locator("[name=suite]").select_option("")
    page.get_by_label("Name").fill(suite)
    assert_accessible(page)
    double_click(button(page, "Add 1 case"))
    link(page, "Evaluate").click()
    button(page, "Run 1 case").click()
    expect(page.locator("#verdict h2")).to_have_text("0 of 1 passed")

    link(page, "Open the version").click()
    link(page, "Edit").click()
    page.get_by_label("Instructions").fill(f"Be brief.\nSay how long it takes: !count {lesson.tag}")
    button(page, "Save as draft").click()
    link(page, "Evaluate this draft").click()
    button(page, "Run 1 case").click()
    expect(page.locator("#verdict h2")).to_have_text("No clear difference from version 1")
    expect(page.locator("#cases tbody tr")).to_contain_text(["Fixed"])
    mended = page.url.split("/")[-2]
    assert_accessible(page)
    link(page, "How long does a refund take?").click()
    expect(page.locator(".diverged .prose")).to_have_text(["ok", GOOD])
    page.go_back()

    assert answer_now() == "ok"
    link(page, "Open the draft").click()
    button(page, "Publish").click()
    expect(page.get_by_text("Version 2 is live")).to_be_visible()
    assert answer_now() == GOOD
    link(page, "Version 1").click()
    button(page, "Roll back to this").click()
    expect(page.get_by_text("Version 1 is live")).to_be_visible()
    assert answer_now() == "ok"

    for instructions in ("Be curt.", "Be curt. Sign off."):
        api.post(f"agents/{agent}/versions/", instructions=instructions)
    broken = api.post(f"suites/{suite}/evaluations/", agent=agent, agent_version=4, baseline=mended)
    page.goto(f"/evaluations/{broken['id']}/")
    button(page, "Bisect").click()
    expect(page.locator("#verdict h2")).to_have_text(f"Version 3 of {agent} broke this case")
    expect(page.locator("#culprit ins")).to_have_text(["Be curt."])

    page.set_viewport_size({"width": 320, "height": 640})
    page.goto(f"/evaluations/{broken['id']}/")
    expect(page.locator("#cases")).to_contain_text("Broken by version 3")
    assert page.evaluate(OVERFLOW) == 0
