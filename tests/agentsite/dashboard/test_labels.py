"""What the page says of calls, runs and costs is what happened."""

import re

import pytest
from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, expect_status, visit
from tests.support.scripts import call, fail, hold, say, script
from tests.support.waiting import wait_until


def test_a_goal_that_was_given_up_is_not_green(chat, api, session):
    api.ask(session, script(call("done", reason="No access.", reached=False)), mode="goal")
    expect(chat.locator(".ending.warning")).to_have_text("The agent gave up No access.")
    expect(chat.locator(".success, .succeeded")).to_have_count(0)


def test_a_goals_bars_move_with_its_subagent(page, api, probe):
    agent = api.new_agent(tools=["task", "add"])
    inner = script(say(calls=call("add", a=1, b=2).calls, delay=1, usage=[900, 100]), say("Nearly", hold(probe)))
    visit(page, session := api.new_session(agent=agent))
    outer = say(calls=call("task", agent=agent, prompt=inner).calls, usage=[10, 5])
    run = api.send(session, script(outer), mode="goal", budget={"max_turns": 3, "max_tokens": 50_000})
    words = r"1 of 3 turns, and 2 by subagents\s*[1-9]\d* s of.*1,015 of 50,000 tokens"
    expect(page.locator("#progress")).to_contain_text(re.compile(words, re.S))
    api.cancel(run)


@pytest.mark.bubblewrap
def test_a_command_that_exits_1_is_not_green(page, api):
    session = api.new_session(agent=api.new_agent(tools=["shell"], approvals={"shell": "never"}))
    api.ask(session, script(call("shell", command="exit 1"), call("shell", command="true")))
    expect(visit(page, session).locator(".call .badge")).to_have_text(["Exited with an error", "Succeeded"])


def test_a_replayed_call_says_that_it_did_not_run(page, api, session, probe):
    run = api.ask(session, script(call("unsafe", probe=probe), "Done."))
    replay = api.wait_for(api.post(f"runs/{run['id']}/replay/"), "completed")
    expect(visit(page, {"id": replay["session"]}).locator(".call .badge")).to_have_text("Replayed, not run")


def test_only_staff_see_a_traceback(page, site, open_page, outsider):
    outsider.ask(session := outsider.new_session(), script(call("explode"), "Sorry."))
    visit(page, session).locator(".call > summary").click()
    page.get_by_text("Traceback (only staff").click()
    expect(page.locator(".traceback pre")).to_contain_text("in explode")
    own = visit(open_page(site, "bob"), session)
    expect(own.locator(".call .badge")).to_have_text("Failed")
    assert "Traceback" not in own.content()


def test_costs_are_the_ledgers_and_an_unpriced_turn_blanks_nothing(chat, site, api, session):
    api.ask(session, script(say("Priced.", usage=[1_000_000, 0], cached=900_000)))
    expect(chat.locator(".actions").last).to_contain_text("90% cached")
    api.ask(session, script("Unpriced."), model=site.new_model())
    expect(chat.locator("#spending summary")).to_contain_text(re.compile(r"at least \$[01]\.\d"))
    chat.locator("#spending summary").click()
    expect(chat.locator("#spending tr", has_text="Unknown")).to_have_count(1)
    total = chat.locator("#spending summary span").last.inner_text()
    assert total in api.request("GET", f"sessions/{session['id']}/export/?format=markdown").text
    chat.goto("/")
    expect(chat.locator(f"#session-{session['id']}")).to_contain_text(total)


def test_a_failed_models_cost_stands_under_its_own_name(page, site, api):
    dear = site.new_model(fallback="chat", input_price=1000, output_price=1000)
    visit(page, session := api.new_session(model=dear))
    api.ask(session, script(say("Half", cut="abrupt", times=3)))
    expect(page.locator(".actions .facts")).to_contain_text(re.compile(rf"{dear}.*\$.*chat.*\$0\.00", re.S))
    page.get_by_role("link", name="Tree").click()
    expect(page.locator("#picked .facts")).to_contain_text(re.compile(rf"{dear}.*\$.*chat.*\$0\.00", re.S))


def test_a_retried_run_is_marked_and_a_fork_of_a_failed_one_can_retry(page, api, session):
    api.ask(session, script(call("add", a=1, b=2), "Three."), budget={"max_turns": 1})
    visit(page, api.fork(session))
    page.get_by_label("Goal and budget").click()
    page.get_by_label("Turns", exact=True).fill("5")
    page.keyboard.press("Escape")
    button(page, "Retry").click()
    expect(answers(page).last).to_have_text("Three.")
    expect(page.locator(".ending .badge")).to_have_text("Retried")
    expect(visit(page, session).locator(".ending.error")).not_to_contain_text("Retried")


def test_the_page_says_what_is_waited_for_until_the_model_speaks(chat, api, session, probe):
    api.send(session, script(fail(503, "Back", hold(probe), times=1, retry_after=3, message="Overloaded")))
    expect(chat.locator(".delay")).to_contain_text(re.compile("503.*Overloaded"))
    for _ in range(2):
        expect(answers(chat)).to_have_text(["Back"])
        expect(chat.locator(".delay")).to_be_empty()
        chat.reload()
    probe.open()


def test_thinking_and_a_calls_arguments_show_as_they_come(chat, api, session, probe):
    run = api.send(session, script(say(hold(probe), "Hi", think="Let me see.")))
    expect(chat.locator(".thinking div")).to_have_text("Let me see.")
    expect(chat.locator(".thinking div")).to_be_visible()
    probe.open()
    api.wait_for(run, "completed")
    run = api.send(session, script(say(calls=call("echo", text="<b>long</b>").calls, stall=True)))
    for _ in range(2):
        expect(chat.locator(".writing")).to_contain_text(re.compile('echo.*"text": "<b>long</b>"', re.S))
        chat.reload()
    api.cancel(run)
    expect_status(chat, "Idle")
    expect(chat.locator(".writing")).to_have_count(0)


def test_an_import_and_the_fork_of_a_deleted_session_keep_decisions_and_endings(page, api, session, probe):
    run = api.ask(session, script(call("ask_always", probe=probe), call("ask_always", probe=probe), fail(400)))
    api.decide(api.tool_calls(run)[0], "answer", text="Refunded by hand.")
    (second,) = wait_until(lambda: api.tool_calls(run, status="waiting"), "the second call")
    api.decide(second, "deny", text="Not twice")
    api.wait_for(run, "failed")
    exported = api.request("GET", f"sessions/{session['id']}/export/").content
    headers = {"Content-Type": "application/x-ndjson"}
    copies = api.fork(session), api.request("POST", "sessions/import/", content=exported, headers=headers).json()
    api.delete(f"sessions/{session['id']}/")
    for copy in copies:
        expect(visit(page, copy).locator(".call .badge")).to_have_text(["Result given by a person", "Denied"])
        expect(page.locator(".decision")).to_contain_text(["Answered by ada", re.compile("by ada.*Not twice", re.S)])
        expect(page.locator(".ending")).to_contain_text("The model answered with an error")
        expect(button(page, "Retry")).to_have_count(0)
