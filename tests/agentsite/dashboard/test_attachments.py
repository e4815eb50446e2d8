from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, expect_status, send, session_id
from tests.agentsite.dashboard.rows import png
from tests.support.browser import slow_network
from tests.support.scripts import call, script

PASTE = """(box, bytes) => {
    const clipboardData = new DataTransfer();
    clipboardData.items.add(new File([new Uint8Array(bytes)], "image.png", {type: "image/png"}));
    box.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true, cancelable: true}));
}"""


def attach(page, name, data):
    with page.expect_file_chooser() as chooser:
        button(page, "Attach files").click()
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def workspace(api, session):
    base = f"sessions/{session['id']}/files/"
    return {file["path"]: api.request("GET", base + file["path"]).content for file in api.rows(base)}


def expect_drawn(image, width):
    image.scroll_into_view_if_needed()
    expect(image).to_have_js_property("naturalWidth", width)


def test_a_slow_send_takes_both_files_of_one_name_and_not_a_removed_one(chat, api, session):
    slow_network(chat, 400)
    for name, data in (("secret.txt", b"no"), ("a.txt", b"first"), ("a.txt", b"second")):
        attach(chat, name, data)
    button(chat, "Remove attachment").first.click()
    send(chat, "Read them.")
    expect(answers(chat)).to_have_count(1)
    assert api.messages(session)[0]["attachments"] == ["attachments/a.txt", "attachments/a-2.txt"]
    assert workspace(api, session) == {"attachments/a.txt": b"first", "attachments/a-2.txt": b"second"}


def test_a_file_alone_outlives_a_reload_and_is_sent_while_a_run_works(busy, api, session, probe):
    attach(busy, "a.txt", b"late")
    expect(busy.locator("#attachments .chip")).to_have_count(1)
    busy.evaluate("""async () => {
        const stash = await import(document.querySelector("[src*=composer]").src.replace("composer", "stash"));
        const [{key}] = JSON.parse(sessionStorage[Object.keys(sessionStorage).find(k => k.startsWith("attached"))]);
        while (!await stash.get(key));
    }""")
    busy.reload()
    button(busy, "Send").click()
    expect(busy.locator("#queue .pending")).to_have_text("attachments/a.txt Queued Withdraw")
    probe.open()
    expect(answers(busy)).to_have_count(2)
    assert workspace(api, session) == {"attachments/a.txt": b"late"}


def test_a_refused_file_comes_back_with_its_text(chat, console):
    console.allow("400")
    attach(chat, "a.bin", b"\0\1\2")
    send(chat, "Look.")
    expect(chat.locator("#composer [data-error]")).to_contain_text("a.bin is neither")
    expect(chat.locator("#attachments .chip")).to_have_count(1)
    expect(chat.get_by_label("Message")).to_have_value("Look.")


def test_an_image_pasted_on_the_first_page_is_shown_and_stays_with_an_edit(page, api):
    page.goto("/")
    page.get_by_label("Message").evaluate(PASTE, list(png(33)))
    expect_drawn(page.locator("#attachments img"), 33)
    send(page, "What is this?")
    session = {"id": session_id(page)}
    expect_drawn(page.locator("#steps .picture img"), 33)
    expect_status(page, "Idle")
    button(page, "Edit").click()
    page.get_by_label("New text").fill("And this?")
    button(page, "Save and run").click()
    expect(page.locator(".branches")).to_have_text("2/2")
    assert api.messages(session)[0]["attachments"] == ["attachments/image.png"]
    page.locator("#steps .chip").click()
    expect_drawn(page.locator("#viewer img"), 33)


def test_a_tools_images_are_shown_and_its_pdfs_linked_also_in_a_fork(page, api):
    session = api.new_session(agent=api.new_agent(tools=["show_files"]))
    for name, data in (("a.png", png(44)), ("b.pdf", b"%PDF-1.4")):
        api.request("PUT", f"sessions/{session['id']}/files/{name}", content=data).raise_for_status()
    api.ask(session, script(call("show_files", paths=["a.png", "b.pdf"]), "Seen."))
    fork = api.fork(session)
    api.delete(f"sessions/{session['id']}/")
    page.goto(f"/sessions/{fork['id']}/")
    expect_drawn(page.locator(".media img"), 44)
    with page.expect_download() as download:
        page.locator(".media").get_by_role("link", name="b.pdf").click()
    assert download.value.path().read_bytes() == b"%PDF-1.4"


def test_a_file_goes_with_an_answer(can_ask, chat, api, session, model_server):
    api.ask(session, text := script(call("ask_user", question="The log?"), "Thanks."))
    expect(chat.locator("#answering")).to_be_visible()
    attach(chat, "log.txt", b"disk full")
    send(chat, "Here.")
    expect_status(chat, "Idle")
    assert api.texts(session, "tool") == ["Here."]
    assert "disk full" in str(model_server.requests(text)[-1])
