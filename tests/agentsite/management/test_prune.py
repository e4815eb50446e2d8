from datetime import timedelta
from io import BytesIO, StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.utils import timezone

from runs_app.actions import catalog, imports, pruning, runs, sessions, workspaces
from runs_app.models import Agent, LanguageModel, ModelCall, ToolCall, Worker
from runs_app.trajectories.exporting import as_lines
from sessions_app import blobs, files, recording
from sessions_app.changes import changing
from sessions_app.models import Blob, FileSet, Label, Message, Session, Snapshot, Summary
from tests.runs_app.builtin_tools.steps import FILE_TOOLS, child_runs, upload, use
from tests.support.probes import unique
from tests.support.scripts import call, calls, script
from tests.upkeep import answers
from tests.upkeep.database import sql, stored


def work(api, session, agent, word):
    """Put the word in messages, an attachment, a file, the state, a replaced state and a subagent's session."""
    upload(api, session, "given.txt", word.encode())
    patches = ([{"op": "add", "path": f"/{key}", "value": word}] for key in ("first", "second"))
    both = calls(*(use("update_state", patch=patch) for patch in patches))
    task = call("task", agent=agent, prompt=script(call("write_file", path="made.txt", content=f"{word}!"), word))
    return api.wait_for(api.send(session, script(both, task, word), attachments=["given.txt"]), "completed")


def found(api, word):
    return {session["id"] for session in api.rows("sessions/", q=word)}


def test_deleted_and_pruned_text_leaves_storage_and_search_unless_a_fork_shares_it(site, api, probe):
    agent = api.new_agent(tools=[*FILE_TOOLS, "task", "unsafe"])
    shared, deleted, pruned, rewound = words = [unique("word") for _ in range(4)]
    original, old, busy = (api.new_session(agent=agent, title=title) for title in (deleted, pruned, "Busy"))
    point = work(api, original, agent, shared)["snapshot"]
    fork = api.fork(original, title="Fork")
    work(api, original, agent, deleted)
    work(api, fork, agent, rewound)
    api.wait_for(api.post(f"sessions/{fork['id']}/compact/"), "completed")
    api.rewind(fork, point)
    work(api, old, agent, pruned)
    survivors = [fork["id"], child_runs(api, fork)[0]["session"]]
    running = api.send(busy, script(call("unsafe", probe=probe, block=True), "Went on."))
    probe.wait_reached()
    assert stored(site, *words) == set(words)

    api.delete(f"sessions/{original['id']}/")
    assert (found(api, deleted), found(api, shared)) == (set(), {fork["id"]})
    before = [answers.of_session(api, session) for session in survivors]
    aged = ", ".join(map(repr, [old["id"], child_runs(api, old)[0]["session"], busy["id"]]))
    sql(site, f"UPDATE sessions_app_session SET updated_at = '1980-01-01 00:00:00' WHERE id IN ({aged})")
    assert "Sessions: 2 deleted" in site.command("prune", "--older-than", "15000", "--vacuum")

    assert found(api, pruned) == set()
    assert stored(site, *words) == {shared, rewound}
    assert [answers.of_session(api, session) for session in survivors] == before
    probe.open()
    assert api.wait_for(running)["output"] == "Went on."
    assert api.ask(fork, script(call("read_file", path="made.txt"), "Read."))["output"] == "Read."


@pytest.fixture
def owner(db):
    model = catalog.save_model(LanguageModel(name="m", provider="openai", model_id="m"))
    catalog.save_agent(Agent(name="a", model=model))
    return User.objects.create(username="ada")


@pytest.fixture
def prune(monkeypatch):
    monkeypatch.setattr("sessions_app.scrubbing.empty_log", lambda: True)  # It cannot run in a test's transaction.

    def prune(*flags):
        call_command("prune", *flags, stdout=(printed := StringIO()))
        return printed.getvalue().splitlines()

    return prune


def age(*aged):
    Session.objects.filter(id__in=[each.id for each in aged]).update(updated_at=timezone.now() - timedelta(days=31))


def test_a_dry_run_lists_what_would_go_and_deletes_nothing(owner, prune):
    old, recent = sessions.create(owner, "api"), sessions.create(owner, "api")
    age(old)
    blobs.store([b"loose"])
    Worker.objects.create(host="gone", pid=1, concurrency=1, lease_until=timezone.now() - timedelta(days=1))
    counted = prune("--older-than", "30", "--dry-run", "-v", "2")
    assert {old.id, "Sessions: 1 to delete", "Unreached contents: 1 to delete"} <= set(counted)
    assert [table.objects.count() for table in (Session, Blob, Worker)] == [2, 1, 1]
    prune()
    assert [table.objects.count() for table in (Session, Blob, Worker)] == [2, 0, 0]
    prune("--older-than", "30")
    assert list(Session.objects.all()) == [recent]


