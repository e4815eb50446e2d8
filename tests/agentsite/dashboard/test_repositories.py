"""Archives, clones, pushes and merges in the browser."""

import re
import threading
import zipfile

from playwright.sync_api import expect

from tests.agentsite.dashboard.pages import button, expect_status, visit
from tests.runs_app.builtin_tools.steps import use
from tests.runs_app.repositories.project import Project
from tests.support.axe import assert_accessible
from tests.support.browser import double_click
from tests.support.git_server import GitServer, git
from tests.support.probes import unique
from tests.support.scripts import call, calls, script


def test_an_archive_is_unpacked_or_kept_whole_and_another_tab_follows(chat, page, session, tmp_path, console):
    with zipfile.ZipFile(path := tmp_path / "shop.zip", "w") as archive:
        for name, text in {".gitignore": "dist/", "a.py": "", "dist/b.js": "", "empty/": ""}.items():
            archive.writestr(f"shop-main/{name}", text)
    other = visit(page.context.new_page(), session)
    console.allow("400")
    chat.locator("#pick-files").set_input_files({"name": "bad.zip", "mimeType": "application/zip", "buffer": b"no"})
    button(chat, "Unpack").click()
    expect(chat.locator("#toast")).to_contain_text("That is not a zip")
    chat.locator("#pick-files").set_input_files(path)
    assert_accessible(chat)
    button(chat, "Unpack").click()
    expect(chat.locator("#uploaded")).to_have_text("Unpacked 2 files, and skipped 1.")
    assert chat.locator("#toast").is_hidden()
    expect(other.locator(".entry > span")).to_have_text(["empty", ".gitignore", "a.py"])
    chat.reload()
    chat.locator("#pick-files").set_input_files(path)
    button(chat, "Add as a file").click()
    expect(other.locator(".entry > span")).to_have_text(["empty", ".gitignore", "a.py", "shop.zip"])


def test_a_clone_is_stopped_and_retried_and_a_compared_fork_is_merged_and_pushed(page, api, session, tmp_path):
    gate = threading.Event()
    with GitServer(tmp_path) as server:
        bare, name = server.add("shop", {"a.txt": "one\n"}), unique("shop")
        api.post("repositories/", name=name, url=server.url("shop"), secret=server.secret)
        server.before = lambda path: gate.wait(30)
        api.post(f"sessions/{session['id']}/clone/", repository=name)
        visit(page, session)
        expect(page.locator(".call .output")).to_contain_text(f"Fetching {name}")
        button(page, "Stop").click()
        expect(page.locator(".ending")).to_contain_text("Cancelled")
        gate.set()
        button(page, "Retry").click()
        expect(page.locator(".ending").last).to_contain_text(re.compile(f"Cloned {name} at main"))

        text = script(call("put_file", path="a.txt", text="two\n"), "Done.")
        comparison = api.post(f"sessions/{session['id']}/compare/", input=text, models=["chat", "claude"])
        page.goto(f"/comparisons/{comparison['id']}/")
        page.get_by_role("link", name="Merge").first.click()
        expect(page.locator(".change ins")).to_have_text("two")
        button(page, "Merge").click()
        page.get_by_role("link", name="Changes", exact=True).click()
        page.get_by_label("Branch").fill("agent/two")
        page.get_by_label("Commit message").fill("Count on")
        assert_accessible(page)
        (hook := bare / "hooks/pre-receive").parent.mkdir()
        hook.write_text("#!/bin/sh\necho Closed today; exit 1")
        hook.chmod(0o755)
        double_click(button(page, "Push"))
        expect(page.locator(".ending.error")).to_contain_text(re.compile("The push failed.*Closed today", re.S))
        hook.unlink()
        button(page, "Retry").click()
        expect(page.locator(".ending").last).to_contain_text("to the branch agent/two")
        expect_status(page, "Idle")
    assert git(bare, "log", "--format=%s", "agent/two") == "Count on\nFirst"
    assert page.locator("summary code", has_text="push").count() == 2
    page.get_by_role("link", name="Tree").click()
    expect(page.locator("#graph")).to_contain_text(re.compile("Git · Cloned.*Files merged.*Git · Pushed", re.S))


def test_an_edit_after_a_push_in_the_same_turn_does_not_pass_for_pushed(page, api, tmp_path):
    with GitServer(tmp_path) as server:
        project = Project(api, server)
        session = project.cloned(agent=api.new_agent(tools=["push", "write_file"]))
        project.put(session, "a.txt", b"two\n")
        both = calls(use("push", branch="agent/fix", message="Fix"), use("write_file", path="late.txt", content="x"))
        api.wait_for(run := api.send(session, script(both, "Done.")), "waiting")
        button(visit(page, session), "Approve").click()
        api.wait_for(run, "completed")
    assert project.changed() == ["M a.txt"]
    page.goto(f"/sessions/{session['id']}/changes/")
    expect(page.locator(".change > .row code")).to_have_text(["a.txt", "late.txt"])
    expect(page.locator("main")).not_to_contain_text(re.compile("since (the last|that) push", re.I))
