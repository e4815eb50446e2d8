import re

from playwright.sync_api import expect

from tests.support.browser import double_click
from tests.support.probes import unique
from tests.support.waiting import wait_until


def test_a_double_click_makes_one_token_whose_name_and_last_use_are_shown(site, page):
    name = unique("deploy")
    page.goto("/settings/tokens/new/")
    page.get_by_label("Name").fill(name)
    double_click(page.get_by_role("button", name="Create token"), 120)
    token, row = page.locator("#secret").input_value(), page.get_by_role("row").filter(has_text=name)
    expect(row.get_by_role("cell").nth(2)).to_have_text("Never")
    assert site.http.get("/api/v1/sessions/", headers={"Authorization": f"Bearer {token}"}).status_code == 200
    wait_until(lambda: page.reload() and row.get_by_role("cell").nth(2).locator("local-time").count())


def test_link_knows_the_port_and_a_preview_does_not_use_it_up(site, open_page):
    command = site.spawn("link", "bob")
    assert command.wait() == 0
    link = re.search(r"http://\S+", command.log)[0]
    assert link.startswith(site.url)
    assert site.http.get(link).status_code == 200
    page = open_page(site, None)
    page.goto(link)
    double_click(page.get_by_role("button", name="Sign in as bob"), 120)
    expect(page.get_by_text("Forgot your password?")).to_be_visible()
