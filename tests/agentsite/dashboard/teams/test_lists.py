"""The list, search, the inbox, the overview and usage keep to projects and shares."""

from datetime import timedelta

import pytest
from django.utils import timezone

from agentsite.auth import tokens
from agentsite.dashboard.all_sessions import sums
from runs_app.actions import projects, sessions, shares
from runs_app.models import ModelCall, Run, ToolCall
from sessions_app.models import Session
from sessions_app.search import queries
from tests.agentsite.dashboard.teams.rows import moved, project_of
from tests.agentsite.rows import IN_PROCESS, client_of, ended, said, waiting

pytestmark = IN_PROCESS


@pytest.fixture
def red(owner, other):
    return project_of("red", operator=[owner, other])


@pytest.fixture
def blue(other):
    return project_of("blue", operator=[other])


def found(client, **query):
    """The ids that the list has, which a search for a word that all have must find too."""
    listed = {session.id for session, _ in client.get("/", query).context["sessions"]}
    assert listed == {session.id for session, _ in client.get("/", query | {"q": "parcel"}).context["sessions"]}
    assert listed == {row[0].id for row in client.get("/search/", query | {"q": "parcel"}).context["results"]}
    return listed


def test_the_list_and_search_have_what_is_mine_my_projects_or_shared_with_me(owner, other, staff, red, blue):
    def made(user, *where):
        return moved(said(user, "A parcel").id, *where)

    private, mine, theirs, shared = made(owner), made(owner, red), made(other, red), made(other, blue)
    hidden = {made(other), made(other, blue)}
    made(owner, None, "evaluation"), made(other, red, "evaluation")
    client = client_of(owner)
    assert "Shared with me" not in client.get("/").text
    shares.share(shared, owner, "viewer")
    assert "Shared with me" in client.get("/").text
    assert found(client) == {private, mine}
    assert found(client, shared=1) == {shared}
    assert found(client, all=1) == {private, mine, theirs, shared}
    assert found(client, project="red") == {mine, theirs}
    assert found(client, project="red", all="") == {mine}
    assert found(client_of(staff), all=1) == {private, mine, theirs, shared} | hidden
    projects.remove_member(red, owner)
    assert found(client) == found(client, all=1) == {private}


@pytest.mark.parametrize("path", ["/", "/search/", "/inbox/", "/inbox/calls/", "/overview/", "/overview/now/"])
def test_anothers_project_is_refused_like_one_that_does_not_exist(owner, red, blue, path):
    for name in ("blue", "green"):
        reply = client_of(owner).get(path, {"project": name})
        assert reply.status_code == 403
        assert f"You are not a member of the project “{name}”" in reply.text


def test_the_switch_is_remembered_but_a_page_keeps_the_project_that_it_showed(other, red, blue):
    client = client_of(other)
    assert client.post("/projects/switch/", {"project": "red", "here": "inbox"}).url == "/inbox/?project=red"
    shown = client.get("/").text
    assert 'name="project" value="red">' in shown
    assert "ws/pages/sessions/?project=red" in shown
    assert 'data-now="/overview/now/?project=red"' in client.get("/overview/").text
    client.post("/projects/switch/", {"project": "blue"})
    client.post("/start/", {"input": "From the first tab", "project": "red"})
    client.post("/start/", {"input": "From a tab that was opened before any switch"})
    assert [each.project for each in Session.objects.order_by("created_at")] == [red, None]
    projects.remove_member(blue, other)
    assert client.get("/").context["project"] is None


def test_only_members_have_a_switcher_and_a_viewer_starts_nothing(owner, other):
    project_of("red", viewer=[other])
    assert 'id="switcher"' not in client_of(owner).get("/").text
    shown = client_of(other).get("/", {"project": "red"}).text
    assert 'id="switcher"' in shown
    assert 'class="composer"' not in shown
    assert client_of(other).post("/start/", {"input": "Hello", "project": "red"}).status_code == 403


def test_the_latest_of_scattered_sessions_are_found_however_far_back_they_lie(owner, other, monkeypatch):
    monkeypatch.setattr(queries, "FIRST_LOOK", 1)
    made = [sessions.create(owner if number % 7 == 0 else other, "web") for number in range(22)]
    mine = [session.id for session in reversed(made) if session.owner == owner]
    for wanted in (1, 2, 4, 9):
        assert queries.latest_scattered(owner.agent_sessions.all(), queries.LATEST_FIRST, wanted) == mine[:wanted]


def inbox(user, **query):
    return [card.call for card in client_of(user).get("/inbox/", query).context["cards"]]


def count(user):
    return client_of(user).get("/inbox/count/").json()["count"]


