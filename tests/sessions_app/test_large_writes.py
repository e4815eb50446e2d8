"""Work that takes several transactions shows nothing half done, and what it leaves when it dies is collected."""

from datetime import timedelta
from io import BytesIO

import pytest
from django.apps import apps
from django.utils import timezone

from runs_app.actions import imports, pruning, runs, sessions, workspaces
from runs_app.engine.uploads import Upload
from runs_app.trajectories.exporting import as_lines
from sessions_app import blobs, changes, files, lifecycle, recording
from sessions_app.changes import changing
from sessions_app.errors import TooLarge
from sessions_app.models import Blob, Hold, Session
from sessions_app.search import index, queries, words


def prune():
    for heap in pruning.categories(None):
        for batch in heap.find():
            heap.clear(batch)


def tables_with_rows():
    return [table for table in apps.get_app_config("sessions_app").get_models() if table._base_manager.exists()]


def say(session, *texts):
    with changing(session.id) as change:
        for text in texts:
            recording.add_message(change, recording.add_snapshot(change), 0, role="user", text=text)
        return change.session


def test_a_held_content_outlasts_prune_and_others_deletions_until_it_is_linked(owner):
    session, other = sessions.create(owner, "api"), sessions.create(owner, "api")
    workspaces.put_files(other.id, {"same": files.Content(b"large")})
    [digest] = blobs.hold(session.id, [b"large"])
    sessions.delete(other.id)
    prune()
    with changing(session.id) as change:
        files.edit(change, recording.add_snapshot(change), {"a": files.Content(b"", digest=digest, size=5)})
    assert blobs.read(files.find(change.session.head.files_id, "a").digest) == b"large"
    assert not Hold.objects.exists()


def test_what_was_never_linked_goes_after_a_day_and_a_queued_upload_with_its_session(owner, monkeypatch):
    session = sessions.create(owner, "api")
    monkeypatch.setattr(blobs, "HOLD_FOR", timedelta(seconds=-1))
    blobs.hold(session.id, [b"abandoned"])
    runs.send(session.id, runs.RunRequest("Look", attachments=[Upload("a.txt", b"queued")]))
    prune()
    assert [bytes(blob.data) for blob in Blob.objects.all()] == [b"queued"]
    sessions.delete(session.id)
    assert tables_with_rows() == []


def test_a_large_upload_is_stored_or_else_leaves_nothing(owner, settings):
    session, large = sessions.create(owner, "api"), {"a": files.Content(data := b"x" * 2**21, executable=True)}
    settings.AGENTSITE_MAX_WORKSPACE_BYTES = 2**20
    with pytest.raises(TooLarge):
        workspaces.put_files(session.id, large)
    assert not Blob.objects.exists()
    settings.AGENTSITE_MAX_WORKSPACE_BYTES = 2**22
    stored = files.find(workspaces.put_files(session.id, large).files_id, "a")
    assert (blobs.read(stored.digest), stored.size, stored.executable, Hold.objects.count()) == (data, 2**21, True, 0)


@pytest.fixture
def export(owner):
    session = say(sessions.create(owner, "api"), *(f"word{number}" for number in range(80)))
    data = b"".join(as_lines(session))
    sessions.delete(session.id)
    return BytesIO(data)


def test_an_import_is_hidden_until_its_last_transaction(owner, export, monkeypatch):
    seen = []
    monkeypatch.setattr(changes, "subscribers", [lambda *_: seen.append(Session.objects.filter(owner=owner).count())])
    session = imports.restore(owner, export)
    assert len(seen) > 4
    assert not any(seen)
    assert list(queries.sessions(Session.objects.all(), "word79")) == [session]


def test_an_import_that_breaks_off_leaves_nothing(owner, export, monkeypatch):
    def import_until(error):
        def reveal(session_id):
            raise error

        monkeypatch.setattr(imports, "_reveal", reveal)
        with pytest.raises(error):
            imports.restore(owner, BytesIO(export.getvalue()))

    import_until(OSError)
    assert tables_with_rows() == []
    import_until(SystemExit)
    prune()
    assert (Session.objects.count(), Session.with_imports.count()) == (0, 1)
    Session.with_imports.update(updated_at=timezone.now() - timedelta(hours=2))
    prune()
    assert tables_with_rows() == []


def test_removing_a_session_takes_no_query_for_each_subagent_and_prune_finishes_it(
    owner, django_assert_max_num_queries
):
    parent = sessions.create(owner, "api")
    for _ in range(60):
        with lifecycle.creating(owner=owner, source="subagent", parent=parent, title="Child") as change:
            recording.add_message(change, recording.add_snapshot(change), 0, role="user", text="Task")
    with django_assert_max_num_queries(50):
        sessions.remove(parent.id)
    assert not Session.objects.exists()
    prune()
    assert tables_with_rows() == []


@pytest.mark.parametrize("caught_up", [False, True])
def test_a_long_message_is_indexed_at_its_ends_first_then_whole_and_is_forgotten(owner, caught_up):
    session = say(sessions.create(owner, "api"), f"first {'pad ' * 20_000}middle {'pad ' * 20_000}last")
    if caught_up:
        index.catch_up()
    assert [index.count(word, 5) for word in ("first last", "middle", "first middle")] == [1, caught_up, caught_up]
    sessions.delete(session.id)
    assert [index.count(word, 5) for word in ("first", "middle", "pad")] == [0, 0, 0]
    assert tables_with_rows() == []


@pytest.mark.parametrize("gap", [" ", ",", "語"])
def test_reading_a_text_in_pieces_loses_no_word(gap):
    text = gap.join(f"wörd{number}" for number in range(8000))
    assert set().union(*map(words.terms, words.in_pieces(text))) >= words.terms(text)
