"""What each role may do to a project's agents."""

import pytest
from django.urls import reverse

from runs_app.engine import plan, starting, turns
from runs_app.models import Run
from runs_app.tools import tool
from runs_app.tools.registry import TOOLS
from sessions_app.changes import changing
from sessions_app.models import Project
from tests.agentsite.versions.conftest import Caller

CLERK = "agents/clerk/"
GUARDS = {"write_file": "other", "crm__*": "other"}


@pytest.fixture
def editor(admin, member):
    admin("POST", "environments/", name="box")
    for name in ("crm", "bank"):
        admin("POST", "tool-servers/", name=name, transport="stdio", command="unused")
    admin("POST", "agents/", name="clerk", model="small", project="shop", tools=list(GUARDS), approvals=GUARDS)
    return member("editor")


@pytest.mark.parametrize(("role", "read", "change"), [(None, 404, 404), ("viewer", 200, 403), ("operator", 200, 403)])
def test_only_members_read_and_only_editors_change(editor, member, role, read, change):
    person = member(role)
    for path in ("", "versions/", "versions/1/", "diff/"):
        person("GET", CLERK + path, read)
    for method, path in (("PATCH", ""), ("DELETE", ""), ("POST", "versions/"), ("POST", "publish/")):
        person(method, CLERK + path, change)
    person("POST", "agents/", 403, name="mine", model="small", project="shop")
    assert ("clerk" in [row["name"] for row in person("GET", "agents/")["results"]]) == bool(role)
    assert [person.client.get(f"/{CLERK}versions/{page}").status_code for page in ("", "1/")] == [read, read]
    assert person.client.post(f"/{CLERK}versions/1/publish/", {"replacing": 1}).status_code == change
    assert person.client.get("/settings/agents/").status_code == 403
    may_start = role == "operator"
    assert (person.client.post(f"/{CLERK}versions/1/try/").status_code == 204) == may_start
    assert (
        person.client.post(reverse("agentsite:start"), {"agent": "clerk", "input": "Hi"}).status_code == 204
    ) == may_start
    assert ('value="clerk"' in person.client.get("/").text) == may_start


def test_without_projects_a_members_change_is_forbidden_whatever_it_names(owner):
    for method, path in [("POST", "agents/"), ("PATCH", "agents/none/"), ("DELETE", "agents/none/")]:
        assert "do not have permission" in Caller(owner).refused(403, method, path)


def test_an_editor_makes_drafts_and_publishes_only_in_their_project(editor):
    assert (
        editor("POST", "agents/", name="mine", model="small", project="shop", tools=["read_file"])["project"] == "shop"
    )
    assert editor("POST", f"{CLERK}versions/", instructions="New", subagents=["mine"])["author"] == "editor"
    assert editor("POST", f"{CLERK}publish/", version=2)["instructions"] == "New"
    editor("PATCH", CLERK, tools=["crm__find"], approvals=GUARDS | {"shell": "always"})
    editor("PATCH", CLERK, tools=["write_file"])
    editor.refused(403, "POST", "agents/", name="loose", model="small")
    editor.refused(403, "PATCH", "agents/default/", instructions="Mine now")
    editor.refused(403, "PATCH", "agents/default/", project="shop")
    editor.refused(403, "PATCH", "agents/mine/", project=None)
    editor("DELETE", "agents/mine/")


def test_what_only_staff_may_do_is_refused_by_every_way_in(admin, editor):
    for change, cause in [
        ({"network": True}, "the network"),
        ({"environment": "box"}, "the environment box"),
        ({"tools": ["bank__pay"]}, "the tool server bank"),
        ({"approvals": GUARDS | {"write_file": "always"}}, "other of write_file"),
        ({"approvals": GUARDS | {"crm__erase": "never"}}, "other of crm__erase"),
        ({"approvals": {"write_file": "other", "crm__find": "other"}}, "other of crm__*"),
        ({"tools": [], "approvals": {"crm__*": "other"}}, "other of write_file"),
    ]:
        assert cause in editor.refused(403, "PATCH", CLERK, **change)
        assert cause in editor.refused(403, "POST", f"{CLERK}versions/", **change)
        number = admin("POST", f"{CLERK}versions/", **change)["version"]
        assert cause in editor.refused(403, "POST", f"{CLERK}publish/", version=number)
        # The live version's rules bind a pinned one, so only its grants need refusing.
        editor("POST", "sessions/", 201 if "approvals" in change else 403, agent="clerk", agent_version=number)
    assert admin("GET", CLERK)["version"] == 1


