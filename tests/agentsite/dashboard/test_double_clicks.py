import pytest
from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, send, session_id
from tests.support.browser import double_click, posts, slow_network


@pytest.mark.parametrize(("apart_ms", "latency_ms"), [(120, 0), (400, 0), (120, 700)])
def test_withdraw_withdraws_one_text_and_does_not_queue_it_again(busy, api, session, apart_ms, latency_ms):
    send(busy, "first")
    send(busy, "second")
    expect(button(busy, "Withdraw")).to_have_count(2)
    slow_network(busy, latency_ms)
    made = posts(busy)
    double_click(button(busy, "Withdraw").first, apart_ms)
    expect(button(busy, "Withdraw")).to_have_count(1)
    assert len(made) == 1
    assert [run["input"] for run in api.rows(f"sessions/{session['id']}/runs/") if run["status"] == "queued"] == [
        "second"
    ]


def test_a_key_pressed_twice_on_a_slow_network_posts_once(chat, api, session):
    api.ask(session, "hello")
    fork = button(chat.locator(".step").last, "Fork from here")
    expect(answers(chat)).to_have_count(1)
    slow_network(chat)
    made = posts(chat)
    fork.press("Enter")
    chat.keyboard.press("Enter")
    chat.wait_for_url(lambda url: session["id"] not in url)
    assert session_id(chat) != session["id"]
    assert len(made) == 1


def test_a_plain_form_posts_once(page):
    page.goto("/settings/tokens/")
    slow_network(page)
    made = posts(page)
    with page.expect_navigation():
        page.locator("form[action*=logout]").evaluate(
            """form => {
                form.action = "/accounts/login/";
                form.requestSubmit();
                setTimeout(() => form.requestSubmit(), 200);
            }"""
        )
    assert len(made) == 1


def test_a_control_that_slides_under_a_resting_pointer_is_not_clicked_at_once(busy, api, session):
    first = api.send(session, "first")
    expect(button(busy, "Withdraw")).to_have_count(1)
    button(busy, "Withdraw").hover()
    busy.evaluate(
        "() => { window.covered = new Promise(done => new MutationObserver(done)"
        ".observe(document.documentElement, {childList: true})).then(() => true) }"
    )
    made = posts(busy)
    api.cancel(first)
    assert busy.evaluate("covered")
    busy.mouse.down()
    busy.mouse.up()
    assert made == []
