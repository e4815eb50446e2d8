import re

from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, expect_status, inputs, send, session_id, visit
from tests.support.model_server import KEY
from tests.support.scripts import call, fail, hold, say, script


def test_each_named_control_occurs_once_in_a_full_busy_page(chat, api, session, probe):
    api.ask(session, script(call("add", a=1, b=2), "Three."))
    api.ask(session, script(call("ask_always", probe=probe)))
    api.send(session, "queued")
    expect(button(chat, "Withdraw")).to_be_visible()
    for control in (chat.get_by_label("Message"), chat.get_by_label("Model"), button(chat, "Send")):
        expect(control).to_have_count(1)
    expect(button(chat, "Cancel")).to_have_count(1)


def test_an_answer_shows_markdown_folded_thinking_a_tool_card_and_its_cost(chat):
    chat.context.grant_permissions(["clipboard-read", "clipboard-write"])
    text = "**Three** <img src=x>\n\n```python\ndef f(): ...\n```\n"
    send(chat, script(call("add", a=1, b=2), say(text, think="Carry none.", usage=[1000, 500])))
    expect(answers(chat).last.locator("strong")).to_have_text("Three")
    expect(answers(chat).last).to_contain_text("<img src=x>")
    expect(chat.locator(".code .k")).to_have_text("def")
    expect(chat.locator(".actions").last).to_contain_text(re.compile(r"Answered.*1,500 tokens\s+\$0.0020", re.S))
    expect(chat.locator(".thinking div")).to_be_hidden()
    chat.locator(".thinking summary").click()
    expect(chat.locator(".thinking div")).to_have_text("Carry none.")
    expect(chat.locator(".call summary")).to_contain_text(re.compile(r"add.*a: 1, b: 2.*s\s+Succeeded", re.S))
    chat.locator(".call summary").click()
    expect(chat.locator(".call .result pre")).to_have_text("3")
    chat.locator(".copy-code").click()
    assert chat.evaluate("navigator.clipboard.readText()") == "def f(): ...\n"


def test_cancel_keeps_the_text_and_retry_goes_on(chat, probe):
    send(chat, script(say("Half ", hold(probe), "and whole")))
    expect(answers(chat)).to_have_text(["Half"])
    button(chat, "Cancel").click()
    expect(chat.locator(".ending")).to_contain_text("Cancelled")
    expect(chat.locator(".actions").last).to_contain_text("Interrupted")
    probe.open()
    button(chat, "Retry").click()
    expect(answers(chat)).to_have_text(["Half and whole"])
    expect(chat.locator(".branches")).to_have_text("2/2")


def test_rewind_and_edit_leave_a_way_back(chat, api, session):
    for text in ("one", "two"):
        api.ask(session, text)
    expect(button(chat, "Rewind to here")).to_have_count(4)
    button(chat, "Rewind to here").nth(1).click()
    expect(inputs(chat)).to_have_text(["one"])
    button(chat, "Back to the latest").click()
    expect(inputs(chat)).to_have_text(["one", "two"])
    button(chat, "Edit").last.click()
    expect(chat.get_by_label("New text")).to_have_value("two")
    chat.get_by_label("New text").fill("three")
    button(chat, "Save and run").click()
    expect(answers(chat)).to_have_count(2)
    expect(inputs(chat)).to_have_text(["one", "three"])
    expect_status(chat, "Idle")
    button(chat, "Previous branch").click()
    expect(inputs(chat)).to_have_text(["one", "two"])
    expect(answers(chat)).to_have_count(2)


def test_a_fork_opens_with_the_history_and_links_to_its_parent(chat, api, session):
    api.ask(session, "one")
    button(chat, "Fork from here").first.click()
    expect(chat.get_by_role("link", name="Parent session")).to_have_attribute("href", f"/sessions/{session['id']}/")
    expect(inputs(chat)).to_have_text(["one"])
    expect(answers(chat)).to_have_count(0)
    assert api.session(session_id(chat))["parent"] == session["id"]