def test_a_session_and_its_subagents_go_together_or_not_at_all(owner, prune):
    parent, child = sessions.create(owner, "api"), sessions.create(owner, "subagent")
    Session.objects.filter(id=child.id).update(parent=parent)
    for aged, recent in ((parent, child), (child, parent)):
        age(aged)
        Session.objects.filter(id=recent.id).update(updated_at=timezone.now())
        assert "Sessions: 0 deleted" in prune("--older-than", "30")
    age(parent)
    assert "Sessions: 2 deleted" in prune("--older-than", "30")


def test_a_deleted_sessions_metadata_stays_only_while_it_explains_a_bill(owner, prune):
    made = {name: sessions.create(owner, "api", metadata={"a": name}) for name in ("kept", "unused", "old", "recent")}
    for name, days in (("old", 31), ("recent", 29)):
        ModelCall.objects.create(session_id=made[name].id, at=timezone.now() - timedelta(days=days))
    for name in ("unused", "old", "recent"):
        sessions.delete(made[name].id)
    for flags, left in (((), {"kept", "old", "recent"}), (("--older-than", "30"), {"kept", "recent"})):
        assert "Metadata of deleted sessions: 1 deleted" in prune(*flags)
        assert set(Label.objects.values_list("value", flat=True)) == left


def test_a_session_that_is_used_after_prune_found_it_stays(owner):
    age(session := sessions.create(owner, "api"))
    heap, *_ = pruning.categories(timezone.now() - timedelta(days=30))
    (batch,) = heap.find()
    sessions.update(session.id, title="Still wanted")
    assert (heap.clear(batch), Session.objects.count()) == (0, 1)


def test_history_that_no_session_reaches_is_freed_with_its_files(owner, prune):
    session = sessions.create(owner, "api")
    for data in (b"one", b"two"):
        workspaces.put_files(session.id, {"a": files.Content(data)})
    Session.objects.all().delete()  # All that is left when two forks are deleted at once, and each sees the other.
    assert "Unreached snapshots: 3 deleted" in prune()
    assert [table.objects.count() for table in (Snapshot, FileSet, Blob)] == [0, 0, 0]


def test_the_state_that_a_running_call_started_with_stays_until_it_ends(owner, prune):
    session = sessions.create(owner, "api")
    run = runs.send(session.id, runs.RunRequest("Go"))
    ToolCall.objects.create(session=session, run=run, index=0, status="running", started_at=timezone.now())
    blobs.store([b'{"replaced":true}'])
    with changing(session.id) as change:
        change.emit("state.patched", {"patch": []})
    assert "Unreached contents: 0 deleted" in prune()
    ToolCall.objects.update(status="succeeded")
    assert "Unreached contents: 1 deleted" in prune()


def test_an_imported_attachment_that_is_no_file_lasts_as_long_as_its_session(owner, prune):
    original, (digest,) = sessions.create(owner, "api"), blobs.store([b"attached"])
    part = {"type": "file", "path": "a.txt", "digest": digest, "size": 8, "media_type": "text/plain"}
    with changing(original.id) as change:
        recording.add_message(change, recording.add_snapshot(change), 0, role="user", text="Look", parts=[part])
    imported = imports.restore(owner, BytesIO(b"".join(as_lines(change.session))))
    sessions.delete(original.id)
    prune()
    assert blobs.read(Message.objects.get().parts[0]["digest"]) == b"attached"
    assert files.listing(imported.head.files_id) == {}
    sessions.delete(imported.id)
    assert not Blob.objects.exists()


def test_a_fork_keeps_the_summary_that_its_retried_turn_took_over(owner):
    session = sessions.create(owner, "api")
    with changing(session.id) as change:
        start, broken = change.session.head, recording.add_snapshot(change)
        recording.add_summary(change, broken, "summary", "So far", 0)
        recording.move_head(change, start)
        recording.add_snapshot(change, summary_id="summary")
    fork = sessions.fork(session.id, owner, "api")
    sessions.delete(session.id)
    assert Session.objects.get(id=fork.id).head.summary.text == "So far"
    sessions.delete(fork.id)
    assert not Summary.objects.exists()
