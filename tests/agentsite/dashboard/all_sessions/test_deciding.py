"""A decision holds only for what the person saw."""

import pytest
from playwright.sync_api import expect

from tests.agentsite.dashboard.all_sessions.test_in_browser import cookies, lead, page
from tests.agentsite.dashboard.pages import button, visit
from tests.support.axe import assert_accessible
from tests.support.browser import double_click, posts, slow_network
from tests.support.scripts import call, script
from tests.support.waiting import wait_until

__all__ = ["cookies", "lead", "page"]


@pytest.fixture
def ask(lead):
    """Starts a run that waits at its first call. All are cancelled afterwards, which empties the inbox."""
    agent = lead.new_agent(tools=["ask_user", "ask_always", "lose_outcome", "add"])

    def ask(*steps, **fields):
        return lead.ask(lead.new_session(agent=agent), script(*steps, "Over."), **fields)

    yield ask
    for run in {waiting["run"] for waiting in lead.rows("tool-calls/", status="waiting")}:
        lead.cancel(run)


def item(page, run):
    return page.locator(f".item:has([href*='{run['session']}'])")


@pytest.mark.parametrize("apart_ms", [120, 400])
def test_a_double_click_approves_one_call_and_leaves_a_notice(page, lead, ask, probe, apart_ms):
    runs = [ask(call("ask_always", probe=probe)) for _ in range(3)]
    page.goto("/inbox/")
    sent = posts(page)
    double_click(button(item(page, runs[0]), "Approve"), apart_ms)
    lead.wait_for(runs[0])
    with page.expect_response("**/inbox/calls/*"):
        expect(page.locator(".item")).to_have_count(2)
    expect(page.locator(".decided")).to_have_text(f"You approved ask_always (probe: {probe}) in A test.")
    assert (len(sent), len(probe.trace)) == (1, 1)
    assert_accessible(page)


def test_plain_typing_decides_nothing(page, lead, ask, probe):
    ask(call("add", a=1, b=2), budget={"soft_turns": 1})
    question = ask(call("ask_user", question="Which one?"))
    ask(call("ask_always", probe=probe))
    page.goto("/inbox/")
    sent = posts(page)
    page.keyboard.type("jrplease wait a bit, Dad\n")
    page.get_by_label("Your answer").focus()
    lead.decide(lead.tool_calls(question)[0], "answer", text="Mine.")
    expect(item(page, question).get_by_text("This no longer waits")).to_be_visible()
    page.keyboard.type("just a dark one")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_label("Your answer")).to_have_value("just a dark one")
    page.locator(".item").last.focus()
    page.keyboard.type("a and A, d and D\n")
    button(page, "Approve").last.focus()
    page.keyboard.type("please wait a bit\n")
    assert sent == []


def test_a_key_that_is_pressed_twice_decides_one_call(page, lead, ask, probe):
    first, _ = (ask(call("ask_always", probe=probe)) for _ in range(2))
    page.goto("/inbox/")
    sent = posts(page)
    page.keyboard.press("j")
    page.keyboard.press("Alt+d")
    page.wait_for_function("() => document.querySelector('.decided')", polling="raf")
    page.keyboard.press("Alt+d")
    expect(page.locator(".decided")).to_contain_text("You denied ask_always")
    lead.wait_for(first)
    assert len(sent) == 1


@pytest.mark.parametrize("where", ["inbox", "session"])
def test_an_approval_never_counts_for_the_wait_that_follows_it(page, console, lead, ask, probe, where):
    console.allow("409")
    run = ask(call("lose_outcome", probe=probe))
    address = "/inbox/" if where == "inbox" else f"/sessions/{run['session']}/"
    stale = page.context.new_page()
    stale.route("**/inbox/calls/*", lambda route: route.fulfill(body=""))
    stale.route_web_socket("**/ws/**", lambda socket: None)
    stale.goto(address)
    page.goto(address)
    double_click(button(page, "Approve"), 400)
    expect(button(page, "Run it again")).to_be_visible()
    button(stale, "Approve").click()
    expect(stale.get_by_role("alert").filter(has_text="The call has moved on")).to_be_visible()
    assert len(probe.trace) == 1

    stale.reload()
    button(page, "Run it again").click()
    wait_until(lambda: len(probe.trace) == 2 and lead.run(run)["status"] == "waiting", "the second unknown outcome")
    button(stale, "Run it again").click()
    expect(stale.get_by_role("alert").filter(has_text="The call has moved on")).to_be_visible()
    assert len(probe.trace) == 2


def test_a_text_needs_a_button_to_say_what_it_is_and_a_note_is_kept(page, lead, ask, probe):
    run = ask(call("ask_always", probe=probe))
    page.goto("/inbox/")
    sent, box = posts(page), page.get_by_label("Reason or result")
    box.fill("No, do not refund this")
    box.press("Control+Enter")
    assert "Choose a button" in box.evaluate("box => box.validationMessage")
    assert sent == []
    box.fill("Checked <b>twice</b>")
    box.press("Control+Enter")
    slow_network(page)
    button(page, "Approve").click()
    expect(page.locator(".decided q")).to_have_text("Checked <b>twice</b>")
    lead.wait_for(run)
    assert len(probe.trace) == 1
    expect(visit(page, {"id": run["session"]}).locator(".decision q")).to_have_text("Checked <b>twice</b>")


def test_a_replays_call_says_that_approving_runs_it(page, lead, ask, probe):
    run = lead.cancel(ask(call("ask_always", probe=probe)))
    lead.wait_for(lead.post(f"runs/{run['id']}/replay/"), "waiting")
    page.goto("/inbox/")
    expect(page.locator(".asks")).to_contain_text("Approving runs it for real.")
