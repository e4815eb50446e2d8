"""Each button that changes something, double-clicked on a slow network and then clicked in a stale tab."""

from typing import NamedTuple

import pytest
from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, freeze
from tests.support.browser import double_click, posts, slow_network
from tests.support.probes import unique
from tests.support.scripts import call, fail, script

pytestmark = pytest.mark.slow


class Case(NamedTuple):
    """Where a button is. `stale` is the status that its post gets once another tab has made the same."""

    address: str
    selector: str
    stale: int
    opener: str = ""
    then: str = ""


def page_of(session):
    return f"/sessions/{session['id']}/"


def retry(api, session, probe):
    api.ask(session, script(fail(400)))
    return Case(page_of(session), ".ending button", 409)


def unsent(api, session, probe):
    run = api.ask(session, script(call("ask_always", probe=probe)))
    api.send(session, "Behind it")
    api.cancel(run)


def retry_unsent(api, session, probe):
    unsent(api, session, probe)
    return Case(page_of(session), "#queue button:text('Retry')", 409)


def dismiss(api, session, probe):
    unsent(api, session, probe)
    return Case(page_of(session), "button:text('Dismiss')", 204)


def cancel(api, session, probe):
    api.ask(session, script(call("ask_always", probe=probe)))
    return Case(page_of(session), "#cancel", 204)


def deny(api, session, probe):
    api.ask(session, script(call("ask_always", probe=probe), call("ask_always", probe=probe)))
    return Case(page_of(session), "button[value=deny]", 409)


def rewind(api, session, probe):
    api.ask(session, "Hello")
    return Case(page_of(session), ".input [aria-label='Rewind to here']", 204)


def end(api, session, probe):
    return Case(page_of(session), "#end", 204, "#session-menu summary")


def delete(api, session, probe):
    return Case(page_of(session), "#fetched .primary", 404, "#session-menu summary", "#delete")


def ignore_rules(api, session, probe):
    return Case(page_of(session), "#rules", 204, "#show-panel")


def schedule(api):
    return api.post("schedules/", name=unique("0"), cron="0 0 1 1 *", agent="tester", input="Hello")


def pause(api, session, probe):
    return Case("/settings/schedules/", f"[hx-post$='/{schedule(api)['id']}/pause/']", 204)


def delete_schedule(api, session, probe):
    return Case(f"/settings/schedules/{schedule(api)['id']}/", "button.danger", 404)


def retire(api, session, probe):
    return Case("/settings/agents/", "button:text-is('Retire')", 204, f"a:text('{api.new_agent(name=unique('0'))}')")


CASES = [retry, retry_unsent, dismiss, cancel, deny, rewind, end, delete, ignore_rules, pause, delete_schedule, retire]


def reach(page, case, frozen=False):
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(case.address)
    if frozen:
        freeze(page)
    for opener in filter(None, (case.opener, case.then)):
        page.locator(opener).click()
    return page.locator(case.selector)


def posted(response):
    return response.request.method == "POST"


@pytest.mark.parametrize("prepare", CASES)
def test_a_button_posts_once_and_a_stale_one_is_harmless_or_refused(page, console, api, session, probe, prepare):
    console.allow("status of 40[49]|Response Status Error|WebSocket")
    case, stale_tab = prepare(api, session, probe), page.context.new_page()
    stale, fresh = reach(stale_tab, case, frozen=True), reach(page, case)
    fresh.wait_for()
    slow_network(page, 300)
    made = posts(page)
    with page.expect_response(posted) as first:
        double_click(fresh, 200)
    with stale_tab.expect_response(posted) as second:
        stale.click()
    assert (first.value.status, second.value.status, len(made)) == (204, case.stale, 1)
    if case.stale >= 400:
        expect(stale_tab.locator("dialog[open] [data-error]" if case.then else "#toast")).to_contain_text(
            second.value.text()
        )


def lose_one_reply(page, address):
    page.route(address, lambda route: (route.fetch(), route.abort()), times=1)


def test_an_edit_whose_reply_was_lost_does_not_run_twice(chat, console, api, session, probe):
    console.allow("ERR_FAILED|Failed to fetch|status of 409|Response Status Error")
    api.ask(session, "Hello")
    chat.get_by_label("Edit", exact=True).click()
    chat.get_by_label("New text").fill(script(call("unsafe", probe=probe), "Once."))
    lose_one_reply(chat, "**/resend/")
    button(chat, "Save and run").click()
    expect(answers(chat).last).to_have_text("Once.")
    button(chat, "Save and run").click()
    expect(chat.locator("#edit [data-error]")).to_contain_text("only its reply was lost")
    assert (len(probe.trace), len(api.rows(f"sessions/{session['id']}/runs/"))) == (1, 2)


def fork(api, session, probe):
    api.ask(session, "Hello")
    return Case(page_of(session), ".input [aria-label='Fork from here']", 204)


def run_now(api, session, probe):
    return Case("/settings/schedules/", f"[hx-post$='/{schedule(api)['id']}/run/']", 204)


@pytest.mark.parametrize("prepare", [fork, run_now])
def test_a_button_whose_reply_was_lost_acts_once(page, console, api, session, probe, prepare):
    console.allow("ERR_FAILED|Failed to fetch|status of 409|Response Status Error")
    control = reach(page, prepare(api, session, probe))
    lose_one_reply(page, f"**{control.get_attribute('hx-post')}")
    control.click()
    expect(page.locator("#toast")).to_contain_text("could not be reached")
    control.click()
    expect(page.locator("#toast")).to_contain_text("only its reply was lost")


def test_a_stale_tab_sends_after_newer_messages_but_not_after_a_rewind(chat, console, api, session):
    console.allow("status of 409|Response Status Error|WebSocket")
    api.ask(session, "One")
    freeze(chat)
    api.ask(session, "Two")
    box = chat.get_by_label("Message")
    box.fill("Three")
    with chat.expect_response(posted) as first:
        box.press("Enter")
    assert first.value.status == 204
    api.wait_for(api.rows(f"sessions/{session['id']}/runs/")[-1])
    api.post(f"sessions/{session['id']}/rewind/", snapshot=session["head"])
    box.fill("Four")
    box.press("Enter")
    expect(chat.locator("#composer [data-error]")).to_contain_text("another branch")
    expect(box).to_have_value("Four")


def test_pages_that_close_their_sockets_leave_no_traceback(site, page, api, session, probe):
    logged = len(site.log)
    run = api.ask(session, script(call("ask_always", probe=probe)))
    for _ in range(3):
        for address in (page_of(session), "/"):
            with page.expect_websocket():
                page.goto(address)
    page.close()
    api.cancel(run)
    assert "Traceback" not in site.log[logged:]
