"""Versions, drafts and publishing."""

import threading

import pytest
from django.db import connection

from runs_app.actions import catalog, sessions, versions
from runs_app.engine import plan
from runs_app.models import Agent, AuditEntry, Run

AGENT, VERSIONS, PUBLISH = "agents/default/", "agents/default/versions/", "agents/default/publish/"


def history(admin, *fields):
    return [tuple(row[name] for name in fields) for row in admin("GET", VERSIONS)["results"]]


def add_model(admin, name):
    admin("POST", "models/", name=name, provider="openai", model_id="unused")


def test_each_change_is_a_version_with_its_author_and_note(admin):
    assert admin("PATCH", AGENT, instructions="Be brief.", note="Too wordy")["version"] == 2
    assert admin("PATCH", AGENT, instructions="Be brief.", retired=True)["version"] == 2
    assert history(admin, "version", "author", "note", "live") == [
        (1, None, "", False),
        (2, "staff", "Too wordy", True),
    ]
    assert admin("GET", "agents/default/diff/", **{"from": 1}) == {
        "from": 1,
        "to": 2,
        "changes": {"instructions": {"from": "", "to": "Be brief."}},
    }
    admin.refused(404, "GET", f"{VERSIONS}3/")
    admin.refused(404, "GET", "agents/default/diff/", to=10**30)


def test_each_request_makes_a_draft_while_the_form_and_apply_reuse_one(admin, agent):
    whole = admin("GET", f"{VERSIONS}1/")["definition"]
    for number, body in enumerate([{"instructions": "New"}, {"instructions": "New", "note": "Again"}, whole], 2):
        draft = admin("POST", VERSIONS, 201, **body)
        assert (draft["version"], draft["draft"], draft["note"]) == (number, True, body.get("note", ""))
    assert [versions.draft(agent, changes).number for changes in ({"instructions": "New"}, {})] == [2, 1]


def test_a_draft_goes_live_only_when_published(admin):
    draft = admin("POST", VERSIONS, 201, instructions="New", tools=["read_file"])
    assert draft == admin("GET", f"{VERSIONS}2/")
    assert admin("GET", AGENT)["instructions"] == ""
    assert admin("PATCH", AGENT, recall=False)["version"] == 3
    assert "Version 3 has gone live" in admin.refused(409, "POST", PUBLISH, version=2, replacing=1)
    for _ in range(2):
        live = admin("POST", PUBLISH, version=2, replacing=3)
    assert live == admin("GET", AGENT) == live | draft["definition"] | {"version": 2, "revision": draft["revision"]}
    assert admin("POST", PUBLISH, version=1)["tools"] == []
    assert history(admin, "live", "draft") == [(True, False), (False, False), (False, False)]
    entries = AuditEntry.objects.filter(target="default").order_by("id")
    assert [entry.action for entry in entries] == ["agent.drafted", "agent.changed", *["agent.published"] * 2]
    assert (entries.last().actor, entries.last().changes["version"]) == ("staff", {"from": 2, "to": 1})


def test_a_draft_is_validated_as_an_agent_is(admin):
    for body, cause in [
        ({"tools": ["nothing"]}, "No tool is named 'nothing'"),
        ({"budget": {"max_cost": 1}}, "max_cost needs prices"),
        ({"subagents": ["nobody"]}, "No agent is named 'nobody'"),
        ({"name": "other"}, "not part of a version"),
        ({"instructions": "x", "note": "x" * 2001}, "at most 2,000"),
    ]:
        assert cause in admin.refused(400, "POST", VERSIONS, **body)
    assert "has no version 2" in admin.refused(400, "POST", PUBLISH, version=2)


