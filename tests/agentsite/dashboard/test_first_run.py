import re
import socket

import pytest
from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, expect_status, inputs, send, session_id, sign_in
from tests.support.model_server import KEY
from tests.support.scripts import script
from tests.support.waiting import wait_until

SLOW = 300_000


def follow_link(site, open_page):
    page = open_page(site, None)
    page.goto(wait_until(lambda: re.search(r"/accounts/link/\S+", site.log))[0])
    return page


def fill_provider(page, model_server, key):
    page.get_by_label("OpenAI-compatible").check()
    page.get_by_label("Address").fill(model_server.base_url(locked=True))
    page.get_by_label("API key").fill(key)
    button(page, "Test key").click()


def test_the_first_admin_connects_a_provider_and_sets_a_password(make_site, open_page, model_server, console):
    console.allow("400")
    page = follow_link(make_site(blank=True), open_page)
    fill_provider(page, model_server, "wrong")
    expect(page.locator("#provider [data-error]")).to_contain_text(model_server.url)
    fill_provider(page, model_server, KEY)
    page.get_by_label("Pick one").select_option("scripted-small")
    assert KEY not in page.content()
    button(page, "Connect and start").click()
    expect(page.get_by_label("Message")).to_be_focused()
    expect(page.get_by_label("Model")).to_have_value("scripted-small")
    send(page, script("Hello."))
    expect(answers(page)).to_have_text(["Hello."])
    page.goto("/")
    page.get_by_role("link", name="Set a password").click()
    for field in page.locator("[type=password]").all():
        field.fill("a long new password")
    button(page, "Save password").click()
    expect(page.get_by_text("Your password is saved.")).to_be_visible()
    button(page, "Sign out").click()
    page.wait_for_url("**/accounts/login/")
    sign_in(page, "admin", "a long new password")
    expect(page.get_by_role("link", name="Set a password")).to_have_count(0)


def test_a_download_shows_its_progress_and_can_be_cancelled(make_site, open_page, tmp_path):
    pytest.importorskip("mistralrs", reason="The `local` extra is not installed.")
    with socket.create_server(("127.0.0.1", 0)) as silent_hub:
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{silent_hub.getsockname()[1]}", "HF_HOME": str(tmp_path)}
        page = open_page(make_site(furnish=False, HF_HUB_CACHE=str(tmp_path), NO_PROXY="127.0.0.1", **hub))
        page.get_by_label("Another Hugging Face name").fill("not a name")
        button(page, "Run it").click()
        expect(page.locator("#download")).to_contain_text("neither a Hugging Face name")
        button(page, "Run SmolLM2").click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        page.reload()
        button(page, "Cancel").click()
        expect(page.locator("#download")).to_have_text("The download has stopped.")


@pytest.mark.local_model
@pytest.mark.timeout(900)
def test_a_new_user_goes_from_the_link_to_a_real_answer_and_on_to_a_second_model(make_site, open_page, model_server):
    page = follow_link(make_site(blank=True, AGENTSITE_LEASE_SECONDS="10"), open_page)
    button(page, "Run SmolLM2").click()
    page.wait_for_url("**/sessions/*/", timeout=SLOW)
    first = session_id(page)
    send(page, question := "Write a very long story about a lighthouse keeper, in twenty chapters.")
    expect(page.locator(".answer[aria-busy] .prose")).to_contain_text(re.compile(r"(\w+\W+){8}"), timeout=SLOW)
    button(page, "Cancel").click()
    expect(page.locator(".ending")).to_contain_text("Cancelled")
    expect(answers(page)).to_contain_text([re.compile(r"(\w+\W+){8}")])
    button(page, "Rewind to here").first.click()
    expect(answers(page)).to_have_count(0)
    button(page, "Fork from here").click()
    expect(page.get_by_role("link", name="Parent session")).to_be_visible()
    fork = page.url
    for link in ("Settings", "Models", "Add model"):
        page.get_by_role("link", name=link, exact=True).click()
    fill_provider(page, model_server, KEY)
    page.get_by_label("Pick one").select_option("scripted-large")
    button(page, "Connect and start").click()
    assert session_id(page) != first
    page.goto(fork)
    page.get_by_label("Model").select_option("scripted-large")
    send(page, reply := script("The lamp was lit."))
    expect(answers(page)).to_have_text(["The lamp was lit."])
    expect_status(page, "Idle")
    expect(inputs(page).first).to_have_text(question)
    assert {request["model"] for request in model_server.requests(reply)} == {"scripted-large"}  # Its title too.
