"""definitions/: reading a site as one document, and making it match one."""

import copy
import re

import pytest
from django.test import Client

from runs_app.actions import projects
from runs_app.models import Agent, AgentVersion, AuditEntry, Case, Environment, LanguageModel, ToolServer
from sessions_app.models import Project

HERE = "http://127.0.0.1:9/v1"
MODEL = {"provider": "openai-compatible", "model_id": "m", "base_url": HERE}
HTTP = {"transport": "http", "url": HERE}
OAUTH = {"oauth": True, "oauth_client_id": "c", "oauth_issuer": HERE}
CONTAINS = [{"type": "contains", "text": "x"}]
SITE = {
    "models": {"a": MODEL | {"fallback": "b", "api_key": "hush-1"}, "b": MODEL},
    "tool_servers": {"files": {"transport": "stdio", "command": "true", "env": {"KEY": "hush-2"}}},
    "environments": {"py": {"variables": {"V": "1"}, "secrets": {"S": "hush-3"}}},
    "agents": {
        "boss": {"model": "a", "tools": ["task", "files__*"], "subagents": ["clerk"], "environment": "py"},
        "clerk": {"model": "a", "subagents": ["boss"], "instructions": "File it."},
    },
    "suites": {"s": {"cases": [{"input": "Hi", "checks": CONTAINS}, {"input": "Hi"}, {"name": "n", "input": "Yo"}]}},
}


class Caller:
    def __init__(self, user):
        self.user, self._client = user, Client()
        self._client.force_login(user)

    def dump(self):
        return self._client.get("/api/v1/definitions/").json()

    def apply(self, document, **options):
        """Return the results by name."""
        response = self._post(document | options)
        assert response.status_code == 200, response.json()
        return {each["name"]: each for each in response.json()["results"]}

    def refused(self, document, status=400, **options):
        before, response = stored(), self._post(document | options)
        assert (response.status_code, stored()) == (status, before), response.json()
        return {pointer: " ".join(causes) for pointer, causes in response.json()["error"]["fields"].items()}

    def _post(self, body):
        return self._client.post("/api/v1/definitions/", body, "application/json")


def stored():
    tables = (LanguageModel, ToolServer, Environment, Agent, AgentVersion, Case, AuditEntry)
    return [list(table.objects.order_by("pk").values()) for table in tables]


def outcomes(results):
    return {name: each["outcome"] for name, each in results.items() if each["outcome"] != "unchanged"}


def edited(kind, name, **fields):
    return {kind: {name: copy.deepcopy(SITE[kind][name]) | fields}}


@pytest.fixture
def staff(db, django_user_model):
    caller = Caller(django_user_model.objects.create_user("staff", is_staff=True))
    assert set(outcomes(caller.apply(SITE)).values()) == {"created"}
    return caller


def test_the_same_document_and_its_dump_change_nothing(staff):
    assert list(Agent.objects.values_list("version", flat=True)) == [1, 1]
    dumped = staff.dump()
    assert "hush" not in str(dumped) + str(list(AuditEntry.objects.values()))
    assert [each["field"] for each in dumped.pop("secrets")] == ["api_key", "env.KEY", "secrets.S"]
    assert (dumped["agents"], dumped["suites"]) == (SITE["agents"], SITE["suites"])
    before = stored()
    assert (outcomes(staff.apply(SITE)), outcomes(staff.apply(dumped)), stored()) == ({}, {}, before)


def test_a_dry_run_tells_what_would_change_and_shows_no_secret(staff):
    document = edited("agents", "clerk", instructions="New") | edited("environments", "py", secrets={"S": "hush-4"})
    before, results = stored(), staff.apply(document, dry_run=True)
    assert stored() == before
    assert "hush" not in str(results)
    assert [results["clerk"][side]["instructions"] for side in ("before", "after")] == ["File it.", "New"]
    assert results["py"]["secrets"] == {"secrets.S": "changed"}
    assert staff.apply(document, note="Why") == results
    assert AgentVersion.objects.get(number=2).note == "Why"
    entry = AuditEntry.objects.get(action="environment.changed")
    assert (entry.actor, list(entry.changes["secrets"]["to"]), "hush" in str(entry.changes)) == ("staff", ["S"], False)


