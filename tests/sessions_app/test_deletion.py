from itertools import permutations

import pytest
from django.apps import apps
from django.contrib.auth.models import User

from runs_app.actions import catalog, sessions, workspaces
from runs_app.models import Agent, LanguageModel
from sessions_app import blobs, files, recording, state, tree
from sessions_app.changes import changing
from sessions_app.models import Blob, Session


def grow(session, name):
    """Add a turn with a message and a state, and a file of its own beside one that all sessions have."""
    with changing(session.id) as change:
        turn = recording.open_turn(change, "run", 0, model="m", agent="a")
        recording.add_message(change, turn.snapshot, 0, turn=turn, role="assistant", text=name)
        turn.snapshot.state_id = state.store({"name": name})
        recording.close_turn(change, turn, "completed")
    workspaces.put_files(session.id, {name: files.Content(name.encode()), "common": files.Content(b"common")})


def everything_in(session):
    return [
        (
            [message.text for message in tree.messages(snapshot.id)],
            state.of(snapshot),
            {path: blobs.read(file.digest) for path, file in files.listing(snapshot.files_id).items()},
        )
        for snapshot in tree.snapshots(Session.objects.get(id=session.id)).order_by("id")
    ]


@pytest.fixture
def family(db):
    catalog.save_agent(
        Agent(name="a", model=catalog.save_model(LanguageModel(name="m", provider="openai", model_id="m")))
    )
    owner = User.objects.create(username="ada")
    grow(root := sessions.create(owner, "api"), "root")
    grow(child := sessions.fork(root.id, owner, "api"), "child")
    grandchild = sessions.fork(child.id, owner, "api")
    grow(root, "unshared")
    sessions.rewind(grandchild.id, root.head_id)
    grow(grandchild, "grandchild")
    return {"root": root, "child": child, "grandchild": grandchild}


@pytest.mark.parametrize("order", list(permutations(["root", "child", "grandchild"])), ids="-".join)
def test_deleting_in_any_order_harms_no_survivor_and_in_the_end_frees_everything(family, order):
    before = {name: everything_in(session) for name, session in family.items()}
    for name in order:
        sessions.delete(family.pop(name).id)
        assert all(everything_in(session) == before[name] for name, session in family.items())
    assert [table for table in apps.get_app_config("sessions_app").get_models() if table.objects.exists()] == []


def test_what_no_fork_reaches_is_freed_at_once(family):
    sessions.delete(family["root"].id)
    kept = {bytes(blob.data) for blob in Blob.objects.all()}
    assert b"root" in kept
    assert not [data for data in kept if b"unshared" in data]


def test_a_fork_copies_nothing(family):
    tables = list(apps.get_app_config("sessions_app").get_models())
    before = {table: table.objects.count() for table in tables}
    sessions.fork(family["child"].id, family["child"].owner, "api")
    assert {table.__name__ for table in tables if table.objects.count() != before[table]} == {"Session", "Event"}
