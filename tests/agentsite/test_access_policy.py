"""The policy's verdicts, querysets and lists of people agree, for every kind of user and session."""

from itertools import product

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from runs_app import access
from runs_app.actions import projects, runs, sessions, shares
from runs_app.engine import disabled_accounts
from runs_app.models import AuditEntry, Run, ToolCall
from sessions_app.errors import Conflict
from sessions_app.models import Membership, Project, Role, Session
from tests.agentsite.rows import IN_PROCESS, client_of, waiting

pytestmark = IN_PROCESS


@pytest.fixture
def project(db):
    return projects.save(Project(name="support"))


def test_verdicts_and_querysets_agree(project, owner, other, staff, reviewer):
    members = [User.objects.create(username=role) for role in Role.values]
    guests = [User.objects.create(username=f"shared-{role}") for role in shares.ROLES]
    for user in members:
        projects.set_member(project, user, user.username)
    projects.set_member(project, owner, Role.OPERATOR)
    for place in (None, project):
        top, child, grandchild, fork = (waiting(owner, project=place).session for _ in range(4))
        for session, parent in ((child, top), (grandchild, child)):
            Session.objects.filter(id=session.id).update(parent=parent, source="subagent")
        Session.objects.filter(id=fork.id).update(parent=top)
        for user, role in zip(guests, shares.ROLES, strict=True):
            shares.share(top.id, user, role)
    waiting(staff, project=project)
    assert [access.readable_sessions(user).count() for user in (*guests, members[0], other)] == [6, 6, 5, 0]

    for owners_role in (Role.OPERATOR, Role.VIEWER, None):
        projects.set_member(project, owner, owners_role) if owners_role else projects.remove_member(project, owner)
        for user, session in product(User.objects.all(), Session.objects.all()):
            rights, case = access.rights_in(user, session), (user, session.project, session.source, owners_role)
            assert rights.read == access.readable_sessions(user).contains(session), case
            assert rights.decide == access.decidable_calls(user, ToolCall.objects.filter(session=session)).exists(), (
                case
            )
            assert rights.decide == access.deciders_of(session).contains(user), case
            session.runs.update(author=None if user.pk == session.owner_id else user)
            assert rights.write != access.without_rights(session.runs.all()).exists(), case


def test_an_owner_outside_projects_is_judged_without_a_query(owner, django_assert_num_queries):
    session = sessions.create(owner, "api")
    with django_assert_num_queries(0):
        assert all(access.rights_in(owner, session))


def test_a_claim_changes_only_the_roles_that_a_claim_gave(project, owner, other):
    projects.set_member(project, owner, Role.VIEWER)
    for user in (owner, other, other):
        projects.set_member(project, user, Role.EDITOR, from_sso=True)
    assert dict(Membership.objects.values_list("user__username", "role")) == {"owner": "viewer", "other": "editor"}
    for user in (owner, other):
        projects.remove_member(project, user, from_sso=True)
    assert [member.user for member in Membership.objects.all()] == [owner]
    assert AuditEntry.objects.filter(target="support/other").count() == 2


def test_a_disabled_owners_session_can_be_taken_over_until_the_colleague_is_disabled(owner, other):
    session = sessions.create(owner, "api")
    shares.share(session.id, other, Role.OPERATOR)
    User.objects.filter(pk=owner.pk).update(is_active=False)
    run = runs.send(session.id, runs.RunRequest("Hi").sent_by(other))
    assert disabled_accounts.sessions_at_work() == []
    User.objects.filter(pk=other.pk).update(is_active=False)
    assert disabled_accounts.sessions_at_work() == [session.id]
    disabled_accounts.stop(session.id)
    assert Run.objects.get(id=run.id).end_reason == "revoked"


def test_an_agent_that_moves_into_a_project_stops_serving_others(project, agent, owner):
    session = sessions.create(owner, "api")
    type(agent).objects.update(project=project)
    with pytest.raises(Conflict, match="now belongs to a project"):
        runs.send(session.id, runs.RunRequest("Hi"))
    with pytest.raises(ValidationError, match="There is no agent named 'default'"):
        sessions.create(owner, "api", agent=type(agent).objects.get())
    assert sessions.create(owner, "api").setup.agent.project is None


def test_the_admin_acts_through_the_actions(owner, other, staff):
    browser, session = client_of(staff), sessions.create(owner, "api")

    def post(path, **form):
        return browser.post(f"/admin/sessions_app/{path}/", form)

    assert post("project/add", name="a/b").status_code == 200
    post("project/add", name="support")
    post("membership/add", project=Project.objects.get().pk, user=other.pk, role="editor")
    assert b"owns this session" in post("share/add", session=session.id, user=owner.pk, role="viewer").content
    post("share/add", session=session.id, user=other.pk, role="viewer")
    post(f"share/{session.shares.get().pk}/change", role="operator")
    post(f"membership/{Membership.objects.get().pk}/delete", post="yes")
    trail = AuditEntry.objects.filter(actor="staff").exclude(action__startswith="user.").order_by("id")
    actions = ["project.created", "member.added", "share.added", "share.changed", "member.removed"]
    assert [entry.action for entry in trail] == actions