def test_a_field_that_is_left_out_gets_its_default_but_secrets_and_the_project_stay(staff):
    project = Project.objects.create(name="p")
    staff.apply({"agents": {"solo": {"model": "a", "project": "p", "network": True, "tools": ["shell"]}}})
    staff.apply({"agents": {"solo": {"model": "a"}}, "models": {"a": MODEL}})
    agent = Agent.objects.get(name="solo")
    assert (agent.network, agent.tools, agent.project, agent.model.fallback) == (False, [], project, None)
    assert agent.model.has_key("hush-1")
    assert staff.apply({"models": {"a": MODEL | {"api_key": None}}})["a"]["secrets"] == {"api_key": "removed"}
    assert Agent.objects.count() == 3


@pytest.mark.parametrize(
    ("kind", "first", "field", "secret"),
    [
        ("models", MODEL | {"api_key": "hush"}, "base_url", "api_key"),
        ("tool_servers", HTTP | {"headers": {"A": "hush"}}, "url", "headers"),
        ("tool_servers", HTTP | OAUTH | {"oauth_client_secret": "hush"}, "oauth_issuer", "oauth_client_secret"),
        ("tool_servers", {"transport": "stdio", "command": "x", "args": [HERE], "env": {"A": "hush"}}, "args", "env"),
    ],
)
def test_a_secret_follows_an_address_to_a_new_host_only_if_it_is_given_again(staff, kind, first, field, secret):
    def at(address, **given):
        kept = {name: value for name, value in first.items() if name != secret}
        return {kind: {"x": kept | {field: [address] if field == "args" else address} | given}}

    staff.apply({kind: {"x": first}})
    assert outcomes(staff.apply(at(f"{HERE}/other"))) == {"x": "changed"}
    for options in ({}, {"draft": True}):
        ((pointer, cause),) = staff.refused(at("http://localhost:9/v1"), **options).items()
        assert pointer == f"/{kind}/x/{field}"
        assert re.match(rf"This would send the stored {secret}(\.A)? to http://localhost:9\. ", cause)
    assert outcomes(staff.apply(at("http://localhost:9/v1", **{secret: first[secret]}))) == {"x": "changed"}


def test_a_key_does_not_follow_a_model_to_another_provider(staff):
    moved = {"provider": "openrouter", "model_id": "m"}
    assert list(staff.refused({"models": {"a": moved}})) == ["/models/a/provider"]
    assert staff.apply({"models": {"a": moved | {"api_key": None}}})["a"]["secrets"] == {"api_key": "removed"}


def test_the_cases_of_missing_runs_are_skipped_when_asked(staff):
    document = {"suites": {"t": {"cases": [{"input": "A"}, {"run": "gone"}, {"input": "B"}]}}}
    for outcome in ("created", "unchanged"):
        result = staff.apply(document, skip_missing_runs=True)["t"]
        assert (result["outcome"], result["skipped_cases"]) == (outcome, 1)
    assert staff.dump()["suites"]["t"] == {"cases": [{"input": "A"}, {"input": "B"}]}


def test_a_model_is_retired_once_its_agents_have_moved(staff):
    agents = {name: fields | {"model": "c"} for name, fields in SITE["agents"].items()}
    staff.apply({"models": {"a": MODEL | {"retired": True}, "c": MODEL}, "agents": agents})
    assert LanguageModel.objects.get(retired=True).name == "a"


