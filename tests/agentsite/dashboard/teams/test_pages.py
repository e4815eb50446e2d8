"""What each role gets on a session's page, and the settings of projects."""

from datetime import timedelta

import pytest
from django.utils import timezone

from runs_app.actions import shares
from runs_app.models import Case, Repository, Run, Schedule, Suite
from sessions_app.models import Message, Project, Session
from tests.agentsite.dashboard.teams.rows import moved, project_of
from tests.agentsite.rows import IN_PROCESS, client_of, ended, said

pytestmark = IN_PROCESS

CONTROLS = {
    "send": 'id="send"',
    "cancel": 'id="cancel"',
    "fork": 'aria-label="Fork from here"',
    "rename": "data-rename",
    "shares": 'id="share"',
    "deletion": 'id="delete"',
}


@pytest.mark.parametrize(
    ("through", "role", "allowed"),
    [
        ("project", "viewer", set()),
        ("project", "operator", {"send", "cancel", "fork"}),
        ("project", "editor", set(CONTROLS)),
        ("share", "viewer", set()),
        ("share", "operator", {"send", "cancel"}),
    ],
)
def test_a_page_has_just_the_controls_that_the_server_takes(owner, other, through, role, allowed):
    session = said(owner, "Hello")
    if through == "project":
        moved(session.id, project_of("red", **{role: [other]}))
    else:
        shares.share(session.id, other, role)
    client, address = client_of(other), f"/sessions/{session.id}/"
    shown = client.get(address).text
    assert {name for name, mark in CONTROLS.items() if mark in shown} == allowed
    posted = {"input": "Mine", "snapshot": session.head_id, "title": "Renamed"}
    replies = {name: client.post(f"{address}{name}/", posted) for name in ("fork", "send", "cancel", "rename")}
    replies |= {name: client.get(f"{address}{name}/") for name in ("shares", "deletion")}
    assert {name for name, reply in replies.items() if reply.status_code < 300} == allowed
    assert {reply.status_code for name, reply in replies.items() if name not in allowed} <= {403}
    assert [run.author for run in session.runs.all()] == [other] * ("send" in allowed)


@pytest.mark.parametrize(("role", "is_offered"), [("operator", False), ("editor", True)])
def test_a_skill_is_offered_only_to_those_who_may_draft_it(owner, other, role, is_offered):
    run = ended(owner)
    moved(run.session_id, project_of("red", **{role: [other]}))
    head = Session.objects.get(id=run.session_id).head
    prompt = Message.objects.create(snapshot=head, position=0, role="user", text="Hello")
    Run.objects.filter(id=run.id).update(snapshot=head, prompt=prompt)
    assert ("Make a skill" in client_of(other).get(f"/sessions/{run.session_id}/").text) == is_offered


@pytest.mark.parametrize(("switched_to", "shown"), [("blue", "red"), ("", "")])
def test_the_navigation_of_a_session_leads_back_to_its_project(owner, switched_to, shown):
    session, client = moved(said(owner).id, project_of("red", viewer=[owner])), client_of(owner)
    project_of("blue", viewer=[owner])
    client.post("/projects/switch/", {"project": switched_to})
    assert f'href="/inbox/?project={shown}"' in client.get(f"/sessions/{session}/").text


def test_sharing_names_what_is_wrong_and_is_for_those_who_manage(owner, other):
    address, client = f"/sessions/{said(owner).id}/", client_of(owner)
    assert "Nobody here is named “nobody”" in client.post(f"{address}share/", {"user": "nobody", "role": "viewer"}).text
    assert "viewer or operator" in client.post(f"{address}share/", {"user": "other", "role": "editor"}).text
    assert "Role of other" in client.post(f"{address}share/", {"user": "Other", "role": "operator"}).text
    assert client_of(other).post(f"{address}unshare/", {"user": "other"}).status_code == 403
    assert "shared with nobody" in client.post(f"{address}unshare/", {"user": "other"}).text
    assert client_of(other).get(address).status_code == 404


def test_deleting_says_how_many_cases_go_and_takes_no_more(owner):
    run, client = ended(owner), client_of(owner)
    address = f"/sessions/{run.session_id}/"
    assert "of a suite" not in client.get(f"{address}deletion/").text
    Case.objects.create(suite=Suite.objects.create(name="refunds"), run=run)
    assert client.post(f"{address}delete/", {"cases": 0}).status_code == 409
    assert "1 case of a suite goes with it" in client.get(f"{address}deletion/").text
    assert client.post(f"{address}delete/", {"cases": 1}).status_code == 204
    assert not Run.objects.exists()


def test_staff_make_a_project_and_give_and_take_roles(owner, staff):
    client = client_of(staff)
    assert client_of(owner).get("/settings/projects/").status_code == 403
    client.post("/settings/projects/new/", {"name": "red", "daily_cost": "5", "retention_days": "30"})
    project = Project.objects.get(name="red", daily_cost=5, retention_days=30)
    address = f"/settings/projects/{project.pk}/"
    for role in ("viewer", "editor"):
        client.post(f"{address}member/", {"user": "owner", "role": role})
        assert list(project.memberships.values_list("user", "role")) == [(owner.pk, role)]
    assert "Role of owner" in client.get(address).text
    client.post(f"{address}remove/", {"user": "owner"})
    assert not project.memberships.exists()


def test_a_retention_that_would_delete_needs_its_count_confirmed(owner, staff):
    project, client = project_of("red"), client_of(staff)

    def aged():
        run = ended(owner)
        Session.objects.filter(id=moved(run.session_id, project)).update(updated_at=timezone.now() - timedelta(days=9))
        return run

    def save(days, **more):
        reply = client.post(f"/settings/projects/{project.pk}/", {"name": "red", "retention_days": days, **more})
        project.refresh_from_db()
        return reply

    Case.objects.create(suite=Suite.objects.create(name="refunds"), run=aged())
    assert (save(30).status_code, project.retention_days) == (302, 30)
    asked = save(7)
    assert "Delete 1 session for good, and 1 case of suites with it" in asked.text
    aged()
    again = save(7, confirmed=asked.context["form"].loss_key)
    assert ("Delete 2 sessions" in again.text, project.retention_days) == (True, 30)
    assert (save(7, confirmed=again.context["form"].loss_key).status_code, project.retention_days) == (302, 7)


def test_schedules_and_repositories_take_a_project_where_there_is_one(agent, owner, staff):
    assert "project" not in client_of(staff).get("/settings/repositories/new/").context["form"].fields
    red, blue = project_of("red", operator=[owner]), project_of("blue", viewer=[owner])
    schedule = {
        "name": "daily",
        "cron": "0 9 * * *",
        "time_zone": "UTC",
        "agent": agent.pk,
        "mode": "chat",
        "input": "Go",
    }
    refused = client_of(owner).post("/settings/schedules/new/", schedule | {"project": blue.pk})
    assert list(refused.context["form"].errors) == ["project"]
    client_of(owner).post("/settings/schedules/new/", schedule | {"project": red.pk})
    repository = {"name": "shop", "url": "https://git.example.com/shop.git", "project": red.pk}
    client_of(staff).post("/settings/repositories/new/", repository)
    assert Schedule.objects.get().project == Repository.objects.get().project == red