def test_the_model_changes_in_mid_run_and_a_new_agent_brings_its_own(chat, api, session, probe):
    agent = api.new_agent(model="gemini")
    send(chat, script(call("repeatable", probe=probe, block=True), "Done."))
    expect(chat.locator(".call .badge")).to_have_text("Running")
    chat.get_by_label("Model").select_option("responses")
    expect(chat.get_by_label("Model")).to_have_attribute("data-chosen", "responses")
    probe.open()
    expect_status(chat, "Idle")
    assert [turn["model"] for turn in api.turns(session)] == ["chat", "responses"]
    chat.get_by_label("Agent", exact=True).select_option(agent)
    expect(chat.get_by_label("Model")).to_have_value("gemini")


def test_a_refusal_is_shown_in_words(chat, api, session, probe, console):
    console.allow("409")
    api.ask(session, script(call("ask_always", probe=probe)))
    button(chat, "Rewind to here").first.click()
    expect(chat.locator("#toast")).to_contain_text("Wait for it, or cancel it.")


def test_failures_and_limits_are_put_in_words(chat, api, session):
    api.ask(session, script(fail(400, message="No such thing.")))
    expect(chat.locator(".ending")).to_contain_text(re.compile("answered with an error.*No such thing.*Retry", re.S))
    api.ask(session, script(call("add", a=1, b=2)), budget={"max_turns": 1})
    expect(chat.locator(".ending").last).to_contain_text("It reached its limit on turns.")
    expect(button(chat, "Retry")).to_have_count(1)


def test_a_refused_key_stays_flagged_until_staff_enter_a_new_one(page, site, api):
    session = api.new_session(model=(model := site.new_model(locked=True, api_key="wrong")))
    api.ask(session, script("Let in."))
    page.goto("/")
    expect(page.locator(".refused", has_text=model)).to_be_visible()
    visit(page, session).get_by_label("New API key").fill(KEY)
    button(page, "Save key").click()
    expect(page.locator(".refused")).to_have_count(0)
    button(page, "Retry").click()
    expect(answers(page)).to_have_text(["Let in."])


def test_a_session_is_renamed_ended_and_deleted(chat, api, session):
    chat.on("dialog", lambda dialog: dialog.accept())
    chat.get_by_label("More").click()
    button(chat, "Rename").click()
    chat.get_by_label("Title").fill("<b>Plan</b>")
    chat.keyboard.press("Enter")
    expect(chat).to_have_title(re.compile("<b>Plan</b> · Agentsite$"))
    chat.get_by_label("More").click()
    button(chat, "End session").click()
    expect(button(chat, "Send")).to_be_disabled()
    chat.get_by_label("More").click()
    button(chat, "Delete session").click()
    button(chat, "Delete for good").click()
    chat.wait_for_url(f"{api.url}/")
    api.refused(404, "GET", f"sessions/{session['id']}/")


def test_staff_read_anothers_session_without_writing_in_it(page, outsider):
    outsider.ask(session := outsider.new_session(), "mine")
    expect(inputs(visit(page, session))).to_have_text(["mine"])
    expect(page.get_by_label("Message")).to_have_count(0)
    expect(button(page, "Rewind to here")).to_have_count(0)
    expect(page.get_by_label("Model")).to_be_disabled()


def test_nothing_overflows_at_phone_width(chat, api, session, probe):
    chat.set_viewport_size({"width": 360, "height": 700})
    api.ask(session, script(f"{'w' * 300}\n\n```\n{'x' * 300}\n```"))
    api.ask(session, script(call("ask_always", probe=probe)))
    expect(button(chat, "Approve")).to_be_in_viewport()
    expect(button(chat, "Send")).to_be_in_viewport(ratio=1)
    assert chat.locator("#scroller").evaluate("box => box.scrollWidth <= box.clientWidth")
