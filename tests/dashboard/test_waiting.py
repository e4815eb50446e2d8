import pytest
from playwright.sync_api import expect

from tests.dashboard.pages import answers, button, expect_status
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
