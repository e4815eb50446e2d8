import re
import shlex
import sys

import pytest
from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import button, session_id, sign_in
from tests.runs_app.mcp.servers import ROGUE
from tests.support.axe import assert_accessible
from tests.support.probes import unique
from tests.support.scripts import call, hold, say, script


@pytest.fixture(scope="module")
def lead(site):
    """Staff with an inbox that no other test has filled."""
    return site.user(staff=True)


@pytest.fixture(scope="module")
def cookies(browser, site, lead):
    with browser.new_context(base_url=site.url) as context:
        sign_in(context.new_page(), lead.username)
        return context.storage_state()


@pytest.fixture
def page(site, open_page, cookies):
    return open_page(site, None, storage_state=cookies)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def test_the_inbox_fills_live_and_is_emptied_by_keyboard_without_losing_a_text(page, lead, probe):
    agent = lead.new_agent(tools=["ask_user", "ask_always"])

    def ask(step):
        return lead.ask(lead.new_session(agent=agent), script(step, "Over."))

    first, question = ask(call("ask_always", probe=probe)), ask(call("ask_user", question="Which one?"))
    page.goto("/inbox/")
    expect(page).to_have_title("(2) Inbox · Agentsite")
    expect(page.locator(".values")).to_contain_text(probe)
    assert_accessible(page)
    page.keyboard.type("jjrA red")
    lead.cancel(first)
    last = ask(call("ask_always", probe=probe))
    expect(page.locator(".asks h2")).to_have_text(["The agent has a question", "ask_always needs approval"])
    page.keyboard.type(" and dark one")
    page.keyboard.press("Control+Enter")
    lead.wait_for(question)
    assert lead.texts(question["session"], "tool") == ["A red and dark one"]
    expect(page.locator(".item")).to_have_count(1)
    page.wait_for_timeout(700)
    page.keyboard.press("Alt+a")
    expect(page.get_by_text("Nothing waits for you")).to_be_visible()
    expect(page).to_have_title("Inbox · Agentsite")
    lead.wait_for(last)
    assert len(probe.trace) == 1

    question = ask(call("ask_user", question="And now?"))
    page.get_by_label("Your answer").fill("Half a thought")
    lead.cancel(question)
    expect(page.get_by_text("This no longer waits: it")).to_be_visible()
    expect(page.get_by_label("Your answer")).to_have_value("Half a thought")


def test_the_overview_follows_runs_and_cancels_and_retries_them_in_bulk(page, lead, probe):
    agent = lead.new_agent()
    lead.ask(lead.new_session(agent=agent), "Hello")

    def start():
        return lead.send(lead.new_session(agent=agent, title=unique()), script(say(hold(probe), "ok")))

    runs = [start()]
    page.goto("/overview/")
    page.get_by_label("Agent", exact=True).select_option(agent)
    button(page, "Apply").click()
    page.wait_for_url(re.compile(f"agent={agent}"))
    page.locator(f"#pick-{runs[0]['id']}").check()
    runs.append(start())
    expect(page.locator(".tile b")).to_have_text(["2", "0", "0"])
    expect(page.locator(f"#pick-{runs[0]['id']}")).to_be_checked()
    expect(page.locator(f"#pick-{runs[0]['id']}")).to_be_focused()
    assert page.evaluate("Chart.getChart(document.querySelector('[data-chart=runs]')).data.datasets[0].data")[-1] == 1
    assert_accessible(page)
    page.get_by_label("Select all").check()
    button(page, "Cancel selected").click()
    expect(page.locator("#outcome")).to_have_text("Cancelled 2 runs.")
    assert [lead.wait_for(run)["status"] for run in runs] == ["cancelled"] * 2
    probe.open()
    page.clock.install()
    link(page, "Cancelled").click()
    page.wait_for_url(re.compile("status=cancelled"))
    page.get_by_label("Select all").check()
    button(page, "Retry selected").click()
    expect(page.locator("#outcome")).to_have_text("Retried 2 runs.")
    for run in runs:
        lead.wait_for(lead.rows(f"sessions/{run['session']}/runs/")[-1], "completed")
    page.clock.fast_forward(20_000)
    expect(page.locator("#panel-runs .figure")).to_have_text("5")
    page.wait_for_function(
        "() => Chart.getChart(document.querySelector('[data-chart=runs]')).data.datasets[0].data.at(-1) === 3"
    )


