"""Walks the API, the dashboard and the admin: each action leaves one entry, with its actor and no secret."""

import pytest
from django.apps import apps
from django.contrib import admin

from agentsite.auth import users
from runs_app.models import AuditEntry
from tests.agentsite.audit.trail import Api, recorded, superuser
from tests.agentsite.dashboard.settings_pages.test_settings import submit
from tests.agentsite.rows import IN_PROCESS, client_of, said, waiting

pytestmark = [*IN_PROCESS, pytest.mark.usefixtures("agent")]

MARK = "MARKED"
KEYED_URL = f"https://example.com/{MARK}-path?key={MARK}-query"

# For each noun: its route, its table, a body that makes one, and a change.
DEFINITIONS = {
    "model": (
        "models",
        "runs_app.LanguageModel",
        {"name": "it", "provider": "openai-compatible", "model_id": "m", "api_key": f"{MARK}-1"}
        | {"base_url": "https://example.com/v1", "settings": {"extra_body": {"auth": MARK}}},
        {"api_key": f"{MARK}-2"},
    ),
    "agent": (
        "agents",
        "runs_app.Agent",
        {"name": "it", "model": "small", "settings": {"extra_body": {"auth": MARK}}},
        {"instructions": f"Read https://ada:{MARK}@example.com/?key={MARK}"},
    ),
    "tool_server": (
        "tool-servers",
        "runs_app.ToolServer",
        {"name": "it", "transport": "stdio", "command": "unused", "args": [f"--key={MARK}"], "env": {"KEY": MARK}},
        {"transport": "http", "command": "", "args": [], "env": {"KEY": None}, "url": KEYED_URL}
        | {"headers": {"X-Key": MARK}},
    ),
    "environment": (
        "environments",
        "runs_app.Environment",
        {"name": "it", "setup": f"login {MARK}", "variables": {"A": MARK}, "secrets": {"B": f"{MARK}-first"}},
        {"secrets": {"B": f"{MARK}-second"}},
    ),
    "repository": (
        "repositories",
        "runs_app.Repository",
        {"name": "it", "url": "https://example.com/a.git", "secret": f"{MARK}-1"},
        {"secret": f"{MARK}-2", "users": ["root"]},
    ),
    "webhook": ("webhooks", "runs_app.Webhook", {"url": KEYED_URL, "events": ["run.ended"]}, {"url": f"{KEYED_URL}2"}),
    "skill": ("skills", "runs_app.Skill", {"name": "it", "description": "Does", "body": "So"}, {"body": "Not so"}),
    "schedule": (
        "schedules",
        "runs_app.Schedule",
        {"name": "it", "cron": "0 9 * * *", "input": "Go", "agent": "default"},
        {"paused": True},
    ),
    "end_user_allowance": ("end-user-allowances", "runs_app.EndUserAllowance", {"end_user": "c1"}, {"daily_cost": 1}),
    "project": ("projects", "sessions_app.Project", {"name": "it"}, {"daily_cost": 1}),
    "suite": ("suites", "runs_app.Suite", {"name": "it"}, {"name": "it"}),
}


@pytest.fixture
def root():
    return superuser()


def everything():
    return str(list(AuditEntry.objects.values()))


def make(api, noun):
    """Return the new row, and its path in the API."""
    route, table, body, _ = DEFINITIONS[noun]
    with recorded(f"root {noun}.created"):
        made = api.ok("POST", f"{route}/", **body)
    key = "id" if noun in ("webhook", "schedule", "end_user_allowance") else "name"
    return apps.get_model(table).objects.get(**{key: made[key]}), f"{route}/{made[key]}/"


@pytest.mark.parametrize("noun", DEFINITIONS)
def test_a_definition_in_the_api_and_the_admin(root, noun):
    api, client, (route, _, body, change) = Api(root), client_of(root), DEFINITIONS[noun]
    _, path = make(api, noun)
    with recorded(*[f"root {noun}.changed"] * (noun != "suite"), f"root {noun}.deleted"):
        assert api.send("POST", f"{route}/", **body, unknown=1).status_code == 400
        for _ in range(2):
            api.ok("PATCH", path, **change)
        assert [api.send("DELETE", path).status_code for _ in range(2)] == [204, 404]
    row, _ = make(api, noun)
    with recorded(f"root {noun}.deleted"):
        for _ in range(2):
            client.post(f"/admin/{row._meta.app_label}/{row._meta.model_name}/{row.pk}/delete/", {"post": "yes"})
    assert MARK not in everything()
    assert "gAAAA" not in everything()  # Nor is one there encrypted.


@pytest.mark.parametrize(
    ("noun", "change"),
    [
        ("model", {"api_key": f"{MARK}-3"}),
        ("agent", {"instructions": "Be brief."}),
        ("tool_server", {"timeout": 7}),
        ("environment", {"setup": f"other {MARK}"}),
        ("repository", {"branch_prefix": "bot/"}),
        ("webhook", {"active": False}),
        ("schedule", {"input": "Stop"}),
    ],
)
def test_a_definition_in_the_settings(root, noun, change):
    row, _ = make(Api(root), noun)
    client, page = client_of(root), f"/settings/{DEFINITIONS[noun][0]}/{row.pk}/"
    with recorded(f"root {noun}.changed", f"root {noun}.deleted"):
        assert [submit(client, page, **change).status_code for _ in range(2)] == [302, 302]
        assert [client.post(f"{page}delete/").status_code for _ in range(2)] == [204, 404]
    assert MARK not in everything()