def test_a_pin_neither_keeps_nor_lends_what_only_staff_give(admin, editor):
    admin("PATCH", CLERK, network=True)
    early = editor("POST", "sessions/", agent="clerk", agent_version=2)
    admin("PATCH", CLERK, network=False)
    of_staff = admin("POST", "sessions/", agent="clerk", agent_version=2)
    for session in (early, of_staff, editor("POST", f"sessions/{of_staff['id']}/fork/")):
        assert "the network" in editor.refused(403, "POST", f"sessions/{session['id']}/runs/", input="Hi")
    admin("POST", f"sessions/{of_staff['id']}/runs/", input="Hi")
    editor("PATCH", f"sessions/{early['id']}/", agent_version=None)
    editor("POST", f"sessions/{early['id']}/runs/", input="Hi")


def test_a_draft_cannot_be_pinned_to_do_without_a_rule_that_came_later(admin, editor):
    editor("POST", "agents/", name="twin", model="small", project="shop")
    editor("POST", "agents/twin/versions/", tools=["shell"])
    admin("PATCH", CLERK, approvals=GUARDS | {"shell": "other"})
    assert "another agent has" in editor.refused(403, "POST", "sessions/", agent="twin", agent_version=2)


def test_a_share_does_not_show_the_instructions_of_a_projects_agent(admin, editor, member):
    admin("POST", f"{CLERK}versions/", instructions="DRAFT-TEXT")
    session, viewer, guest = admin("POST", "sessions/", agent="clerk", agent_version=2), member("viewer"), member(None)
    admin("PUT", f"sessions/{session['id']}/shares/outsider/", role="operator")
    run = Run.objects.get(id=admin("POST", f"sessions/{session['id']}/runs/", input="Hi")["id"])
    with changing(session["id"]) as change:
        starting.start(change, run, chosen := plan.for_run(run))
        turn = turns.open_next(change, run, chosen)
    for address in (f"/turns/{turn.id}/", f"/turns/{turn.id}/request.json"):
        assert "DRAFT-TEXT" in viewer.client.get(address).text
        assert "DRAFT-TEXT" not in (page := guest.client.get(address).text)
        assert "Only members" in page


def test_an_editor_cannot_widen_a_network_by_dropping_its_environment(admin, editor):
    admin("PATCH", CLERK, network=True, environment="box")
    assert "take away the environment" in editor.refused(403, "PATCH", CLERK, environment=None)
    editor("PATCH", CLERK, environment=None, network=False)


def test_an_editor_cannot_shed_the_rule_with_another_agent(admin, editor):
    twin = {"name": "twin", "model": "small", "project": "shop", "tools": ["write_file"]}
    Project.objects.create(name="lab").memberships.create(user=editor.user, role="editor")
    assert "delete or move" in editor.refused(403, "DELETE", CLERK)
    assert "delete or move" in editor.refused(403, "PATCH", CLERK, project="lab")
    editor("PATCH", CLERK, retired=True)
    assert "another agent has" in editor.refused(403, "POST", "agents/", **twin)
    editor("POST", "agents/", **twin | {"project": "lab"})
    assert "another agent has" in editor.refused(403, "PATCH", "agents/twin/", project="shop")
    assert "same project" in editor.refused(400, "PATCH", CLERK, subagents=["twin"])
    editor("PATCH", "agents/twin/", project="shop", approvals={"write_file": "other"})
    admin("POST", "agents/", name="online", model="small", project="shop", network=True)
    assert "the network" in editor.refused(403, "PATCH", "agents/online/", project="lab")


def test_an_editor_cannot_override_a_tools_or_a_servers_own_rule(admin, editor, request):
    @tool(approval="other")
    def refund() -> str:
        """Refund."""

    request.addfinalizer(lambda: TOOLS.pop("refund"))
    admin("PATCH", "tool-servers/bank/", overrides={"pay": {"approval": "other"}})
    for name in ("refund", "bank__pay", "bank__*"):
        assert f"other of {name}" in editor.refused(403, "PATCH", CLERK, approvals=GUARDS | {name: "never"})
    editor("PATCH", CLERK, tools=["refund"], approvals=GUARDS | {"bank__balance": "never"})


def test_the_form_keeps_what_an_editor_typed_when_it_refuses(editor, agent, project):
    clerk = project.agents.get()
    address = f"/settings/agents/{clerk.pk}/"
    assert editor.client.get(f"/settings/agents/{agent.pk}/").status_code == 404
    assert "bank" not in editor.client.get(address).text
    form = {"name": "clerk", "project": project.pk, "model": clerk.model_id, "instructions": "Typed with care"}
    page = editor.client.post(address, form).text
    assert "Only staff can weaken" in page
    assert "Typed with care" in page
    form |= {f"approval:{name}": rule for name, rule in GUARDS.items()}
    assert editor.client.post(address, form | {"draft": 1}).url == f"/{CLERK}versions/2/"
    assert "not part of a version" in editor.client.post(address, form | {"draft": 1, "name": "other"}).text
    assert editor("GET", CLERK)["instructions"] == ""
