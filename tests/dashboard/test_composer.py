from playwright.sync_api import expect

from tests.dashboard.pages import answers, button, expect_status, inputs, send
from tests.support.scripts import hold, say, script


def test_enter_sends_once_but_not_with_shift_or_while_composing(chat, api, session):
    box = chat.get_by_label("Message")
    box.fill("one")
    box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
    box.press("Shift+Enter")
    chat.keyboard.type("two\n\n")
    expect(answers(chat)).to_have_count(1)
    expect_status(chat, "Idle")
    expect(box).to_have_value("")
    assert api.texts(session, "user") == ["one\ntwo"]


def test_a_text_whose_reply_was_lost_comes_back_and_is_not_doubled(chat, api, session, console):
    console.allow("ERR_FAILED|Failed to fetch")
    chat.route("**/send/", lambda route: (route.fetch(), route.abort()), times=1)
    send(chat, "once")
    expect(chat.locator("#composer [data-error]")).to_contain_text("could not be reached")
    chat.reload()
    expect(chat.get_by_label("Message")).to_have_value("once")
    with chat.expect_response("**/send/"):
        button(chat, "Send").click()
    assert len(api.rows(f"sessions/{session['id']}/runs/")) == 1


def test_queued_and_steering_texts_show_and_can_be_withdrawn(chat, api, session, probe):
    send(chat, script(say("Busy", hold(probe))))
    expect(answers(chat)).to_have_text(["Busy"])
    send(chat, "queued")
    chat.get_by_label("While busy").select_option("steer")
    send(chat, "dropped")
    send(chat, "steering")
    expect(chat.locator("#line .bubble")).to_have_text(["dropped", "steering", "queued"])
    button(chat, "Withdraw").first.click()
    expect(chat.locator("#line .bubble")).to_have_text(["steering", "queued"])
    probe.open()
    expect(answers(chat)).to_have_count(3)
    assert api.texts(session, "user")[1:] == ["steering", "queued"]


def test_an_interrupt_takes_over_and_what_was_queued_can_be_retried(chat, probe):
    send(chat, script(say("Busy", hold(probe))))
    expect(answers(chat)).to_have_text(["Busy"])
    send(chat, "queued")
    chat.get_by_label("While busy").select_option("interrupt")
    send(chat, "now")
    expect(chat.locator(".ending")).to_contain_text("Interrupted by a newer message")
    expect(inputs(chat).last).to_have_text("now")
    expect(chat.locator("#line")).to_contain_text("Not started")
    button(chat.locator("#line"), "Retry").click()
    expect(inputs(chat).last).to_have_text("queued")
    expect(chat.locator("#line .bubble")).to_have_count(0)