@pytest.fixture
def rich_past(admin):
    """Version 2 names a model, an environment, a subagent, a skill and a tool server, and the live one none of them."""
    add_model(admin, "old")
    admin("POST", "environments/", name="old")
    admin("POST", "agents/", name="old", model="small")
    admin("POST", "skills/", name="old", description="Old.", body="Old.")
    admin("POST", "tool-servers/", name="old", transport="stdio", command="unused")
    admin("PATCH", AGENT, model="old", environment="old", subagents=["old"], skills=["old"], tools=["old__*"])
    admin("POST", PUBLISH, version=1)


def test_renames_break_no_version_and_a_namesake_inherits_none(admin, rich_past):
    for kind in ("models", "environments", "agents", "skills"):
        admin("PATCH", f"{kind}/old/", name="new")
    add_model(admin, "old")
    admin("POST", "agents/", name="old", model="small")
    admin("PATCH", AGENT, name="main")
    live = admin("POST", "agents/main/publish/", version=2)
    assert live == live | {
        "name": "main",
        "model": "new",
        "environment": "new",
        "subagents": ["new"],
        "skills": ["new"],
    }
    assert admin("PATCH", "agents/main/", model="new")["version"] == 2


@pytest.mark.parametrize(
    ("method", "kind", "cause", "can_be_pinned"),
    [
        ("DELETE", "models", "The model old has been deleted", False),
        ("PATCH", "models", "The model old is retired", False),
        ("DELETE", "environments", "The environment old has been deleted", False),
        ("DELETE", "agents", "The subagent old has been deleted", True),
        ("PATCH", "agents", "The subagent old is retired", True),
        ("DELETE", "skills", "The skill old has been deleted", True),
        ("DELETE", "tool-servers", "No tool is named 'old__*'", True),
    ],
)
def test_a_version_that_needs_what_is_gone_says_so(admin, rich_past, method, kind, cause, can_be_pinned):
    admin(method, f"{kind}/old/", **{"retired": True} if method == "PATCH" else {})
    assert f"Version 2 cannot go live. {cause}" in admin.refused(400, "POST", PUBLISH, version=2)
    assert admin("GET", f"{VERSIONS}2/")["definition"]["subagents"] == ["old"]
    assert cause.replace("'", "&#x27;") in admin.client.get(f"/{VERSIONS}2/").text
    admin("POST", "sessions/", 201 if can_be_pinned else 400, agent_version=2)


def test_a_pinned_session_keeps_its_model_from_being_deleted(admin, rich_past):
    assert admin("POST", "sessions/", agent_version=2)["model"] == "old"
    assert "pinned" in admin.refused(409, "DELETE", "models/old/")


def test_only_a_pin_to_another_version_costs_a_query(agent, owner, django_assert_num_queries):
    versions.draft(agent, {"budget": {"max_turns": 3}})
    for number, queries in ((None, 1), (1, 1), (2, 2)):
        run = Run(session=sessions.create(owner, "api", agent_version=number))
        with django_assert_num_queries(queries):
            assert (plan.for_run(run).budget.max_turns == 3) == (number == 2)


def test_a_models_key_is_audited_without_its_value(admin):
    for key in ("sk-first", "sk-first", ""):
        admin("PATCH", "models/small/", api_key=key)
    changes = [entry.changes for entry in AuditEntry.objects.filter(action="model.changed").order_by("id")]
    assert changes == [{"api_key": {"from": False, "to": True}}, {"api_key": {"from": True, "to": False}}]


@pytest.mark.django_db(transaction=True)
def test_saves_and_drafts_at_once_get_a_number_each(agent):
    start = threading.Barrier(6)

    def change(number):
        stale = Agent.objects.get()
        stale.instructions = f"Text {number}"
        start.wait()
        try:
            catalog.save_agent(stale) if number % 2 else versions.draft(stale, {"instructions": "One draft"})
        finally:
            connection.close()

    threads = [threading.Thread(target=change, args=(number,)) for number in range(6)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    agent.refresh_from_db()
    found = list(versions.history(agent))
    assert [version.number for version in found] == [1, 2, 3, 4, 5]
    assert [version.definition["instructions"] for version in found if version.is_live] == [agent.instructions]
