import re

from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, expect_status, inputs, send, visit
from tests.support.axe import assert_accessible
from tests.support.probes import Probe
from tests.support.scripts import call, fail, hold, say, script


def test_a_goal_shows_its_progress_and_its_report_and_can_be_compacted(chat, api, session, probe, console):
    console.allow("400")
    step = call("add", a="{step}", b=1)
    step.repeat = 5
    chat.get_by_label("Goal and budget").click()
    chat.get_by_label("Work toward a goal").check()
    chat.get_by_label("Cost in USD").fill("lots")
    chat.get_by_label("Turns", exact=True).fill("9")
    send(chat, script(step, say("Nearly", hold(probe)), call("done", reason="All **added**.")))
    expect(chat.locator("#composer [data-error]")).to_have_text("Cost in USD: Enter a number.")
    chat.get_by_label("Goal and budget").click()
    chat.get_by_label("Cost in USD").fill("2")
    button(chat, "Send").click()
    expect(chat.locator("#progress")).to_contain_text(re.compile(r"goal.*6 of 9 turns.*of 15 min.*of \$2.00", re.S))
    probe.open()
    expect(chat.locator(".ending")).to_contain_text(re.compile("Goal reached.*All added", re.S))
    expect(chat.locator("#progress")).to_be_hidden()
    chat.get_by_label("More").click()
    button(chat, "Compact now").click()
    chat.locator(".compaction summary").click()
    summary = next(event["data"]["summary"] for event in api.events(session) if event["type"] == "session.compacted")
    expect(chat.locator(".compaction .prose")).to_have_text(summary)
    expect(chat.locator(".ending")).to_have_count(1)


def test_subagents_stream_two_levels_deep_and_are_decided_in_their_parents_page(page, api, probe):
    agent, asked = api.new_agent(tools=["task", "ask_always"]), Probe()
    inner = script(say("Looking ", hold(probe), "closely", calls=call("ask_always", probe=asked).calls), "Found.")
    visit(page, api.new_session(agent=agent))
    send(page, script(call("task", agent=agent, prompt=script(call("task", agent=agent, prompt=inner))), "Over."))
    expect(page.locator(".subagent .subagent .prose")).to_have_text("Looking")
    probe.open()
    expect(page.locator(".subagent .subagent .asks")).to_be_visible()
    assert_accessible(page)
    button(page, "Approve").click()
    expect(answers(page).last).to_have_text("Over.")
    assert len(asked.trace) == 1
    page.locator(".call summary").click()
    page.get_by_role("link", name="Open the subagent's session").click()
    expect(page.get_by_role("link", name="Parent session")).to_be_visible()


def test_a_fallback_is_told_in_its_turn_also_after_a_reload(page, site, api):
    model = site.new_model(fallback="chat")
    visit(page, session := api.new_session(model=model))
    api.ask(session, script(call("add", a=1, b=2), fail(503, "Spare.", times=3, retry_after=0)))
    for _ in range(2):
        expect(page.locator(".step", has_text="handed over")).to_contain_text(re.compile(f"{model}.*chat.*Spare", re.S))
        page.reload()


def test_a_link_marks_a_message_on_another_branch_without_moving_the_head(page, api, session):
    first = api.ask(session, "one")
    api.ask(session, "two")
    old = api.messages(session)[2]
    api.rewind(session, first["snapshot"])
    head = api.ask(session, "three")["snapshot"]
    page.goto(f"/sessions/{session['id']}/?message={old['id']}")
    expect(page.locator(".marked")).to_have_text("two")
    api.patch(f"sessions/{session['id']}/", title="Renamed")
    expect(page.locator("h1")).to_have_text("Renamed")
    expect(inputs(page)).to_have_text(["one", "two"])
    assert api.session(session)["head"] == head
    button(page, "Go on with this branch").click()
    expect(page.get_by_label("Message")).to_be_visible()
    expect_status(page, "Idle")
    assert api.texts(session, "user") == ["one", "two"]
