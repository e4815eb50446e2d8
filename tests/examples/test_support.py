"""The shop in examples/support, started by its own command and used in Chromium.

It is one test in steps, since a start costs more than all of them, and parallel workers would each make their own.
"""

import os
import re
import signal
import socket
import sqlite3
import sys
from contextlib import closing
from types import SimpleNamespace

import httpx2
import pytest
from playwright.sync_api import expect

from tests.support.axe import assert_accessible
from tests.support.browser import double_click
from tests.support.client import Api
from tests.support.processes import CHECKOUT, Process, free_port
from tests.support.scripts import call, hold, say, script
from tests.support.site import clean_environment
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

RUN = CHECKOUT / "examples/support/run.py"
HOSTILE = "<img src=x onerror=alert(1)> 🌱 **bold**"


@pytest.fixture
def shop(tmp_path):
    """The example as a newcomer first starts it: with no data and no model."""
    ports, data = (free_port(), free_port()), tmp_path / "data"
    flags = ["--port", ports[0], "--agentsite-port", ports[1], "--data", data, "--token-seconds", 3]
    process = Process([sys.executable, RUN, *flags], tmp_path / "run.log", env=clean_environment(), cwd=tmp_path)
    try:
        process.wait_ready(lambda: "There is no model yet" in process.log)
        url, agentsite = (f"http://127.0.0.1:{port}" for port in ports)
        admin = Api(agentsite, "admin", (data / "admin.token").read_text())
        with admin.http:
            yield SimpleNamespace(url=url, agentsite=agentsite, ports=ports, data=data, process=process, admin=admin)
    finally:
        process.kill()


@pytest.mark.timeout(300)
def test_the_shop_from_its_first_start_to_ctrl_c(shop, model_server, open_page, console, probe):
    console.allow("status of (401|503)")  # A token has expired; there is no model yet.
    alice, bob = (sign_in(open_page(shop, None), name) for name in ("Alice", "Bob"))
    the_chat_starts_once_there_is_a_model(shop, alice, model_server)
    customers_of_two_tenants_see_only_their_own(shop, alice, bob)
    an_answer_streams_as_text_across_a_reload_and_an_expired_token(shop, bob, probe)
    staff = open_page(SimpleNamespace(url=shop.agentsite), None)
    an_order_is_picked_after_a_reload_and_refunded_once_when_staff_approve(shop, alice, staff)
    a_double_click_answers_only_the_choice_that_was_shown(bob)
    a_tab_left_open_does_not_act_as_the_next_customer(shop, alice)
    for page in (alice, bob, staff):
        page.close()
    ctrl_c_stops_both(shop)


def sign_in(page, name):
    page.goto("/")
    page.get_by_role("button", name=name).click()
    expect(page.locator("#customer")).to_have_text(name)
    return page


def send(page, text):
    page.get_by_label("Message").fill(text)
    page.get_by_role("button", name="Send").click()


def new_chat(page):
    with page.expect_response(lambda response: "/stream/?after=0" in response.url and response.ok):
        expect(page.get_by_role("button", name="Send")).to_be_enabled()
        page.get_by_role("button", name="New chat").click()
    expect(page.locator("#log > *")).to_have_count(0)


def answer(page):
    return page.locator(".assistant").last


def results(shop, end_user):
    session = shop.admin.rows("sessions/", all=1, end_user=end_user)[0]
    return shop.admin.texts(session, "tool")


def refunds(shop):
    with closing(sqlite3.connect(shop.data / "shop.sqlite3")) as database:
        return database.execute("SELECT idempotency_key, tenant, number FROM refunds").fetchall()


def token_of(page):
    return page.evaluate("fetch('/api/chat-token', {method: 'POST'}).then(response => response.json())")["token"]


def status(shop, token, path):
    headers = {"Authorization": f"Bearer {token}"}
    return httpx2.get(f"{shop.agentsite}/api/v1/{path}", headers=headers, trust_env=False).status_code


def the_chat_starts_once_there_is_a_model(shop, page, model_server):
    assert "OPENAI_API_KEY" in shop.process.log
    expect(page.get_by_role("alert")).to_contain_text("not available yet")
    address = model_server.base_url("openai-compatible")
    shop.admin.post("models/", name="late", provider="openai-compatible", model_id="scripted", base_url=address)
    send(page, script("Here now."))
    expect(answer(page)).to_have_text("Here now.")


