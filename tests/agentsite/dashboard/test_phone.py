import pytest
from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import button, visit
from tests.support.scripts import call, script

TOO_SMALL = """() => [...document.querySelectorAll("a[href], button, select, summary, input, textarea")]
    .filter(each => each.checkVisibility() && !each.closest(".prose, .skip"))
    .map(each => [each.outerHTML.slice(0, 120), each.getBoundingClientRect()])
    .filter(([, box]) => box.width < 43.5 || box.height < 43.5 || box.right > innerWidth + 0.5 || box.left < -0.5)
    .map(([html, box]) => `${box.width}x${box.height} at ${box.left}: ${html}`)"""


@pytest.fixture
def phone(site, open_page, signed_in):
    size = {"width": 320, "height": 640}
    return open_page(site, None, storage_state=signed_in, viewport=size, is_mobile=True, has_touch=True)


def test_every_control_fits_320_px_and_a_finger(can_ask, phone, api, session):
    first = api.ask(session, script(call("put_file", path="d/a.txt", text="a"), "Written."))
    api.ask(session, "two")
    api.rewind(session, first["snapshot"])
    api.ask(session, "three")
    api.ask(session, script(call("ask_user", question="Which one?")))
    api.send(session, "queued")
    visit(phone, session)
    assert phone.evaluate(TOO_SMALL) == []
    assert max(phone.locator("#steps .actions").evaluate_all("rows => rows.map(row => row.offsetHeight)")) < 50
    button(phone, "Other actions").last.click()
    expect(phone.get_by_role("link", name="Compare from here")).to_be_in_viewport()
    assert phone.evaluate(TOO_SMALL) == []
    phone.keyboard.press("Escape")
    phone.get_by_role("button", name="Files", exact=True).click()
    expect(phone.locator(".entry")).to_be_visible()
    assert phone.evaluate(TOO_SMALL) == []
    phone.goto("/")
    assert phone.evaluate(TOO_SMALL) == []
    button(phone, "Menu").click()
    expect(button(phone, "Sign out")).to_be_in_viewport()
