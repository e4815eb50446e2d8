"""Every route and method, as each kind of person. No answer holds a key or shows a stranger the owner's work."""

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.contrib.contenttypes.models import ContentType
from django.core import serializers
from django.urls import URLResolver, get_resolver, resolve, reverse

from runs_app.models import Run
from tests.agentsite.api import routes
from tests.agentsite.api.rights import ADMIN, IN, SIGN_IN, WITHOUT_PROJECT
from tests.agentsite.api.routes import METHODS
from tests.agentsite.api.visitors import TABLES, Visitor, walk, walk_as_end_users
from tests.agentsite.api.world import PRIVATE, a_world

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:No directory at")]


@pytest.fixture
def world(db, settings, tmp_path):
    with a_world(settings, tmp_path) as world:
        yield world


def patterns(resolver=None, prefix=""):
    """Each route of the URL configuration, spelt as `resolve(...).route` spells it."""
    for entry in (resolver or get_resolver()).url_patterns:
        route = URLResolver._join_route(prefix, str(entry.pattern))
        yield from patterns(entry, route) if isinstance(entry, URLResolver) else [(route, entry)]


def test_no_route_is_left_out(world):
    paths = [path for table in (*TABLES.values(), routes.PROTOCOLS) for path in table]
    known = {resolve(path.format(**vars(world)).partition("?")[0]).route for path in paths}
    assert {route for route, _ in patterns() if not route.startswith("admin/")} == known


@pytest.mark.parametrize("table", TABLES)
def test_each_route_lets_in_just_those_whom_it_should(world, table, caplog):
    visitors = {name: Visitor(world, name, by_token=table == "api") for name in WITHOUT_PROJECT}
    wrong = list(walk(TABLES[table], visitors.values()))
    for template, rules in TABLES[table].items():
        path = template.format(**vars(world))
        is_for_staff = all(rule.expects(WITHOUT_PROJECT["staff"]) == IN for rule in rules.values())
        for method in set(METHODS) - rules.keys():
            if (found := visitors["staff" if is_for_staff else "owner"].ask(method, path)) != 405:
                wrong.append(f"{method} {template} has no rule, and gave {found}")
        assert visitors["outsider"].ask("OPTIONS", path) in (IN, SIGN_IN, 403, 404, 405), template
    assert not wrong, "\n".join(wrong)
    assert not [key for key in world.keys if key in caplog.text]


def test_an_end_user_gets_only_the_routes_that_are_named_and_only_for_their_own(world):
    User.objects.filter(username="owner").update(is_staff=True, is_superuser=True)
    assert list(walk_as_end_users(world, kim=True, lee=False)) == []


def test_an_end_users_token_opens_no_page(world):
    User.objects.filter(username="owner").update(is_staff=True, is_superuser=True)
    kim = Visitor(world, "kim", by_token=True)
    pages = {
        path.format(**vars(world)): rules for table in ("pages", "settings") for path, rules in TABLES[table].items()
    }
    for path, methods in (pages | dict.fromkeys(admin_paths(), ("GET",))).items():
        assert {kim.ask(method, path) for method in methods} == {SIGN_IN}, path


def test_the_other_protocols_take_a_token_and_no_cookie(world):
    for path, method in routes.PROTOCOLS.items():
        assert {Visitor(world, name).ask(method, path) for name in ("nobody", "staff")} == {SIGN_IN}, path
        for name in ("outsider", "lee"):
            assert (visitor := Visitor(world, name, by_token=True)).ask(method, path) != SIGN_IN, path
            assert PRIVATE not in visitor.said


def admin_paths():
    user_type = ContentType.objects.get(model="user").pk
    rows = {table._meta.label_lower.replace(".", "/"): table.objects.first() for table in apps.get_models()}
    for route, entry in patterns():
        if route.startswith("admin/") and entry.name not in ("login", "logout"):
            row = rows.get("/".join(route.split("/")[1:3]))
            key = str(row.pk) if row else "1"
            given = {
                "object_id": key,
                "id": key,
                "app_label": "runs_app",
                "content_type_id": user_type,
                "verb": "cancel",
            }
            if entry.name:
                yield reverse(f"admin:{entry.name}", kwargs={n: given[n] for n in entry.pattern.regex.groupindex})
            else:
                yield "/" + route.replace("<path:object_id>", key).replace("(?P<url>.*)$", "anything")


