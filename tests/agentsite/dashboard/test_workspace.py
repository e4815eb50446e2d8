import re
import zipfile

import pytest
from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import answers, button, expect_status, send, visit
from tests.support.axe import assert_accessible
from tests.support.scripts import call, script

TEST = """import unittest
from calc import add

class Adding(unittest.TestCase):
    def test_add(self):
        self.assertEqual(add(1, 2), 3)
"""


def link(page, name):
    return page.locator("#panel").get_by_role("link", name=name)


def drop(page, paths, on):
    """A drag from the desktop, which only the browser's own protocol can begin."""
    box = page.locator(on).bounding_box()
    drag = {"x": box["x"] + 30, "y": box["y"] + 20, "data": {"items": [], "files": paths, "dragOperationsMask": 1}}
    protocol = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        protocol.send("Input.dispatchDragEvent", {"type": kind, **drag})


@pytest.mark.bubblewrap
def test_an_agent_mends_an_uploaded_project_and_tests_it_and_rewind_brings_the_old_files_back(page, api, tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "calc.py").write_text("def add(a, b):\n    return a - b\n")
    (project / "test_calc.py").write_text(TEST)
    visit(page, api.new_session(agent=api.new_agent(tools=["edit_file", "shell"])))
    page.get_by_role("button", name="Files", exact=True).click()
    expect(page.locator("#panel")).to_contain_text("No files")
    with page.expect_file_chooser() as chooser:
        button(page, "Add folder").click()
    chooser.value.set_files(project)
    link(page, "project").click()
    expect(page.locator(".entry")).to_have_text([re.compile("^calc.py"), re.compile("^test_calc.py")])

    edit = call("edit_file", path="project/calc.py", old="a - b", new="a + b")
    send(page, script(edit, call("shell", command="cd project && python3 -B -m unittest 2>&1 | tee log"), "Mended."))
    button(page, "Approve").click()
    expect(answers(page).last).to_have_text("Mended.")
    expect(page.locator(".call .result").last).to_contain_text(re.compile("Ran 1 test.*OK", re.S))
    expect(link(page, "log")).to_be_visible()
    page.locator(".changes summary", has_text="Changed 1 file").first.click()
    expect(page.locator(".change .removed")).to_contain_text("return a - b")
    expect(page.locator(".change .added")).to_contain_text("return a + b")
    assert_accessible(page)
    with page.expect_download() as download:
        link(page, "Download zip").click()
    assert b"a + b" in zipfile.ZipFile(download.value.path()).read("project/calc.py")

    button(page, "Workspace at this point").first.click()
    expect(link(page, "log")).to_have_count(0)
    button(page, "Show the latest").click()
    expect(link(page, "log")).to_be_visible()
    button(page, "Rewind to here").first.click()
    expect(link(page, "log")).to_have_count(0)
    link(page, "calc.py").first.click()
    expect(page.locator("#viewer pre")).to_contain_text("return a - b")


@pytest.mark.bubblewrap
def test_a_running_command_shows_its_output_also_after_a_reload(page, api):
    visit(page, api.new_session(agent=api.new_agent(tools=["shell"], approvals={"shell": "never"})))
    send(page, script(call("shell", command="echo '<b>one</b>'; sleep 0.2; echo two; sleep 600")))
    for _ in range(2):
        expect(page.locator(".output")).to_have_text("<b>one</b> two")
        expect(page.locator(".output")).to_be_visible()
        page.reload()
    button(page, "Cancel").click()
    expect_status(page, "Idle")
    for _ in range(2):
        expect(page.locator(".output")).to_have_text("<b>one</b> two")
        expect(page.locator(".output")).to_be_visible()
        expect(page.locator(".call .badge")).to_have_text("Interrupted, may have run")
        page.reload()


def test_files_and_folders_are_deleted_from_the_panel(chat, api, session, tmp_path):
    (tmp_path / "old").mkdir()
    for name in ("old/a.txt", "old/b.txt", 'it\'s "é".txt', "kept.txt"):
        (tmp_path / name).write_text(name)
    drop(chat, [str(path) for path in tmp_path.iterdir()], "#scroller")
    asked = []
    chat.on("dialog", lambda dialog: (asked.append(dialog.message), dialog.accept()))
    for left in (2, 1):
        button(chat.locator("#panel"), "Delete").first.click()
        expect(chat.locator(".entry")).to_have_count(left)
    assert asked[0].startswith("Delete old and the 2 files in it?")
    assert [file["path"] for file in api.rows(f"sessions/{session['id']}/files/")] == ["kept.txt"]
    expect(chat.locator(".changes strong")).to_have_text(["Uploaded 4 files", "Deleted 2 files", "Deleted 1 file"])


def test_dropped_files_are_stored_or_attached_and_the_state_is_live(chat, api, session, model_server, tmp_path):
    (tmp_path / "many/deep").mkdir(parents=True)
    for number in range(230):
        (tmp_path / f"many/deep/{number:03}.txt").write_text(str(number))
    (note := tmp_path / "send a message to the model.txt").write_text("<i>Read me</i>")
    drop(chat, [str(tmp_path / "many")], "#scroller")
    expect(chat.locator(".changes")).to_contain_text("Uploaded 230 files")
    chat.get_by_label("Find a file").fill("deep")
    button(chat, "Show more (30 left)").click()
    expect(chat.locator(".entry")).to_have_count(230)
    chat.get_by_label("Find a file").fill("229")
    link(chat, "229.txt").click()
    button(chat.locator("#viewer"), "Attach").click()
    drop(chat, [str(note)], "#composer")
    expect(chat.locator("#attachments .chip")).to_have_count(2)
    for control in (chat.get_by_label("Message"), chat.get_by_label("Model"), button(chat, "Send")):
        expect(control).to_have_count(1)

    send(chat, text := script(call("set_state", key="step", value="<one>"), "Read."))
    expect(chat.locator("#state")).to_contain_text('"step": "<one>"')
    expect(chat.locator("#attachments .chip")).to_have_count(0)
    assert api.messages(session)[0]["attachments"] == ["many/deep/229.txt", f"attachments/{note.name}"]
    assert "Read me" in str(model_server.requests(text)[0])
    chat.get_by_role("switch", name="Ignore AGENTS.md").click()
    expect(chat.get_by_role("switch")).to_be_checked()
    assert api.session(session)["ignore_rules"]
    chat.locator("#steps .chip").last.click()
    expect(chat.locator("#viewer pre")).to_have_text("<i>Read me</i>")
