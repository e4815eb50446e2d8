from runs_app.actions import sessions
from sessions_app import recording, tree
from sessions_app.changes import changing
from sessions_app.models import Session


def test_going_back_to_the_latest_follows_the_branch_that_was_left(owner):
    session = sessions.create(owner, "api")

    def grow():
        with changing(session.id) as change:
            return recording.add_snapshot(change).id

    def latest_below(snapshot):
        return tree.latest_below(Session.objects.get(id=session.id), snapshot)

    first, second, third = grow(), grow(), grow()
    sessions.rewind(session.id, first)
    edited = grow()
    assert latest_below(second) == third
    for snapshot in (third, second, first, session.head_id, first):
        sessions.rewind(session.id, snapshot)
        assert latest_below(snapshot) == third
    assert latest_below(edited) == edited
    newest = grow()
    sessions.rewind(session.id, first)
    assert latest_below(first) == newest
