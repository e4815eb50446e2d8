"""Every route as each role, by each share, as a former member and as an end user, where all belongs to a project."""

import pytest

from runs_app.actions import projects
from runs_app.models import Case, Suite
from tests.agentsite.api.rights import IN, IN_PROJECT, OWNER_AS, STAFF
from tests.agentsite.api.visitors import MAY_SEE, TABLES, Visitor, walk, walk_as_end_users
from tests.agentsite.api.world import a_world

pytestmark = [pytest.mark.slow, pytest.mark.any_database, pytest.mark.filterwarnings("ignore:No directory at")]


@pytest.fixture
def world(db, settings, tmp_path):
    with a_world(settings, tmp_path, in_project=True) as world:
        yield world


def set_owners_role(world, role):
    if role:
        projects.set_member(world.project, world.users["owner"], role)
    else:
        projects.remove_member(world.project, world.users["owner"])


@pytest.mark.parametrize("table", ["api", "pages", "settings"])
def test_each_route_keeps_to_roles_and_shares(world, table):
    visitors = [Visitor(world, name, by_token=table == "api") for name in IN_PROJECT if name != "staff"]
    # What is for staff alone, they get as in the world without a project.
    not_theirs_alone = {path: rules for path, rules in TABLES[table].items() if set(rules.values()) != {STAFF}}
    wrong = [*walk(TABLES[table], visitors), *walk(not_theirs_alone, [Visitor(world, "staff", table == "api")])]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("role", OWNER_AS)
def test_an_owner_has_no_more_than_their_role_gives(world, role):
    set_owners_role(world, role)
    wrong = []
    for table in ("api", "pages", "settings"):
        wrong += walk(TABLES[table], [Visitor(world, "owner", table == "api", OWNER_AS[role])])
    assert not wrong, "\n".join(wrong)
    owner = Visitor(world, "owner", standings=OWNER_AS[role])
    for path in (f"/api/v1/schedules/{world.schedule.id}/run/", f"/settings/schedules/{world.schedule.id}/run/"):
        owner.ask("POST", path)
        assert owner.status == 409, path


def test_an_end_user_gets_nothing_from_their_owners_role(world):
    set_owners_role(world, "editor")
    assert not (wrong := list(walk_as_end_users(world, kim=True, lee=False))), "\n".join(wrong)


def test_the_end_user_of_a_former_member_reaches_nothing(world):
    set_owners_role(world, None)
    assert not (wrong := list(walk_as_end_users(world, may_start=False, kim=False))), "\n".join(wrong)


def test_no_filter_of_a_list_widens_it(world):
    """A member gets each of these. What the others get may vary, so long as it shows them nothing."""
    session, run = f"session={world.session.id}", f"run={world.replay.id}"
    lists = [f"/api/v1/{name}/?" for name in ("sessions", "runs", "tool-calls", "usage")]
    lists += [f"/{name}?" for name in ("", "inbox/calls/", "overview/now/", "overview/period/", "feedback/", "suites/")]
    lists += ["/search/?q=zzprivate&", *(f"/add-to-suite/?of={name}&" for name in ("sessions", "overview", "feedback"))]
    paths = [f"{start}project=support" for start in lists]
    paths += [f"/api/v1/sessions/?project=support&{query}" for query in ("purpose=evaluation", "q=zzprivate")]
    paths += [f"/api/v1/tool-calls/?{session}", f"/api/v1/tool-calls/?{run}", f"/api/v1/usage/?{session}"]
    paths += ["/api/v1/runs/?feedback=-1", f"/api/v1/sessions/?parent={world.session.id}"]
    paths += ["/?shared=1", *(f"{start}shared=true" for start in lists[:3])]
    for name in ("viewer", "outsider", "former", "shared_operator"):
        visitor = Visitor(world, name)
        for path in paths:
            visitor.ask("GET", path)
            assert visitor.status == 200 if name == "viewer" else visitor.status < 500, f"{path} as {name}"


def test_a_name_in_a_body_opens_nothing_of_the_project(world):
    agent, schedule = world.agent.name, {"name": "Daily", "cron": "0 9 * * *", "input": "Go"}
    for name in ("operator", "viewer", "outsider", "former", "shared_operator"):
        visitor = Visitor(world, name, by_token=True)
        visitor.client.post("/api/v1/suites/", {"name": name}, "application/json")
        Case.objects.create(suite=Suite.objects.get(name=name), input="Hi", checks=[{"type": "contains", "text": "a"}])
        for path, body in (
            ("/api/v1/sessions/", {"agent": agent}),
            ("/api/v1/sessions/", {"agent": "default", "project": "support"}),
            ("/api/v1/schedules/", schedule | {"agent": agent}),
            ("/api/v1/schedules/", schedule | {"agent": "default", "project": "support"}),
            ("/api/v1/end-user-tokens/", {"end_user": "kim", "agents": [agent]}),
            (f"/api/v1/suites/{name}/evaluations/", {"agent": agent}),
        ):
            visitor.ask("POST", path, body)
            assert visitor.status in ((200, 201, 202) if name == "operator" else (400, 403, 404)), (name, path, body)
        for path, body in (
            ("suites/", {"name": "new", "project": "support"}),
            ("agents/", {"name": "new", "model": "usual", "project": "support"}),
            ("definitions/", {"agents": {"new": {"model": "usual", "project": "support"}}}),
        ):
            assert visitor.ask("POST", f"/api/v1/{path}", body) in (400, 403, 404), (name, path)
            assert Visitor(world, "editor", by_token=True).ask("POST", f"/api/v1/{path}", body) == IN, path
        visitor.ask("GET", "/openai/v1/models")
        assert (agent in visitor.said) == (name == "operator"), name


def test_each_text_that_is_looked_for_is_there_to_be_found(world):
    owner = Visitor(world, "owner")
    places = (f"sessions/{world.session.id}/messages/", "runs/", "memories/", "suites/refunds/cases/", "agents/")
    for text, path in zip(MAY_SEE, places, strict=True):
        assert (owner.ask("GET", f"/api/v1/{path}"), text in owner.said) == (IN, True), path
