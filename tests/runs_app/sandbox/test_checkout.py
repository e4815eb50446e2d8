import os

import pytest

from runs_app.sandbox import checkout, pool

pytestmark = pytest.mark.bubblewrap


def checkouts(settings):
    return {place.name for place in (settings.AGENTSITE_HOME / "checkouts").iterdir()}


def test_changes_are_captured_exactly_also_after_a_failure(workspace):
    workspace.store(dict.fromkeys(("same", "edit", "gone", "run", "to/file", "folder"), (b"old",)))
    text = workspace.run(
        r"touch same; printf '\0\377\r\n' > edit; chmod +x run; rm -r gone to folder; "
        r"touch to; mkdir folder; printf é > folder/é; printf 'bad \377' >&2; exit 3"
    )
    assert text.startswith("bad \ufffd\n[Exit code 3]\n[Changed: edit, run]")
    expected = {"same": b"old", "edit": b"\0\xff\r\n", "run": b"old", "to": b"", "folder/é": "é".encode()}
    assert workspace.files == expected
    assert "same" not in workspace.edits
    assert workspace.edits["run"].executable


def test_what_a_workspace_cannot_hold_is_named_and_gone_by_the_next_call(workspace):
    workspace.store({"pipe": (b"x",)})
    text = workspace.run(r"rm pipe; mkfifo pipe; mkdir __pycache__; touch __pycache__/a.pyc 'a\b' $'\xff'")
    assert workspace.entries == {}
    assert "devices: pipe" in text
    assert r"a\b, '\udcff'" in text
    assert "pycache" not in text
    assert workspace.run("ls -A") == "[Exit code 0]"


def test_links_and_empty_folders_are_kept_and_a_new_checkout_has_them(workspace):
    workspace.store({"was-file": (b"x", True), "emptied/a": (b"a",)})
    workspace.run(r"ln -sf nowhere was-file; ln -s $'\xff' odd; ln -s ./ loop; mkdir -p deep/er; rm emptied/a")
    assert workspace.files == {"was-file": b"nowhere", "odd": b"\xff", "loop": b"./"}
    assert list(workspace.entries) == ["deep/er/", "emptied/", "loop", "odd", "was-file"]
    listing = "find . -mindepth 1 -printf '%p %y %l\n' | sort"
    warm = workspace.run(listing)
    workspace.lose_checkout()
    assert workspace.run(listing) == warm
    assert workspace.edits == {}
    workspace.run("rmdir deep/er emptied; touch emptied; rm loop was-file; mkdir loop; printf nowhere > was-file")
    assert list(workspace.entries) == ["deep/", "emptied", "loop/", "odd", "was-file"]
    assert not workspace.entries["was-file"].link


def test_the_worker_never_reads_or_writes_through_a_link(workspace, tmp_path):
    (outside := tmp_path / "outside").mkdir(mode=0o700)
    (outside / "a").write_text("private")
    workspace.store({"folder/a": (b"ours",), "file": (b"ours",)})
    start = workspace.mark()
    workspace.run(f"rm -r folder; ln -s {outside} folder; ln -sf {outside}/a file")
    assert workspace.files == {"folder": bytes(outside), "file": bytes(outside / "a")}
    workspace.rewind(start)
    assert workspace.run("cat folder/a file") == "oursours\n[Exit code 0]"
    assert [(path.name, path.read_text()) for path in outside.iterdir()] == [("a", "private")]
    assert outside.stat().st_mode & 0o777 == 0o700


def test_a_git_repository_lasts_and_does_not_crowd_the_result(workspace):
    assert workspace.run("git init -q; touch a") == "[Exit code 0]\n[Changed: .git/]\n[Created: a]"
    workspace.run("ln -s a b; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm one; git gc -q")
    workspace.lose_checkout()
    assert workspace.run("git status --short; git log --format=%s").startswith("one\n[Exit code 0]")