def test_every_problem_is_located_and_nothing_is_changed(staff):
    problems = staff.refused(
        {
            "models": {"fine": MODEL, "bad": MODEL | {"context_window": "big"}},
            "environments": {"py": {"variables": {"V": 3.1}}},
            "agents": {
                "boss": {"model": "a", "budget": {"max_turn": 1}},
                "clerk": {"modle": "a"},
                "new": {"model": "bad"},
                "a/b": {"model": "a"},
            },
            "suites": {"s": {"cases": [{"input": "New"}, {"run": "gone"}, {"input": "A", "checks": [*CONTAINS, {}]}]}},
        }
    )
    assert list(problems) == [
        *("/models/bad/context_window", "/environments/py/variables/V", "/agents/a~1b/name"),
        *("/agents/boss/budget/max_turn", "/agents/clerk/modle", "/agents/clerk/model", "/agents/new/model"),
        *("/suites/s/cases/1/run", "/suites/s/cases/2/checks/1"),
    ]
    assert problems["/agents/new/model"] == "It needs models.bad, which cannot be applied."


def test_a_draft_puts_nothing_live_and_is_published_by_the_apply_that_follows(staff):
    document = edited("agents", "clerk", instructions="New", model="c", retired=True)
    document["models"] = {"a": SITE["models"]["a"] | {"model_id": "other", "api_key": "hush-5"}, "c": MODEL}
    results = staff.apply(document, draft=True)
    assert outcomes(results) == {"c": "created", "clerk": "drafted"}
    assert (results["a"]["held_back"], results["clerk"]["held_back"]) == (["model_id", "api_key"], ["retired"])
    clerk = Agent.objects.get(name="clerk")
    assert (clerk.version, clerk.retired, clerk.model.model_id) == (1, False, "m")
    before, again = stored(), staff.apply(document, draft=True)
    assert (outcomes(again), again["clerk"]["version"], stored()) == ({}, 2, before)
    del document["agents"]["clerk"]["retired"]
    assert staff.apply(document)["clerk"]["version"] == 2 == clerk.versions.count()


def test_cases_keep_their_identity_and_go_only_when_asked(staff):
    first, second, named = Case.objects.order_by("created_at", "id").values_list("id", flat=True)
    cases = [{"name": "n", "input": "Reworded"}, {"input": "Hi"}, {"input": "New"}]
    assert staff.apply({"suites": {"s": {"cases": cases}}})["s"]["kept_cases"] == 1
    assert (Case.objects.count(), Case.objects.get(id=named).input) == (4, "Reworded")
    assert outcomes(staff.apply({"suites": {"s": {}}}, delete_cases=True)) == {}
    staff.apply({"suites": {"s": {"cases": cases}}}, delete_cases=True)
    assert [Case.objects.filter(id=each).exists() for each in (first, second, named)] == [False, True, True]


def test_an_editor_has_their_projects_agents_and_suites_and_learns_nothing_else(staff, django_user_model):
    editor = Caller(django_user_model.objects.create_user("editor"))
    projects.set_member(Project.objects.create(name="mine"), editor.user, "editor")
    Project.objects.create(name="theirs")
    staff.apply({"agents": {name: {"model": "a", "project": name} for name in ("mine", "theirs")}})
    own = {"agents": {"mine": {"project": "mine", "model": "b"}}, "suites": {"t": {"project": "mine"}}}
    assert outcomes(editor.apply(own)) == {"mine": "changed", "t": "created"}
    assert {key: value for key, value in editor.dump().items() if value} == own
    for document in (
        edited("models", "a"),
        edited("environments", "py"),
        edited("agents", "clerk"),
        {"agents": {"mine": {"model": "b", "network": True}}},
    ):
        for options in ({}, {"dry_run": True}, {"draft": True}):
            editor.refused(document, 403, **options)
    hidden = editor.refused(
        {"agents": {"theirs": {"project": "mine", "model": "a"}, "x": {"model": "a", "project": "theirs"}}}
    )
    assert list(hidden) == ["/agents/theirs/name", "/agents/x/project"]


def test_agents_that_arrive_together_still_keep_to_their_projects(staff):
    for name in "pq":
        Project.objects.create(name=name)
    agents = {"p": {"model": "a", "project": "p", "subagents": ["q"]}, "q": {"model": "a", "project": "q"}}
    assert list(staff.refused({"agents": agents})) == ["/agents/p/subagents"]
