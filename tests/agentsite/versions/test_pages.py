from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, send, session_id
from tests.support.axe import assert_accessible
from tests.support.browser import double_click
from tests.support.scripts import script


def test_a_draft_is_saved_tried_published_and_rolled_back(api, page, console):
    agent = api.new_agent(instructions="Be kind.\nRefund nothing.", tools=["add"])
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"/agents/{agent}/versions/")
    page.get_by_role("link", name="Edit agent").click()
    page.get_by_label("Instructions").fill("Be kind.\nRefund <b>small</b> orders.")
    page.get_by_label("Note").fill("Customers complained")
    double_click(button(page, "Save as draft"))
    page.wait_for_url("**/versions/2/")
    expect(page.locator("ins")).to_have_text(["Refund <b>small</b> orders."])
    assert_accessible(page)
    draft = page.url

    button(page, "Try this draft").click()
    session = {"id": session_id(page)}
    expect(page.get_by_role("link", name="Pinned to version 2")).to_be_visible()
    send(page, script("From the draft."))
    expect(answers(page)).to_have_text(["From the draft."])
    button(page, "Unpin").click()
    expect(page.get_by_text("Pinned to version 2")).to_be_hidden()
    api.ask(session, script("From the live one."))
    assert [turn["agent_version"] for turn in api.turns(session)] == [2, 1]

    api.post("suites/", name=agent)
    api.post(f"suites/{agent}/cases/", input=script("Fine."), checks=[{"type": "contains", "text": "Fine"}])
    evaluation = api.post(f"suites/{agent}/evaluations/", agent=agent, agent_version=2)
    api.get(f"evaluations/{evaluation['id']}/", wait=30)
    page.goto(draft)
    expect(page.get_by_role("row", name=agent)).to_contain_text("1 of 1")

    api.patch(f"agents/{agent}/", recall=False)
    console.allow("409")
    button(page, "Publish").click()
    expect(page.get_by_text("Version 3 has gone live meanwhile")).to_be_visible()
    page.reload()
    expect(page.get_by_text("Version 3 went live after this draft was made")).to_be_visible()
    button(page, "Publish").click()
    expect(page.get_by_role("row", name="Version 2")).to_contain_text("Live")
    assert_accessible(page)
    page.get_by_role("link", name="Version 1").click()
    button(page, "Roll back").click()
    expect(page.get_by_role("row", name="Version 1")).to_contain_text("Live")

    page.goto(draft)
    page.get_by_role("link", name="Edit a copy").click()
    page.get_by_label("Turns", exact=True).fill("7")
    page.keyboard.press("Enter")
    page.wait_for_url("**/versions/4/")
    copy = api.get(f"agents/{agent}/diff/", **{"from": 2, "to": 4})
    assert (list(copy["changes"]), api.get(f"agents/{agent}/")["version"]) == (["budget"], 1)
