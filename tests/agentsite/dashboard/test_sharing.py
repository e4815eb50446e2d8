"""Pages that show the same share their renderings."""

import asyncio

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from django.contrib.auth.models import Permission, User

from agentsite.dashboard.live import page_state, rendering
from runs_app import access
from runs_app.actions import sessions, shares
from sessions_app.models import Session
from tests.agentsite.dashboard.rows import first_session, talk

pytestmark = pytest.mark.django_db


@pytest.fixture
def rendered_for(monkeypatch):
    """Whom each rendering was made for. It is made on the test's thread, which alone sees the test's rows."""
    names = []

    async def read(job, user, view):
        names.append(user.username)
        return await sync_to_async(job)(user, view)

    monkeypatch.setattr(page_state.threads, "read", read)
    monkeypatch.setattr(page_state, "_latest", {})
    return names


def opened(session, *users):
    session = Session.objects.get(id=session.id)
    view = rendering.View(session.id, session.head_id, 0)
    states = [page_state.PageState(user, access.audience(user, session), view) for user in users]
    for each, user in zip(states, users, strict=True):
        each.show(rendering.render(user, view))
    return states


def followed(states, session):
    seq = Session.objects.get(id=session.id).last_seq
    event = {"type": "session.updated", "session": session.id, "seq": seq, "data": {}}

    async def all_at_once():
        return await asyncio.gather(*(each.follow([event]) for each in states))

    return [message["content"] for (message,) in async_to_sync(all_at_once)()]


def test_an_event_is_rendered_once_for_each_kind_of_viewer_and_as_each_would_get_it_alone(rendered_for):
    session = first_session()
    staff = [User.objects.create(username=f"staff{number}", is_staff=True) for number in range(2)]
    reviewers = [User.objects.create(username=f"reviewer{number}") for number in range(2)]
    Permission.objects.get(codename="review_session").user_set.add(*reviewers)
    users = [session.owner, session.owner, *staff, *reviewers]
    states, alone = opened(session, *users), opened(session, *users)
    view = rendering.View(session.id, session.head_id, 0)
    talk(session, 1)
    shown = followed(states, session)
    assert rendered_for == ["owner", "staff0", "reviewer0"]
    assert shown == [
        each.show(rendering.render(user, view))["content"] for each, user in zip(alone, users, strict=True)
    ]
    assert len(set(shown)) == 3


def test_a_rendering_from_before_an_event_is_not_shown_for_it(rendered_for):
    session = first_session()
    early, *late = opened(session, *[session.owner] * 3)
    sessions.update(session.id, title="First")
    followed([early], session)
    sessions.update(session.id, title="Second")
    assert ["Second" in content for content in followed(late, session)] == [True, True]
    assert len(rendered_for) == 2


@pytest.mark.parametrize("new_role", ["viewer", None])
def test_a_colleagues_change_of_role_does_not_reach_my_page(rendered_for, new_role):
    session = first_session()
    users = [User.objects.create(username=name) for name in ("demoted", "operator")]
    for user in users:
        shares.share(session.id, user, "operator")
    theirs, mine = opened(session, *users)
    shares.share(session.id, users[0], new_role) if new_role else shares.unshare(session.id, users[0])
    talk(session, 1)
    event = {
        "type": "session.updated",
        "session": session.id,
        "seq": Session.objects.get(id=session.id).last_seq,
        "data": {},
    }

    async def both():
        return await asyncio.gather(theirs.follow([event]), mine.follow([event]), return_exceptions=True)

    _, (message,) = async_to_sync(both)()
    assert rendered_for == ["demoted", "operator"]
    assert "Rewind to here" in message["content"]