def test_only_staff_get_into_the_admin(world):
    nobody, outsider, reviewer, owner, staff = (Visitor(world, name) for name in WITHOUT_PROJECT)
    paths = list(admin_paths())
    assert len(paths) > 5 * len(admin.site._registry)
    for path in paths:
        for visitor, method in ((nobody, "GET"), (outsider, "GET"), (reviewer, "POST"), (owner, "POST")):
            assert visitor.ask(method, path) == ADMIN.expects(visitor.standings), path
        assert staff.ask("GET", path) in (IN, 403, 404, 405), path


def test_a_reviewer_by_way_of_a_group_reads_as_any_other(world):
    group = Group.objects.create(name="Reviewers")
    group.permissions.set(world.users["reviewer"].user_permissions.all())
    world.users["outsider"].groups.add(group)
    client = Visitor(world, "outsider").client
    assert PRIVATE in client.get(f"/sessions/{world.session.id}/").text


def test_an_id_in_a_form_or_a_query_opens_nothing_of_anothers(world):
    outsider = Visitor(world, "outsider")
    own = outsider.client.post("/api/v1/sessions/", {}, "application/json").json()["id"]
    theirs = world.turn.snapshot_id
    for path in (
        *(f"/api/v1/sessions/{own}/{tail}?snapshot={theirs}" for tail in ("messages/", "files/", "files/notes.txt")),
        *(f"/api/v1/{query}={world.session.id}" for query in ("sessions/?parent", "tool-calls/?session")),
        f"/api/v1/tool-calls/?run={world.replay.id}",
        *(f"/sessions/{own}/{tail}?snapshot={theirs}&path=notes.txt" for tail in ("", "compare/", "workspace/view/")),
        *(
            f"/sessions/{own}/{tail}"
            for tail in (f"earlier/{theirs}/", f"later/{theirs}/{theirs}/", f"tree/?a={theirs}")
        ),
    ):
        outsider.ask("GET", path)
    for tail in ("rewind/", "branch/", "fork/", "resend/", "tree/rewind/"):
        response = outsider.client.post(f"/sessions/{own}/{tail}", {"snapshot": theirs, "input": "Hi"})
        assert response.status_code in (400, 404), tail
    outsider.client.post("/overview/bulk/", {"verb": "cancel", "run": world.queued_run.id})
    assert Run.objects.get(id=world.queued_run.id).status == "queued"


def test_a_form_that_is_refused_does_not_show_its_secret_again(world):
    staff, secret = Visitor(world, "staff"), world.keys[0]
    form = {"api_key": f"{secret} x", "env": secret, "headers": f"Bad Name: {secret}", "name": "", "transport": "http"}
    for path in (
        *(f"/settings/models/{world.model.pk}/", "/settings/tool-servers/new/", "/models/connect/"),
        *(f"/models/{world.model.pk}/key/", "/admin/runs_app/languagemodel/add/", "/admin/runs_app/toolserver/add/"),
    ):
        assert staff.ask("POST", path, form) in (IN, 400)
    for path, body in (
        ("models/usual/", {"api_key": f"{secret} x"}),
        ("models/usual/", {"api_key": [secret]}),
        ("tool-servers/remote/", {"headers": {"Key": f"{secret}\n"}}),
        ("tool-servers/program/", {"env": {"KEY": [secret]}}),
        ("tool-servers/program/", {"env": f"KEY={secret}"}),
    ):
        response = staff.client.patch(f"/api/v1/{path}", body, "application/json")
        assert (response.status_code, secret in response.text) == (400, False), body


def test_the_database_holds_no_key_or_token_in_the_clear(world):
    stored = "".join(serializers.serialize("json", table.objects.all()) for table in apps.get_models())
    assert PRIVATE in stored
    assert not [key for key in world.keys if key in stored]
