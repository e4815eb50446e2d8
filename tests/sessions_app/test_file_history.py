"""Manifests keep the cost of a change apart from the length of history, and change no listing."""

import random
from importlib import import_module
from io import BytesIO

import pytest
from django.apps import apps
from django.core.exceptions import ValidationError

from runs_app.actions import imports, sessions, workspaces
from runs_app.trajectories.exporting import as_lines
from sessions_app import blobs, files, tree
from sessions_app.models import Blob, FileChange, FileSet, Session


@pytest.fixture
def history(owner):
    """A session with several branches of writes and removals, and what each of its snapshots should hold."""
    dice, session = random.Random(1), sessions.create(owner, "api")
    expected, head = {session.head_id: {}}, session.head_id
    for step in range(40):
        if step % 13 == 12:
            head = sessions.rewind(session.id, list(expected)[-4]).head_id
        held = dict(expected[head])
        if step % 4 == 3:
            del held[path := dice.choice(sorted(held))]
            head = workspaces.delete_files(session.id, [path]).id
        else:
            written = {f"d{dice.randrange(5)}/{dice.randrange(20)}": b"%d" % step for _ in range(15)}
            head = workspaces.put_files(session.id, {path: files.Content(data) for path, data in written.items()}).id
            held |= {path: blobs.digest(data) for path, data in written.items()}
        expected[head] = held
    return Session.objects.get(id=session.id), expected


def listings(snapshots):
    return {row.id: {path: file.digest for path, file in files.listing(row.files_id).items()} for row in snapshots}


def test_every_snapshot_lists_its_own_files_and_replays_few_changes(history):
    session, expected = history
    assert listings(tree.snapshots(session)) == expected
    assert max(FileSet.objects.values_list("backlog", flat=True)) <= 64
    newest = session.head.files
    FileChange.objects.filter(file_set__depth__lt=newest.replay_from).delete()
    assert listings([session.head]) == {session.head_id: expected[session.head_id]}


def test_the_migration_makes_the_manifests_that_writing_would_have(history):
    columns = FileSet.objects.order_by("id").values_list("manifest", "replay_from", "backlog")
    written = list(columns.all())
    FileSet.objects.update(manifest=None, replay_from=0, backlog=0)
    blobs.unused().delete()
    import_module("sessions_app.migrations.0004_fill_manifests").fill(apps, None)
    assert list(columns.all()) == written
    assert listings(tree.snapshots(history[0])) == history[1]


def test_an_import_has_the_files_of_each_step_and_deletion_frees_the_manifests(history, owner):
    session, expected = history
    copy = imports.restore(owner, BytesIO(b"".join(as_lines(session))))
    assert list(listings(tree.branch(copy.head_id)).values()) == [expected[s.id] for s in tree.branch(session.head_id)]
    for each in (session, copy):
        sessions.delete(each.id)
    assert (FileSet.objects.count(), Blob.objects.count()) == (0, 0)


def test_a_folder_may_become_a_file_once_it_is_empty(owner):
    session = sessions.create(owner, "api")
    workspaces.put_files(session.id, {"a/b/c": files.Content(b""), "ab": files.Content(b"")})
    for path in ("a", "a/b", "a/b/c/d"):
        with pytest.raises(ValidationError, match="both a file and a folder"):
            workspaces.put_files(session.id, {path: files.Content(b"")})
    workspaces.delete_files(session.id, ["a/"])
    assert list(files.listing(workspaces.put_files(session.id, {"a": files.Content(b"")}).files_id)) == ["a", "ab"]