def customers_of_two_tenants_see_only_their_own(shop, alice, bob):
    for page, words in ((alice, "For Alice."), (bob, "For Bob.")):
        send(page, script(call("list_orders"), words))
        expect(answer(page)).to_have_text(words)
    (hers,), (his,) = results(shop, "alice@fern"), results(shop, "bob@cadence")
    assert ("Monstera" in hers, "saddle" in hers, "Monstera" in his, "saddle" in his) == (True, False, False, True)

    bob.reload()
    expect(answer(bob)).to_have_text("For Bob.")
    expect(bob.locator("#account")).not_to_contain_text(re.compile("Alice|Monstera"))
    her_session = shop.admin.rows("sessions/", all=1, end_user="alice@fern")[0]["id"]
    assert status(shop, token_of(bob), f"sessions/{her_session}/") == 404
    assert status(shop, token_of(alice), f"sessions/{her_session}/") == 200

    send(bob, script(call("refund_order", number=1002, reason="It is hers."), "No such order."))
    shop.admin.decide(
        wait_until(lambda: shop.admin.rows("tool-calls/", all=1, status="waiting"), "a call")[0], "approve"
    )
    expect(answer(bob)).to_have_text("No such order.")
    assert "has no order 1002" in results(shop, "bob@cadence")[-1]
    assert bob.request.post("/api/chat-token", headers={"Origin": shop.agentsite}).status == 403


def an_answer_streams_as_text_across_a_reload_and_an_expired_token(shop, page, probe):
    new_chat(page)
    send(page, script(say(HOSTILE, " and", hold(probe), " the rest.")))
    expect(answer(page)).to_have_text(f"{HOSTILE} and")
    page.reload()
    expect(answer(page)).to_have_text(f"{HOSTILE} and")
    younger = token_of(page)
    wait_until(lambda: status(shop, younger, "sessions/") == 401, "the page's token to expire")
    probe.open()
    expect(answer(page)).to_have_text(f"{HOSTILE} and the rest.")
    send(page, script("Still here."))
    expect(page.locator(".assistant")).to_have_text([f"{HOSTILE} and the rest.", "Still here."])
    expect(page.locator("#log img")).to_have_count(0)
    page.get_by_role("button", name="Bad answer").last.click()
    expect(page.get_by_role("button", name="Bad answer", pressed=True)).to_have_count(1)
    assert len(shop.admin.rows("runs/", all=1, feedback=-1)) == 1


def an_order_is_picked_after_a_reload_and_refunded_once_when_staff_approve(shop, page, staff):
    refund = call("refund_order", number=1001, reason="It came broken.")
    new_chat(page)
    send(page, script(call("pick_order"), refund, "It is refunded."))
    expect(page.locator(".picker")).to_be_visible()
    page.reload()
    expect(page.locator(".picker")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Monstera").click()
    expect(page.locator("#log")).to_contain_text("Refund: waiting for our staff")
    assert "Monstera" in wait_until(lambda: results(shop, "alice@fern"), "the pick")[0]
    assert refunds(shop) == []

    staff.goto(re.search(r"works once:\s+(\S+)", shop.process.log)[1])
    staff.goto(re.search(r"approve refunds at (\S+)", shop.process.log)[1])
    expect(staff.locator(".item")).to_contain_text(["alice@fern"])
    (waiting,) = shop.admin.rows("tool-calls/", all=1, status="waiting")
    double_click(staff.get_by_role("button", name="Approve"))
    expect(answer(page)).to_have_text("It is refunded.")
    expect(page.locator("#orders li").first).to_contain_text("Refunded")
    assert refunds(shop) == [(waiting["id"], "fern", 1001)]

    send(page, script(refund, "Not twice."))
    staff.get_by_role("button", name="Approve").focus()
    staff.keyboard.press("Enter")
    expect(answer(page)).to_have_text("Not twice.")
    assert "refunded before" in results(shop, "alice@fern")[-1]
    assert len(refunds(shop)) == 1


def a_double_click_answers_only_the_choice_that_was_shown(page):
    send(page, script(call("pick_order"), call("pick_order", again=True), "Thanks."))
    saddle = page.get_by_role("button", name="saddle")
    saddle.click()
    expect(page.locator("#log")).to_contain_text("Choosing an order: done")
    saddle.hover()
    page.mouse.down(click_count=2)  # The second half of a double click, on the next choice.
    page.mouse.up(click_count=2)
    page.get_by_role("button", name="None of these").click()
    expect(answer(page)).to_have_text("Thanks.")
    expect(page.locator(".note").last).to_have_text("Choosing an order: declined")


def a_tab_left_open_does_not_act_as_the_next_customer(shop, page):
    assert page.request.post("/api/sign-in?as=bob", headers={"Origin": shop.url}).ok  # As another tab would.
    expect(page.locator("#customer")).to_have_text("Bob")  # When her token has expired.
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("button", name="Alice")).to_be_visible()
    assert page.request.post("/api/chat-token", headers={"Origin": shop.url}).status == 401


def ctrl_c_stops_both(shop):
    os.killpg(shop.process.pid, signal.SIGINT)  # A terminal signals the whole group.
    assert shop.process.wait() == 0
    assert "Traceback" not in shop.process.log
    for port in shop.ports:
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", port)).close()
