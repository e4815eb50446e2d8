import pytest
from playwright.sync_api import expect
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.agentsite.dashboard.pages import answers, expect_status, inputs, send, visit
from tests.support.probes import Probe
from tests.support.scripts import call, hold, say, script

SELECT = """element => {
    const node = document.createTreeWalker(element, NodeFilter.SHOW_TEXT).nextNode();
    getSelection().setBaseAndExtent(node, 0, node, 5);
}"""
GAP = "box => box.scrollHeight - box.scrollTop - box.clientHeight"


def test_a_reload_and_a_second_tab_in_mid_answer_lose_and_repeat_nothing(chat, session, probe):
    later = Probe()
    send(chat, script(say("One.\n\n", "Two ", hold(probe), "three ", "four", hold(later), ".")))
    expect(answers(chat)).to_have_text(["One. Two"])
    chat.get_by_label("Message").fill("half a thought")
    chat.reload()
    tabs = chat, visit(chat.context.new_page(), session)
    for gate, text in ((probe, "One. Two"), (later, "One. Two three four"), (later, "One. Two three four.")):
        for tab in tabs:
            expect(answers(tab)).to_have_text([text])
        gate.open()
    expect(chat.get_by_label("Message")).to_have_value("half a thought")


def test_a_dropped_connection_is_shown_and_made_good(page, api, session, probe):
    sockets, online = [], [True]

    def relay(socket):
        sockets.append((socket, socket.connect_to_server())) if online else socket.close(code=1012)

    page.route_web_socket("**/ws/**", relay)
    later = Probe()
    run = api.send(session, script(say("Before ", hold(probe), "during ", hold(later), "after")))
    expect(answers(visit(page, session))).to_have_text(["Before"])
    page.get_by_label("Message").fill("typing")
    online.clear()
    sockets[0][0].close(code=1012)
    expect(page.get_by_text("Connection lost")).to_be_visible()
    probe.open()
    later.wait_reached()
    online.append(True)
    expect(answers(page)).to_have_text(["Before during"])
    expect(page.get_by_text("Connection lost")).to_be_hidden()
    later.open()
    api.wait_for(run)
    expect(answers(page)).to_have_text(["Before during after"])
    expect(page.get_by_label("Message")).to_be_focused()
    expect(page.get_by_label("Message")).to_have_value("typing")


def test_a_crash_of_the_server_in_mid_answer_heals_without_a_reload(make_site, open_page, probe, console):
    console.allow("WebSocket|htmx:ws:error|/inbox/count/")
    site = make_site()
    page = visit(open_page(site), site.api.new_session())
    send(page, script(say("Half ", hold(probe), "and whole")))
    expect(answers(page)).to_have_text(["Half"])
    site.crash_and_restart()
    probe.open()
    expect_status(page, "Idle", timeout=30_000)
    expect(answers(page)).to_have_text(["Half and whole"])


def test_streaming_keeps_a_selection_and_an_open_fold(chat, probe):
    send(chat, script(say("Hello there", hold(probe), ".\n\n", "- more\n", "- text", think="Hm.", rate=20)))
    expect(answers(chat)).to_have_text(["Hello there"])
    chat.locator(".thinking summary").click()
    answers(chat).evaluate(SELECT)
    probe.open()
    expect_status(chat, "Idle")
    assert chat.evaluate("getSelection().toString()") == "Hello"
    expect(chat.locator(".thinking div")).to_be_visible()


def test_the_page_follows_the_end_only_while_the_reader_is_there(chat, probe):
    scroller = chat.locator("#scroller")
    send(chat, script(say("line\n\n" * 80, "middle", hold(probe), "\n\nline" * 80)))
    expect(answers(chat)).to_contain_text(["middle"])
    assert scroller.evaluate(GAP) < 2
    scroller.evaluate("box => box.scrollTop = 300")
    probe.open()
    expect_status(chat, "Idle")
    assert scroller.evaluate("box => box.scrollTop") == 300
    chat.get_by_label("Jump to the end").click()
    assert scroller.evaluate(GAP) < 2


def test_a_long_session_opens_on_its_end_and_loads_the_rest_on_scrolling(page, api, session):
    step = call("add", a="{step}", b=1)
    step.repeat = 45
    api.ask(session, script(step, "The end."))
    expect(answers(visit(page, session)).last).to_be_in_viewport()
    expect(inputs(page)).to_have_count(0)
    oldest = page.locator(f"#{page.locator('.step').first.get_attribute('id')}")
    page.locator("#scroller").evaluate("box => box.scrollTop = 0")
    expect(page.locator(".call")).to_have_count(45)
    expect(oldest).to_be_in_viewport()
    page.get_by_label("Rewind to here").nth(1).click()
    expect(page.locator(".call")).to_have_count(1)
    expect(inputs(page)).to_have_count(1)


def test_a_page_says_so_when_its_session_is_deleted(chat, api, session):
    api.ask(session, "hello")
    expect(answers(chat)).to_have_count(1)
    api.delete(f"sessions/{session['id']}/")
    expect(chat.get_by_text("no longer updates")).to_be_visible()


def test_a_pages_socket_says_that_it_is_refused_but_only_to_the_sites_own_pages(site, signed_in):
    base = f"{site.url.replace('http', 'ws', 1)}/ws/pages/"
    cookie = {"cookie": "; ".join(f"{each['name']}={each['value']}" for each in signed_in["cookies"])}
    for path, headers in (("sessions/", {}), ("sessions/gone/?tip=a&floor=0", cookie), ("comparisons/gone/", cookie)):
        with (
            connect(base + path, origin=site.url, additional_headers=headers, proxy=None) as socket,
            pytest.raises(ConnectionClosed, match="4403"),
        ):
            socket.recv(10)
    with pytest.raises(InvalidStatus, match="403"), connect(f"{base}sessions/", origin="null", proxy=None):
        pass
