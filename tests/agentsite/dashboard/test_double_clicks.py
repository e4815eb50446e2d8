import pytest
from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, inputs, send, session_id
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


def test_a_pointer_that_drifts_along_such_a_control_does_not_click_it_either(chat):
    chat.clock.install()
    chat.get_by_role("button", name="Send").hover()
    chat.clock.pause_at(chat.evaluate("Date.now()") / 1000 + 5)
    chat.evaluate("document.getElementById('send').textContent = 'Something else'")
    chat.clock.run_for(50)
    box = chat.locator("#send").bounding_box()
    assert (
        chat.evaluate("([x, y]) => document.elementFromPoint(x, y).id", [box["x"] + 3, box["y"] + 3]) == "click-shield"
    )
    chat.mouse.wheel(0, 10)
    expect(chat.locator("#click-shield")).to_have_count(0)


def test_a_control_that_is_meant_for_it_takes_quick_clicks(page):
    page.goto("/")
    double_click(button(page, "Switch theme"))
    assert page.evaluate("document.documentElement.dataset.theme") is None


def test_a_post_that_is_made_again_after_another_is_no_repeat(chat, api, session):
    first, _ = api.ask(session, "one"), api.ask(session, "two")
    expect(answers(chat)).to_have_count(2)
    slow_network(chat, 300)
    made = posts(chat)
    # The first rewind removes the second's button while that request is still queued.
    with chat.expect_response(lambda response: response.request.method == "POST" and len(made) == 3):
        button(chat, "Rewind to here").evaluate_all("all => [1, 2, 1].forEach(place => all[place].click())")
    expect(inputs(chat)).to_have_text(["one"])
    assert api.session(session)["head"] == first["snapshot"]


def test_a_form_can_be_sent_again_after_its_page_was_stopped(site, open_page):
    page = open_page(site, None)
    page.goto("/accounts/login/")
    page.get_by_label("Username").fill("nobody")
    page.get_by_label("Password").fill("wrong")
    slow_network(page)
    page.locator("form").evaluate(
        """form => {
            form.requestSubmit();
            setTimeout(() => stop(), 100);
            setTimeout(() => form.requestSubmit(), 300);
        }"""
    )
    expect(page.locator(".errorlist, .error").first).to_be_visible()
