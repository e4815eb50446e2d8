from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, expect_status, inputs


def test_back_to_the_latest_returns_to_the_branch_that_was_left_and_the_focus_is_kept(chat, api, session):
    for text in ("M1", "M2", "M3"):
        api.ask(session, text)
    button(chat, "Edit").nth(1).click()
    chat.get_by_label("New text").fill("Edited")
    chat.reload()
    expect(chat.get_by_label("New text")).to_have_value("Edited")
    button(chat, "Save and run").click()
    expect(inputs(chat)).to_have_text(["M1", "Edited"])
    expect(answers(chat)).to_have_count(2)
    expect_status(chat, "Idle")
    expect(chat.get_by_label("Message")).to_be_focused()
    button(chat, "Previous branch").press("Enter")
    expect(inputs(chat)).to_have_text(["M1", "M2", "M3"])
    expect(button(chat, "Next branch")).to_be_focused()
    for place, left in ((3, 2), (1, 1)):
        button(chat, "Rewind to here").nth(place).click()
        expect(inputs(chat)).to_have_count(left)
    button(chat, "Back to the latest").click()
    expect(inputs(chat)).to_have_text(["M1", "M2", "M3"])