def test_the_inbox_has_what_i_can_decide(owner, other, red, blue):
    in_red, shared, only_read, evaluated = waiting(other), waiting(other), waiting(other), waiting(owner)
    moved(in_red.session_id, red), moved(waiting(other).session_id, blue)
    moved(evaluated.session_id, None, "evaluation")
    shares.share(shared.session_id, owner, "operator"), shares.share(only_read.session_id, owner, "viewer")
    assert (inbox(owner), count(owner)) == ([in_red, shared], 2)
    assert inbox(owner, project="red") == [in_red]
    assert "1 call waits for you outside red" in client_of(owner).get("/inbox/calls/", {"project": "red"}).text
    projects.set_member(red, owner, "viewer")
    assert (inbox(owner), count(owner)) == ([shared], 1)
    assert client_of(owner).post(f"/calls/{in_red.id}/decide/", {"decision": "approve"}).status_code == 403


def test_a_call_for_a_second_person_reaches_those_who_can_approve_it(owner, other, staff, red):
    in_red, private = waiting(owner, "approval"), waiting(owner, "approval")
    moved(in_red.session_id, red)
    ToolCall.objects.update(needs_other=True)
    assert (inbox(owner), inbox(other), count(staff)) == ([], [in_red], 2)
    Run.objects.filter(id=in_red.run_id).update(author=other)
    assert (count(other), inbox(staff, all="")) == (0, [in_red, private])


@pytest.fixture
def spent(owner, other, red, blue):
    """Each cost is a power of two, so that a sum names its parts."""
    places = [(owner,), (owner, red), (other, red), (other, blue), (other,), (owner, red, "evaluation")]
    for number, (user, *where) in enumerate(places):
        run = ended(user, cost=2**number, agent_version=1 + number % 2, model_ms=100 * 2**number)
        ModelCall.objects.filter(run_id=run.id).update(agent_version=1 + number % 2)
        moved(run.session_id, *where)


def groups(user, **query):
    shown = client_of(user).get("/overview/", query).context["groups"]
    return {group.name: (group.runs, group.spent, group.call_ms) for group in shown if group.runs or group.spent}


def test_the_overview_sums_my_projects_by_project_version_and_user(owner, staff, spent):
    assert groups(owner, by="project") == {"No project": (1, 1, 100), "red": (2, 6, 300)}
    assert groups(owner, by="version") == {"default v1": (2, 5, 250), "default v2": (1, 2, 200)}
    assert groups(owner, by="user", project="red") == {"owner": (1, 2, 200), "other": (1, 4, 400)}
    assert groups(staff, by="agent") == {"default": (5, 31, 620)}
    assert groups(staff, by="agent", project="blue") == {"default": (1, 8, 800)}


def test_kept_sums_do_not_outlast_a_role(owner, other, red, monkeypatch):
    monkeypatch.setattr(sums, "KEPT_FROM_RUNS", 1)
    moved(ended(other, at=timezone.now() - timedelta(days=1), cost=3).session_id, red)
    assert groups(owner, by="agent") == {"default": (1, 3, None)}
    projects.remove_member(red, owner)
    assert groups(owner, by="agent") == {}


def test_a_bulk_retry_needs_the_role_and_runs_under_my_name(owner, other, red):
    run = ended(other, "failed", "model_error")
    moved(run.session_id, red)
    projects.set_member(red, owner, "viewer")
    client = client_of(owner)
    assert f"pick-{run.id}" not in client.get("/overview/now/", {"status": "failed"}).text
    assert "Your role in its session" in client.post("/overview/bulk/", {"verb": "retry", "run": run.id}).text
    projects.set_member(red, owner, "operator")
    assert f"pick-{run.id}" in client.get("/overview/now/", {"status": "failed"}).text
    assert "Retried 1 run" in client.post("/overview/bulk/", {"verb": "retry", "run": run.id}).text
    assert Run.objects.get(retry_of=run).author == owner


def test_the_api_sums_usage_by_project_and_by_version(owner, client, spent):
    headers = {"host": "localhost", "authorization": f"Bearer {tokens.create(owner, 'usage')[0]}"}

    def costs(**query):
        return {
            row["key"]: row["cost"] for row in client.get("/api/v1/usage/", query, headers=headers).json()["results"]
        }

    assert costs(by="project") == {"": 1, "red": 2}
    assert costs(by="user", project="red") == {"owner": 2, "other": 4}
    assert costs(by="version", project="red") == {"default v1": 4, "default v2": 2}
    assert costs(by="project", project="red", purpose="evaluation") == {"red": 32}
    for session in Session.objects.filter(owner__username="other"):
        assert costs(by="user", session=session.id) == ({"other": 4} if str(session.project) == "red" else {})
    assert client.get("/api/v1/usage/", {"project": "blue"}, headers=headers).status_code in (400, 404)
