from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, send, session_id
from tests.support.probes import unique
from tests.support.scripts import hold, say, script


def test_typing_a_first_message_starts_a_session_that_the_model_names(page, api):
    page.goto("/")
    page.get_by_label("Model").select_option("responses")
    send(page, unique("Plan the trip "))
    expect(answers(page)).to_have_count(1)
    started = session_id(page)
    assert api.session(started)["model"] == "responses"
    page.goto("/")
    expect(page.locator(f'a[href="/sessions/{started}/"]')).to_have_text("ok")
    expect(page.get_by_label("Message")).to_have_value("")


def test_the_list_follows_new_sessions_and_their_status(page, api, probe):
    page.goto("/")
    session = api.new_session(title=unique())
    badge = page.get_by_role("row", name=session["title"]).locator(".badge")
    expect(badge).to_have_text("Idle")
    api.send(session, script(say(hold(probe), "ok")))
    expect(badge).to_have_text("Running")
    probe.open()
    expect(badge).to_have_text("Idle")


def test_search_results_come_in_pages(page, api):
    word = unique()
    for number in range(31):
        api.new_session(title=f"{word} {number}")
    page.goto("/")
    page.get_by_label("Search").fill(word)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.get_by_role("link", name="Older").click()
    expect(page.locator("tbody a")).to_have_text([f"{word} 0"])


def test_the_theme_follows_the_system_until_it_is_switched(page):
    page.emulate_media(color_scheme="dark")
    page.goto("/")
    expect(page.locator("body")).not_to_have_css("background-color", "rgb(255, 255, 255)")
    button(page, "Switch theme").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