def test_the_admin_deletes_nothing_except_through_an_action(root, rf):
    """Django's own deletion would leave no entry."""
    request = rf.get("/")
    request.user = root
    deleting = [type(page) for page in admin.site._registry.values() if page.has_delete_permission(request)]
    assert len(deleting) > len(DEFINITIONS)
    for method in ("delete_model", "delete_queryset"):
        assert [page for page in deleting if getattr(page, method) is getattr(admin.ModelAdmin, method)] == []


def test_tokens_and_keys_that_the_site_makes_stay_out(root):
    api = Api(root)
    _, path = make(api, "webhook")
    with recorded("root webhook.changed", "root end_user_token.created root/c1", "root end_user_token.revoked root/c1"):
        secret = api.ok("POST", f"{path}rotate/")["secret"]
        token = api.ok("POST", "end-user-tokens/", end_user="c1", agents=["default"], context={"key": MARK})["token"]
        for _ in range(2):
            api.ok("POST", "end-user-tokens/revoke/", end_user="c1")
    assert not any(part in everything() for part in (secret[6:18], token[3:15], api.token[:12], MARK))


def test_versions_members_and_shares(root):
    api, session, _ = Api(root), said(root), users.create("bob")
    make(api, "project")
    with recorded("root agent.drafted default", "root agent.published default"):
        number = api.ok("POST", "agents/default/versions/", instructions="Be brief.")["version"]
        for _ in range(2):
            api.ok("POST", "agents/default/publish/", version=number)
    for noun, path in [("member", "projects/it/members/bob/"), ("share", f"sessions/{session.id}/shares/bob/")]:
        with recorded(*(f"root {noun}.{verb}" for verb in ("added", "changed", "removed"))):
            for role in ("viewer", "viewer", "operator"):
                api.ok("PUT", path, role=role)
            for _ in range(2):
                api.send("DELETE", path)


def test_a_decision_in_the_api_and_on_a_page(root):
    api, client, first, second = Api(root), client_of(root), waiting(root), waiting(root)
    with recorded(f"root call.decided {first.id}", f"root call.decided {second.id}"):
        for _ in range(2):
            api.send("POST", f"tool-calls/{first.id}/decide/", decision="deny", text=MARK)
        for _ in range(2):
            client.post(f"/calls/{second.id}/decide/", {"decision": "deny", "waiting_for": "budget"})
    assert MARK not in everything()


def test_each_export(root, other):
    session = said(root, "Hello")
    client, stranger, head = client_of(root), client_of(other), type(session).objects.get().head_id
    for noun, kind, path in [
        ("session", "jsonl", "/api/v1/sessions/ID/export/"),
        ("session", "markdown", "/api/v1/sessions/ID/export/?format=markdown"),
        ("workspace", "tar.gz", "/api/v1/sessions/ID/archive/"),
        ("workspace", "patch", f"/api/v1/sessions/ID/diff/?from={head}"),
        ("workspace", "zip", "/sessions/ID/workspace/zip/"),
        ("workspace", "patch", f"/sessions/ID/changes/patch/?from={head}&to={head}"),
    ]:
        with recorded(f"root {noun}.exported {session.id}") as entries:
            statuses = [each.get(path.replace("ID", session.id)).status_code for each in (stranger, client, client)]
        assert (statuses, entries[0].changes["format"]) == ([404, 200, 200], kind)


def test_another_protocol_names_its_caller(root):
    client = Api(root).client
    made = client.post("/openai/v1/responses", {"model": "default", "input": "Hi", "background": True}, format="json")
    with recorded(f"root response.deleted {made.json()['id']}"):
        for _ in range(2):
            client.delete(f"/openai/v1/responses/{made.json()['id']}")


def test_a_deletion_names_who_did_it_and_keeps_nothing_of_what_was_said(root):
    api, client = Api(root), client_of(root)
    one, two, three = (said(root, MARK, title=MARK).id for _ in range(3))
    with recorded(*(f"root session.deleted {key}" for key in (one, two, three)), "root memory.deleted"):
        memory = api.ok("POST", "memories/", text=MARK)["id"]
        for _ in range(2):
            api.send("DELETE", f"sessions/{one}/")
            client.post(f"/sessions/{two}/delete/")
            client.post(f"/admin/sessions_app/session/{three}/delete/", {"post": "yes"})
            api.send("DELETE", f"memories/{memory}/")
    end_user = Api(token=api.ok("POST", "end-user-tokens/", end_user="c1", agents=["default"])["token"])
    with recorded("root/c1 session.deleted"):
        end_user.ok("DELETE", f"sessions/{end_user.ok('POST', 'sessions/', title=MARK)['id']}/")
    assert MARK not in everything()


def test_an_action_whose_entry_cannot_be_stored_does_not_happen(root, monkeypatch):
    api, session = Api(root), said(root)
    row, path = make(api, "webhook")
    monkeypatch.setattr(AuditEntry, "save", lambda *args, **options: 1 / 0)
    for method, route in [("DELETE", path), ("DELETE", f"sessions/{session.id}/"), ("POST", "tokens/")]:
        with pytest.raises(ZeroDivisionError):
            api.send(method, route)
    assert api.ok("GET", path)["id"] == row.id
    assert api.ok("GET", f"sessions/{session.id}/")["id"] == session.id
    assert len(api.ok("GET", "tokens/")["results"]) == 1
