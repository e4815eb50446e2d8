from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.runs_app.mcp.servers import HttpServer, Registered


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    with HttpServer(Path(__file__).with_name("oauth_server.py"), tmp_path_factory.mktemp("oauth")) as server:
        yield server


def test_a_server_that_wants_oauth_says_so(api, guarded):
    server = Registered(api, **guarded.fields)
    assert "or OAuth" in api.request("GET", f"{server.path}tools/").text


def test_staff_sign_in_once_and_the_worker_refreshes_the_token(site, api, page, guarded):
    server = Registered(api, **guarded.fields, oauth=True)
    page.goto("/settings/tool-servers/")
    row, outcome = page.get_by_role("row").filter(has_text=server.name), page.locator("#outcome")
    row.get_by_role("button", name="Test").click()
    expect(outcome).to_contain_text("needs staff to sign in")
    row.get_by_role("button", name="Sign in").click()
    page.get_by_role("link", name=f"Continue at 127.0.0.1:{guarded.port}").click()
    expect(page.get_by_text(f"Signed in to {server.name}.")).to_be_visible()

    assert server.result("spend_token") != server.result("spend_token")
    row.get_by_role("button", name="Test").click()
    expect(outcome).to_contain_text("is connected")

    assert api.patch(server.path, url=f"{guarded.root}/elsewhere")
    page.wait_for_timeout(700)  # Or it is the second half of a double click.
    row.get_by_role("button", name="Test").click()
    expect(outcome).not_to_contain_text("is connected")
    assert api.patch(server.path, **guarded.fields)

    page.once("dialog", lambda dialog: dialog.accept())
    row.get_by_role("button", name="Sign out").click()
    expect(page.get_by_text(f"Signed out of {server.name}.")).to_be_visible()
    assert "needs staff to sign in" in api.request("GET", f"{server.path}tools/").text


def test_a_callback_that_nobody_started_is_refused(api, page, guarded):
    server = Registered(api, **guarded.fields, oauth=True)
    page.goto("/settings/tool-servers/")
    address = page.get_by_role("link", name=server.name).get_attribute("href")
    page.goto(f"{address}oauth/unknown/?code=made-up&state=made-up")
    expect(page.get_by_text(f"The sign-in to {server.name} failed")).to_be_visible()