def test_folders_that_swap_places_are_seen(workspace):
    workspace.store({"one/a": (b"1",), "two/a": (b"2",)})
    workspace.run("true")
    workspace.run("mv one x; mv two one; mv x two; touch one/new")
    assert workspace.files == {"one/a": b"2", "one/new": b"", "two/a": b"1"}


def test_locked_and_endless_folders_do_not_break_the_checkout(workspace):
    text = workspace.run("mkdir -p locked $(printf 'd/%.0s' {1..1100}); echo x > locked/a; chmod 0 locked/a locked .")
    assert "1,024 bytes" in text
    assert workspace.run("ls; cat locked/a") == "d\nlocked\nx\n[Exit code 0]"


def test_a_change_that_keeps_size_and_date_is_seen(workspace):
    workspace.store({"a": (b"one",)})
    workspace.run("touch -r a /tmp/date; printf two > a; touch -r /tmp/date a")
    assert workspace.files == {"a": b"two"}


def test_hard_links_become_separate_files(workspace):
    workspace.run("printf one > a; ln a b")
    workspace.run("printf two > a")
    assert workspace.files == {"a": b"two", "b": b"one"}


def test_a_warm_checkout_is_not_rewritten(workspace):
    workspace.store({"stored": (b"1",), "other": (b"1",)})
    first = workspace.run("touch made; chmod 644 made; stat -c '%i %z' stored made")
    workspace.store({"other": (b"2",)})
    assert workspace.run("stat -c '%i %z' stored made; cat other").split("\n")[:3] == [*first.split("\n")[:2], "2"]


def test_changes_that_never_committed_are_undone(workspace):
    workspace.store({"a": (b"a",), "b": (b"b",), "c/d": (b"d",)})
    workspace.run("printf x > a; chmod +x b; rm -r c; touch c new", keep=False)
    assert workspace.run("ls -F; cat a b c/d") == "a\nb\nc/\nabd\n[Exit code 0]"


def test_a_cancelled_call_changes_nothing_however_deep(workspace):
    workspace.store({"deep/er/a": (b"a",)})
    workspace.run("true")
    workspace.cancel("printf x > deep/er/a; touch deep/er/b; echo wait; sleep 100", once_shown="wait")
    assert workspace.run("cat deep/er/*") == "a\n[Exit code 0]"


def test_a_checkout_that_lay_unused_is_compared_with_its_snapshot(workspace, settings, monkeypatch):
    workspace.store({"deep/a": (b"a",)})
    workspace.run("true")
    monkeypatch.setattr(checkout, "TRUSTED_SECONDS", 0)
    (settings.AGENTSITE_HOME / "checkouts" / f"{workspace.id}.0" / "files/deep/a").unlink()
    assert workspace.run("cat deep/a") == "a\n[Exit code 0]"


def test_a_damaged_index_only_costs_a_fresh_copy(workspace, settings):
    workspace.run("printf a > a")
    (settings.AGENTSITE_HOME / "checkouts" / f"{workspace.id}.0" / "index").write_text("[1")
    assert workspace.run("cat a") == "a\n[Exit code 0]"


def test_a_checkout_in_use_is_neither_shared_nor_swept(workspace, settings):
    with pool.borrow(workspace.id) as held:
        workspace.run("touch a")
        assert not held.folder.exists()
        workspace.delete()
        pool.sweep()
        assert checkouts(settings) == {f"{workspace.id}.0"}
    pool.sweep()
    assert checkouts(settings) == set()


def test_only_the_latest_checkouts_are_kept_and_not_for_ever(make_workspace, settings):
    settings.AGENTSITE_SHELL_CHECKOUTS = 2
    workspaces = [make_workspace() for _ in range(3)]
    for workspace in workspaces:
        workspace.run("true")
    _, second, third = (f"{workspace.id}.0" for workspace in workspaces)
    assert checkouts(settings) == {second, third}
    os.utime(settings.AGENTSITE_HOME / "checkouts" / second, (0, 0))
    pool.sweep()
    assert checkouts(settings) == {third}
