import re

import pytest
from django.core import checks
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from agentsite import environment
from runs_app import encryption
from runs_app.models import Agent, LanguageModel
from tests.support.processes import CHECKOUT


def findings(**options):
    return {f"{found.id}: {found.msg}" for found in checks.run_checks(tags=["agentsite"], **options)}


def test_the_deployment_check_is_clean_behind_tls(make_site):
    site = make_site(serve=False, AGENTSITE_URL="https://agents.example.com", AGENTSITE_SECRET_KEY="0a1b2c3d" * 8)
    assert "no issues" in site.command("check", "--deploy", "--database", "default", "--fail-level", "WARNING")


@pytest.mark.parametrize(
    ("variable", "value", "words"),
    [
        ("AGENTSITE_LEASE_SECOND", "5", "Did you mean AGENTSITE_LEASE_SECONDS?"),
        ("AGENTSITE_DATABASE_URL", "postgres://db/site", "Did you mean DATABASE_URL?"),
        ("AGENTSITE_URL", "https://example.com/agents/", "has a path"),
        ("AGENTSITE_ALLOWED_HOSTS", "fine.example,https://wrong.example", "https://wrong.example"),
        ("OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:4318", "the extra `otel`"),
    ],
)
def test_a_variable_that_will_not_do_what_was_meant_is_named(monkeypatch, variable, value, words):
    before = findings()
    monkeypatch.setenv(variable, value)
    (found,) = findings() - before
    assert variable.removesuffix("_ENDPOINT") in found
    assert words in found


@pytest.mark.parametrize(
    ("setting", "value", "variable"),
    [
        ("SECRET_KEY", "short", "AGENTSITE_SECRET_KEY"),
        ("AGENTSITE_METRICS_TOKEN", "short", "AGENTSITE_METRICS_TOKEN"),
        ("AGENTSITE_SHELL_PATHS", ["/usr", "~no-such-user/tools"], "AGENTSITE_SHELL_PATHS"),
        ("DEBUG", True, "AGENTSITE_DEBUG"),
        ("AGENTSITE_UNSANDBOXED_SHELL", True, "AGENTSITE_UNSANDBOXED_SHELL"),
    ],
)
def test_a_risky_setting_is_a_warning_that_names_its_variable(settings, setting, value, variable):
    before = findings(include_deployment_checks=True)
    setattr(settings, setting, value)
    (found,) = findings(include_deployment_checks=True) - before
    assert re.match(rf"agentsite\.W\d+: {variable} ", found)


def test_the_variables_of_other_programs_are_left_alone(monkeypatch):
    before = findings()
    for name in ("COMMAND", "TEST_ANYTHING", "PORT", "PORT_8000_TCP_ADDR", "SERVICE_HOST", "WEB_SERVICE_PORT_HTTP"):
        monkeypatch.setenv(f"AGENTSITE_{name}", "x")
    assert findings() == before


def test_a_changed_key_and_a_missing_tool_are_found_in_the_database(db, settings):
    before = findings(databases=["default"])
    model = LanguageModel.objects.create(name="locked", provider="openai", encrypted_key=encryption.encrypt("sk-1"))
    Agent.objects.create(name="handy", model=model, tools=["read_file", "gone"])
    settings.SECRET_KEY = "another " * 8
    key, tool = sorted(findings(databases=["default"]) - before)
    assert "AGENTSITE_SECRET_KEY is not the key that encrypted the secrets of the model locked" in key
    assert tool.endswith("The agent handy has tools that no module in AGENTSITE_MODULES registers: gone.")


def test_the_checks_do_not_stop_the_first_migration(db):
    with connection.cursor() as cursor:
        cursor.execute(f"ALTER TABLE {LanguageModel._meta.db_table} RENAME TO not_made_yet")
    assert findings(databases=["default"]) == findings()


@pytest.mark.parametrize(
    ("read", "value"),
    [
        (environment.flag, "maybe"),
        (environment.origin, "https://ada:hunter2@example.com"),
        (lambda name: environment.choice(name, "plain", "json"), "xml"),
        (lambda name: environment.networks(name, []), "proxy.internal"),
    ],
)
def test_a_value_that_cannot_be_used_is_refused_by_name(monkeypatch, read, value):
    monkeypatch.setenv("SOME_SETTING", value)
    with pytest.raises(ImproperlyConfigured, match=r"^SOME_SETTING must (?!.*hunter2)"):
        read("SOME_SETTING")


def test_the_manual_lists_every_setting_and_no_other():
    pages = "".join((CHECKOUT / f"docs/{name}.md").read_text() for name in ("settings", "limits", "shell", "sign-in"))
    listed = set(re.findall(r"[` ](AGENTSITE_\w+[A-Z])[`=]", pages))
    assert listed == {name for name in environment.READ if name.startswith("AGENTSITE_")}
