from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, send
from tests.support.model_server import KEY
from tests.support.scripts import fail, script
from tests.support.waiting import wait_until


def fill(page, model_server, key=KEY):
    page.goto("/models/")
    page.get_by_label("OpenAI-compatible").check()
    page.get_by_label("Address").fill(model_server.base_url(locked=True))
    page.get_by_label("API key", exact=True).fill(key)


def connect(page, model_server, model_id, protocol="Automatic"):
    fill(page, model_server)
    page.get_by_label("Protocol").select_option(label=protocol)
    page.get_by_label("Model id").fill(model_id)
    button(page, "Connect and start").click()
    page.wait_for_url("**/sessions/*/")


def states(page):
    page.goto("/models/")
    return page.locator("tbody .badge")


def test_connected_holds_only_for_what_was_tested(page, model_server, console):
    console.allow("400")
    fill(page, model_server)
    button(page, "Test key").click()
    expect(page.get_by_text("Connected.")).to_be_visible()
    page.get_by_label("API key", exact=True).fill("wrong")
    expect(page.get_by_text("Connected.")).to_have_count(0)
    button(page, "Test key").click()
    expect(page.locator("#provider [data-error]")).to_contain_text("not valid")
    expect(page.get_by_text("Connected.")).to_have_count(0)
    page.get_by_label("Anthropic").check()
    expect(page.get_by_label("Protocol")).to_be_hidden()


def test_a_mistyped_first_model_links_to_its_form_and_gives_way(make_site, open_page, model_server):
    page = open_page(make_site(furnish=False))
    connect(page, model_server, "mistyped")
    chat = page.url
    expect(states(page)).to_have_text(["Not tried yet"])
    page.goto(chat)
    send(page, script(fail(404, message="No such model.")))
    page.get_by_role("link", name="Edit mistyped").click()
    expect(page.get_by_text("It has never answered. mistyped answered 404")).to_be_visible()
    connect(page, model_server, "working", "Responses")
    send(page, text := script("Hello."))
    expect(answers(page)).to_have_text(["Hello."])
    assert model_server.requests(text)[0]["protocol"] == "responses"
    wait_until(lambda: states(page).all_text_contents() == ["Never answered", "Ready"], "the answer to be stored")
    page.goto("/")
    expect(page.get_by_label("Model", exact=True)).to_have_value("working")
