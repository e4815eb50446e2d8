"""Sessions of end users, in a browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, expect_status, visit
from tests.support.axe import assert_accessible
from tests.support.probes import unique
from tests.support.scripts import call, script

PICK = [{"name": "pick"}]


@pytest.fixture
def end_user():
    return f"{unique('a')} <b>&+#/é"


def test_the_list_keeps_its_filter_while_it_is_updated(page, api, end_user):
    session = api.new_session(end_user=end_user, title="Hers")
    visit(page, session).get_by_role("link", name=end_user).click()
    expect(page.get_by_label("End user")).to_have_value(end_user)
    api.new_session(title="Mine")
    api.new_session(end_user=end_user, title="Hers too")
    expect(page.locator("#sessions .main > a")).to_have_text([f"Hers too{end_user}", f"Hers{end_user}"])
    page.get_by_label("Search").fill("too")
    page.keyboard.press("Enter")
    expect(page.locator("#sessions .main > a")).to_have_text([f"Hers too{end_user}"])
    page.set_viewport_size({"width": 1100, "height": 700})
    page.get_by_role("link", name="Everyone").click()
    expect(page.get_by_role("columnheader", name="Owner")).to_be_visible()
    assert page.locator("#sessions .main").bounding_box()["width"] > 300
    assert_accessible(page)


def test_the_page_shows_what_was_given_and_an_edit_keeps_the_runs_options(page, api, end_user):
    given = {"context": {"tenant": "<i>acme</i>"}, "instructions": "Be brief.", "secrets": {"crm_key": "hunter2"}}
    session = api.new_session(end_user=end_user, **given)
    options = {"context": {"cart": 7}, "instructions": "In French.", "output_schema": {"type": "integer"}}
    first = api.ask(session, script("1"), client_tools=PICK, **options)
    visit(page, session).locator("#given summary").click()
    page.locator(".sent-with summary").click()
    shown = ['{\n  "tenant": "<i>acme</i>"\n}', "Be brief.", "crm_key"]
    expect(page.locator("#given pre")).to_have_text(shown)
    expect(page.locator(".sent-with pre")).to_contain_text(['"cart": 7', "In French.", "integer", "pick"])
    assert "hunter2" not in page.content()
    assert_accessible(page)
    api.patch(f"sessions/{session['id']}/", context={"tenant": "globex"})
    expect(page.locator("#given pre").first).to_contain_text("globex", use_inner_text=True)

    button(page, "Edit").click()
    page.get_by_label("New text").fill(script("2"))
    button(page, "Save and run").click()
    expect(page.locator(".value pre")).to_have_text("2")
    again = api.rows(f"sessions/{session['id']}/runs/")[-1]
    assert again["id"] != first["id"]
    assert {name: again[name] for name in options} == options
    assert again["client_tools"] == first["client_tools"]


def test_a_value_shows_as_data_whatever_it_is_and_a_miss_says_why(page, api):
    session = api.new_session(agent=api.new_agent(output_schema={"not": {"type": "array"}}))
    values = [None, False, 0, "", {}, {"note": "**bold** <b>"}]
    visit(page, session)
    for value in values:
        api.ask(session, script(json.dumps(value)))
    expect(page.locator(".value pre")).to_have_text([json.dumps(value, indent=2) for value in values])
    expect(page.locator(".answer .prose > *")).to_have_count(0)
    assert api.ask(session, script("[1]", "[2]", "[3]"))["end_reason"] == "invalid_output"
    expect(page.locator(".ending")).to_contain_text("The answer did not fit its schema")
    expect(page.locator(".value")).to_have_count(len(values))
    export = api.request("GET", f"sessions/{session['id']}/export/?format=markdown").text
    assert '```json\n{"note": "**bold** <b>"}\n```' in export

    plain = api.new_session()
    api.ask(plain, script("null"))
    expect(answers(visit(page, plain))).to_have_text(["null"])


def test_a_value_stays_data_in_an_import_and_in_a_fork_whose_parent_is_gone(page, api, session):
    value = {"note": "**bold**"}
    api.ask(session, script(json.dumps(value)), output_schema={"type": "object"})
    exported = api.request("GET", f"sessions/{session['id']}/export/").content
    heirs = api.fork(session), api.request("POST", "sessions/import/", content=exported).json()
    api.delete(f"sessions/{session['id']}/")
    for heir in heirs:
        expect(visit(page, heir).locator(".value pre")).to_have_text(json.dumps(value, indent=2))


def test_a_clients_call_is_answered_by_the_end_user_or_by_hand(page, api, end_user):
    with api.end_user(end_user) as theirs:
        session = theirs.new_session()
        run = theirs.ask(session, script(call("pick"), call("pick", again=True), "Thanks."), client_tools=PICK)
        expect_status(visit(page, session), "Waiting for client")
        theirs.decide(theirs.tool_calls(run)[0], "deny")
    expect(page.locator(".decision")).to_contain_text("Denied by the end user")
    expect(page.locator(".asks")).to_contain_text("pick waits for the client")
    page.get_by_label("Reason or result").fill("Order 7")
    button(page, "Use as result").press("Enter")
    expect(answers(page).last).to_have_text("Thanks.")
    assert api.texts(session, "tool")[-1] == "Order 7"
    export = api.request("GET", f"sessions/{session['id']}/export/?format=markdown").text
    assert "Decision: deny, by the end user." in export


def test_a_given_history_and_state_read_well_on_every_page(page, api):
    messages = [{"role": "user", "text": "Earlier?"}, {"role": "assistant", "text": "Yes, earlier."}]
    session = api.new_session(messages=messages, state={"cart": []})
    expect(answers(visit(page, session))).to_have_text(["Yes, earlier."])
    expect(page.locator(".actions .facts")).to_have_text("Given with the session: no model wrote it here")
    page.locator(".step").last.hover()
    page.get_by_role("link", name="Inspect").click()
    expect(page.locator("main")).to_contain_text("No model was called for it here.")
    page.get_by_role("link", name="Branches").click()
    expect(page.locator(".node")).to_contain_text(["Start", "State set", "Earlier?", "Given answer"])
    page.get_by_role("link", name="Compare models").click()
    page.get_by_label("Message").fill(script("Now."))
    for model in ("chat", "claude"):
        page.locator(f"[name=models][value={model}]").check()
    button(page, "Compare").click()
    expect(page.locator(".lane .prose")).to_have_text(["Now.", "Now."])
    export = api.request("GET", f"sessions/{session['id']}/export/?format=markdown").text
    assert "## Assistant\n\n> Yes, earlier." in export