def test_an_imported_session_is_found_by_its_words(page, lead, console):
    console.allow("400")
    lead.ask(session := lead.new_session(), f"About the {(word := unique())}")
    exported = lead.request("GET", f"sessions/{session['id']}/export/").content
    lead.delete(f"sessions/{session['id']}/")

    def upload(data):
        page.get_by_label("Trajectory file").set_input_files({"name": "a.jsonl", "mimeType": "", "buffer": data})
        button(page, "Upload").click()

    page.goto("/")
    button(page, "Import").click()
    upload(exported.splitlines()[0] + b"\nnonsense\n")
    expect(page.get_by_role("dialog")).to_contain_text("Error in line 2")
    upload(exported)
    imported = session_id(page)
    link(page, "Search").click()
    page.get_by_label("Words to find").fill(word.upper())
    page.keyboard.press("Enter")
    expect(page.locator(".hit mark").first).to_have_text(word)
    assert_accessible(page)
    page.locator(".hit").first.click()
    page.wait_for_url(re.compile(rf"/sessions/{imported}/\?message=\d+"))


def test_a_tool_server_is_added_tested_and_given_to_a_new_agent(page, console, lead):
    server, agent = unique("s"), unique("agent")
    page.goto("/settings/tool-servers/new/")
    page.get_by_label("Name", exact=True).fill(server)
    page.get_by_label("Command").fill(sys.executable)
    page.get_by_label("Arguments").fill(shlex.quote(ROGUE))
    button(page, "Create").click()
    button(page.get_by_role("row", name=server), "Test").click()
    expect(page.locator("#outcome")).to_contain_text("is connected")
    assert_accessible(page)
    console.allow("ERR_FAILED|Failed to fetch")
    page.route("**/test/", lambda route: route.abort())
    button(page.get_by_role("row", name=server), "Test").click()
    expect(page.locator("#toast")).to_contain_text("could not be reached")
    expect(page.locator("#outcome")).to_be_empty()
    page.goto("/settings/agents/new/")
    source = page.locator(".source", has_text=server)
    button(source, "List its tools").click()
    (served := source.get_by_role("checkbox").nth(1)).check()
    tool = served.input_value()
    page.get_by_label("Name", exact=True).fill(agent)
    page.get_by_label("Model", exact=True).select_option(label="chat")
    page.get_by_label(f"Approval of {tool}", exact=True).select_option("once")
    page.get_by_label("Turns", exact=True).fill("0")
    button(page, "Create").click()
    expect(page.locator(".errorlist")).to_contain_text("greater than 0")
    assert_accessible(page)
    page.get_by_label("Turns", exact=True).fill("7")
    button(page, "Create").click()
    expect(page.get_by_text("The agent is saved.")).to_be_visible()
    saved = lead.get(f"agents/{agent}/")
    assert (saved["tools"], saved["approvals"], saved["budget"]) == ([tool], {tool: "once"}, {"max_turns": 7})


def test_a_token_is_shown_once_and_works_until_it_is_revoked(page, site):
    page.goto("/settings/tokens/")
    link(page, "Add token").click()
    button(page, "Create").click()
    token = page.get_by_label("Your new token").input_value()
    page.wait_for_url("**/settings/tokens/")
    page.reload()
    assert token not in page.content()
    expect(page.locator("tbody tr")).to_have_count(2)
    headers = {"Authorization": f"Bearer {token}"}
    assert site.http.get("/api/v1/sessions/", headers=headers).status_code == 200
    page.on("dialog", lambda dialog: dialog.accept())
    button(page.get_by_role("row", name=token[:8]), "Revoke").click()
    expect(page.get_by_text("Revoked.")).to_be_visible()
    assert site.http.get("/api/v1/sessions/", headers=headers).status_code == 401
