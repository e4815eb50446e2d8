from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, expect_status, freeze, inputs, send
from tests.support.scripts import call, hold, say, script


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
    expect(chat.locator("#queue .bubble")).to_have_text(["dropped", "steering", "queued"])
    button(chat, "Withdraw").first.click()
    expect(chat.locator("#queue .bubble")).to_have_text(["steering", "queued"])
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
    expect(chat.locator("#queue")).to_contain_text("Not started")
    button(chat.locator("#queue"), "Retry").click()
    expect(inputs(chat).last).to_have_text("queued")
    expect(chat.locator("#queue .bubble")).to_have_count(0)


def test_texts_behind_a_cancel_stay_in_order_until_sent_or_dismissed(busy):
    waiting = busy.locator("#queue .bubble")
    for count, (how, text) in enumerate([("queue", "one"), ("steer", "two"), ("queue", "three")], 1):
        busy.get_by_label("While busy").select_option(how)
        send(busy, text)
        expect(waiting).to_have_count(count)
    button(busy, "Cancel").click()
    expect_status(busy, "Idle")
    send(busy, script("Other."))
    expect(answers(busy).last).to_have_text("Other.")
    busy.reload()
    expect(waiting).to_have_text(["one", "two", "three"])
    button(busy, "Dismiss").nth(1).click()
    expect(waiting).to_have_text(["one", "three"])
    button(busy.locator("#queue"), "Retry").first.click()
    expect(inputs(busy).last).to_have_text("one")
    expect(waiting).to_have_text(["three"])


def test_interrupt_holds_for_one_text(busy, probe):
    busy.get_by_label("While busy").select_option("interrupt")
    send(busy, script(say("Second", hold(probe))))
    expect(answers(busy).last).to_have_text("Second")
    send(busy, "later")
    expect(busy.locator("#queue")).to_contain_text("Queued")
    expect(busy.locator(".ending")).to_have_count(1)


def test_a_stale_tab_stops_no_run_that_it_never_showed(busy, api, session, probe, console):
    console.allow("409")
    freeze(busy)
    newer = api.send(session, script(say("Newer", hold(probe))), on_busy="interrupt")
    api.wait_for(newer, "running")
    button(busy, "Cancel").click()
    expect(busy.locator("#toast")).to_contain_text("Nothing was stopped")
    busy.get_by_label("While busy").select_option("interrupt")
    send(busy, "now")
    expect(busy.locator("#composer [data-error]")).to_contain_text("Nothing was stopped")
    expect(busy.get_by_label("Message")).to_have_value("now")
    assert api.run(newer)["status"] == "running"


def test_the_composer_answers_the_question_that_was_shown_and_no_other(can_ask, chat, api, session, console):
    console.allow("409")
    run = api.ask(session, script(*(call("ask_user", question=f"{word}?") for word in ("Size", "Colour", "Day"))))
    expect(chat.locator("#answering")).to_have_text("Your text answers: Size?")
    send(chat, "large")
    expect(chat.locator("#answering")).to_contain_text("Colour?")
    freeze(chat)
    api.decide(api.tool_calls(run, status="waiting")[0], "answer", text="red")
    api.wait_for(run, "waiting")
    send(chat, "blue")
    expect(chat.locator("#composer [data-error]")).to_contain_text("no longer waits")
    expect(chat.get_by_label("Message")).to_have_value("blue")
    assert api.texts(session, "tool") == ["large", "red"]


def test_a_text_begun_before_a_question_does_not_answer_it(can_ask, chat, api, session):
    chat.get_by_label("Message").fill("Another matter")
    api.ask(session, script(call("ask_user", question="Sure?")))
    expect(chat.get_by_label("Your answer")).to_be_visible()
    expect(chat.locator("#answering")).to_be_hidden()
    chat.get_by_label("Message").press("Enter")
    expect(chat.locator("#queue .bubble")).to_have_text("Another matter")
    expect(chat.get_by_label("While busy")).to_have_value("answer")


def test_an_answer_whose_reply_was_lost_is_not_sent_again_as_a_message(can_ask, chat, api, session, console):
    console.allow("ERR_FAILED|Failed to fetch")
    api.ask(session, script(call("ask_user", question="Sure?"), "Good."))
    expect(chat.locator("#answering")).to_be_visible()
    chat.route("**/send/", lambda route: (route.fetch(), route.abort()), times=1)
    send(chat, "yes")
    expect(answers(chat).last).to_have_text("Good.")
    expect(chat.get_by_label("Message")).to_have_value("yes")
    with chat.expect_response("**/send/"):
        button(chat, "Send").click()
    assert len(api.rows(f"sessions/{session['id']}/runs/")) == 1
