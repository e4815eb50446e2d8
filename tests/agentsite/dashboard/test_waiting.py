import pytest
from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, expect_status
from tests.support.scripts import call, calls, invocation, script


@pytest.mark.parametrize(
    ("choice", "said", "ran"), [("Approve", "Approved", 1), ("Deny", "Denied", 0), ("Use as result", "Answered", 0)]
)
def test_an_approval_is_decided_in_its_card(chat, api, session, probe, choice, said, ran):
    api.ask(session, script(call("ask_always", probe=probe), "Over."))
    expect(chat.locator(".asks .values")).to_contain_text(probe)
    chat.get_by_label("Reason or result").fill("By hand.")
    button(chat, choice).click()
    expect(answers(chat).last).to_have_text("Over.")
    expect(chat.locator(".decision")).to_contain_text(f"{said} by ada")
    assert len(probe.trace) == ran


def test_a_half_typed_answer_outlives_another_calls_end(chat, api, session, probe):
    agent = api.new_agent(tools=["ask_user", "repeatable"])
    both = invocation("ask_user", {"question": "Which *one*?"}), invocation("repeatable", {"probe": probe, "block": 1})
    run = api.send(session, script(calls(*both)), agent=agent)
    expect(chat.locator(".asks em")).to_have_text("one")
    chat.get_by_label("Your answer").fill("The red")
    probe.open()
    expect_status(chat, "Waiting")
    chat.keyboard.type(" one")
    button(chat, "Answer").click()
    api.wait_for(run)
    assert api.texts(session, "tool")[0] == "The red one"


def test_an_interrupted_unsafe_call_asks_before_it_runs_again(chat, api, session, probe):
    run = api.send(session, script(call("unsafe_async", probe=probe, block=True), "Over."))
    probe.wait_reached()
    api.cancel(run)
    button(chat, "Retry").click()
    expect(chat.locator(".asks")).to_contain_text("may or may not have taken effect")
    probe.open()
    button(chat, "Run it again").click()
    expect(answers(chat).last).to_have_text("Over.")
    assert len(probe.trace) == 2


def test_a_soft_limit_asks_whether_to_go_on(chat, api, session):
    api.ask(session, script(call("add", a=1, b=2), "So far, 3."), budget={"soft_turns": 1})
    button(chat, "Sum up and stop").click()
    expect(chat.locator(".ending")).to_contain_text("told to sum up")
    expect(chat.locator("#steps .automatic")).to_contain_text("The budget is used up.")
    expect(chat.locator(".decision")).to_contain_text("Denied by ada")


def test_a_cards_text_and_the_limits_outlive_a_reload_and_the_card_and_an_edit_keeps_to_them(chat, api, session, probe):
    run = api.ask(session, script(call("ask_always", probe=probe), call("ask_always", probe=probe), "Over."))
    reason, message = chat.get_by_label("Reason or result"), chat.get_by_label("Message")
    reason.fill("Sent.")
    button(chat, "Deny").click()
    expect(chat.locator(".decision")).to_have_count(1)
    expect(reason).to_have_value("")
    reason.fill("Half a reason")
    message.fill("A draft")
    chat.get_by_label("Goal and budget").click()
    chat.get_by_label("Work toward a goal").check()
    chat.get_by_label("Turns", exact=True).fill("2")
    chat.reload()
    expect(reason).to_have_value("Half a reason")
    api.cancel(run)
    expect(message).to_have_value("A draft\n\nHalf a reason")

    expect_status(chat, "Idle")
    chat.get_by_label("Edit", exact=True).click()
    chat.get_by_label("New text").fill(script(call("ask_always", probe=probe)))
    with chat.expect_response("**/resend/"):
        button(chat, "Save and run").click()
    [edited] = [row for row in api.rows(f"sessions/{session['id']}/runs/") if row["id"] != run["id"]]
    assert edited["mode"] == "goal"
    expect(chat.locator("#progress")).to_contain_text("of 2 turns")

    expect(reason).to_be_visible()
    chat.goto("/inbox/")
    chat.locator(f".item:has([href*='{session['id']}']) textarea").fill("From the inbox")
    api.cancel(edited)
    chat.reload()
    expect(chat.get_by_label("Unsent text")).to_have_value("From the inbox")
    button(chat, "Discard").click()
    expect(chat.get_by_label("Unsent text")).to_be_hidden()
