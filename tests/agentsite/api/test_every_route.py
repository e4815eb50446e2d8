"""Every route and method, as each kind of person. No answer holds a key or shows a stranger the owner's work."""

from itertools import product

import pytest
from django.apps import apps
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.contrib.contenttypes.models import ContentType
from django.core import serializers
from django.test import Client
from django.urls import URLResolver, get_resolver, resolve, reverse

from agentsite.dashboard.settings_pages.views import SECTIONS
from runs_app.models import EndUserToken, Run, ToolCall
from tests.agentsite.api import routes
from tests.agentsite.api.routes import ADMIN, IN, METHODS, SIGN_IN, Rule
from tests.agentsite.api.world import PRIVATE, a_world, undone

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore:No directory at")]


@pytest.fixture
def world(db, settings, tmp_path):
    with a_world(settings, tmp_path) as world:
        yield world


def settings_routes():
    for slug, section in SECTIONS.items():
        listing, touching, row = routes.SETTINGS[slug]
        yield f"/settings/{slug}/", {"GET": listing}
        if section.new:
            yield f"/settings/{slug}/new/", {"GET": listing, "POST": listing}
        if section.editable:
            yield f"/settings/{slug}/{row}/", {"GET": touching, "POST": touching}
        for verb in section.verbs:
            yield f"/settings/{slug}/{row}/{verb}/", {"POST": touching}


TABLES = {
    "api": {f"/api/v1/{path}": rules for path, rules in routes.API.items()},
    "open": routes.OPEN,
    "pages": routes.PAGES,
    "settings": dict(settings_routes()),
}


def patterns(resolver=None, prefix=""):
    """Each route of the URL configuration, spelt as `resolve(...).route` spells it."""
    for entry in (resolver or get_resolver()).url_patterns:
        route = URLResolver._join_route(prefix, str(entry.pattern))
        yield from patterns(entry, route) if isinstance(entry, URLResolver) else [(route, entry)]


class Visitor:
    def __init__(self, world, name, by_token=False):
        self.world, self.name, self.client = world, name, Client(headers={"host": "localhost"})
        if name != "nobody" and by_token:
            self.client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {world.tokens[name]}"
        elif name != "nobody":
            self.client.force_login(world.users[name])
        self.cookies = self.client.cookies.output(attrs=[], header="", sep=";")

    def ask(self, method, path, form=None):
        """What came of it, in the words of a Rule. Its effects are undone."""
        self.client.cookies.load(self.cookies)
        with undone():
            response = self.client.post(path, form) if form else self.client.generic(method, path)
            endless = response.streaming and response.is_async
            said = f"{response.headers} {response.cookies} {b'' if endless else response.getvalue()}"
        where = f"{method} {path} as {self.name}"
        assert not [key for key in self.world.keys if key in said], where
        assert self.name not in ("nobody", "outsider") or PRIVATE not in said, where
        self.said, status = said, response.status_code
        if status == 401 or "/login/?next=" in response.get("Location", ""):
            return SIGN_IN
        return IN if status < 400 or status in (400, 409) else status


def test_no_route_is_left_out(world):
    paths = [path for table in (*TABLES.values(), routes.PROTOCOLS) for path in table]
    known = {resolve(path.format(**vars(world)).partition("?")[0]).route for path in paths}
    assert {route for route, _ in patterns() if not route.startswith("admin/")} == known


@pytest.mark.parametrize("table", TABLES)
def test_each_route_lets_in_just_those_whom_it_should(world, table, caplog):
    visitors = Rule(*(Visitor(world, name, by_token=table == "api") for name in Rule._fields))
    wrong, forms = [], {"redeliver": {"delivery": world.delivery.id}}
    for template, rules in TABLES[table].items():
        path = template.format(**vars(world))
        form = forms.get(path.split("/")[-2])
        for method, rule in rules.items():
            if (found := Rule(*(visitor.ask(method, path, form) for visitor in visitors))) != rule:
                wrong.append(f"{method} {template}: {found}")
        insider = visitors.staff if all(rule.staff == IN for rule in rules.values()) else visitors.owner
        for method in set(METHODS) - rules.keys():
            if (found := insider.ask(method, path)) != 405:
                wrong.append(f"{method} {template} has no rule, and gave {found}")
        assert visitors.outsider.ask("OPTIONS", path) in (IN, SIGN_IN, 403, 404, 405), template
    assert not wrong, "\n".join(wrong)
    assert not [key for key in world.keys if key in caplog.text]


def test_an_end_user_gets_only_the_routes_that_are_named_and_only_for_their_own(world):
    User.objects.filter(username="owner").update(is_staff=True, is_superuser=True)
    ToolCall.objects.update(session=world.session, run=world.run, waiting_for="answer")
    EndUserToken.objects.update(write_state=True)
    kim, lee = (Visitor(world, name, by_token=True) for name in ("kim", "lee"))
    wrong = []
    for template, method in product(routes.API, METHODS):
        path, named = f"/api/v1/{template}".format(**vars(world)), template in routes.END_USERS[method].split()
        expected = (IN, 404 if "{" in template else IN) if named else (403, 403)
        if (found := (kim.ask(method, path), lee.ask(method, path))) != expected or PRIVATE in lee.said:
            wrong.append(f"{method} {template}: {found}")
    assert wrong == []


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
    nobody, outsider, reviewer, owner, staff = (Visitor(world, name) for name in Rule._fields)
    paths = list(admin_paths())
    assert len(paths) > 5 * len(admin.site._registry)
    for path in paths:
        for visitor, method in ((nobody, "GET"), (outsider, "GET"), (reviewer, "POST"), (owner, "POST")):
            assert visitor.ask(method, path) == getattr(ADMIN, visitor.name), path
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
        assert staff.ask("POST", path, form) == IN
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
