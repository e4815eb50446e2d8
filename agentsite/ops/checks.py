"""System checks for settings that load, but that will not do what the operator meant.

Most are warnings, since the site still works. A value that cannot be used at all is refused in `environment`.
"""

import difflib
import logging
import os
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks
from django.db import DatabaseError, connection
from django.db.models import IntegerField

from agentsite import environment as env
from agentsite.auth.sso import claims
from agentsite.conf import app_settings
from runs_app import encryption
from runs_app.models import Agent, Environment, LanguageModel, Repository, ToolServer, Webhook
from runs_app.models.tool_servers import unserved
from runs_app.tools.registry import TOOLS
from sessions_app.users import User

logger = logging.getLogger(__name__)

Find = Callable[[], Iterator[str]]

TAG = "agentsite"
USER_FIELDS = {"username", "is_active", "is_staff", "is_superuser", "groups", "user_permissions"}
KEY_LENGTH, TOKEN_LENGTH = 50, 20
MAKE_ONE = "`openssl rand -hex 32` makes a good one."
# The client's, those of test harnesses, and those that Kubernetes sets for services whose names start with agentsite.
NOT_SETTINGS = re.compile(r"AGENTSITE_(TOKEN|COMMAND|TEST_.*|(.*_)?(SERVICE_(HOST|PORT.*)|PORT(_\d+_.*)?))")


def log_findings() -> None:
    """At a process's start, in the format of its log."""
    for finding in checks.run_checks(tags=[TAG], databases=["default"]):
        logger.warning("%s (%s)", finding.msg, finding.id)


def _warns(number: int, *, deploy: bool = False, reads_database: bool = False) -> Callable[[Find], Find]:
    def register(find: Find) -> Find:
        def check(databases: Any = None, **options: Any) -> list[checks.CheckMessage]:
            if reads_database and not databases:
                return []
            try:
                return [checks.Warning(text, id=f"{TAG}.W{number:03}") for text in find()]
            except DatabaseError:  # `migrate` runs the checks before it has made the tables and columns.
                return []

        checks.register(check, TAG, deploy=deploy)
        return find

    return register


@_warns(1)
def unknown_variables() -> Iterator[str]:
    if not app_settings.AGENTSITE_STANDALONE:  # The project's own settings may read any variable.
        return
    known = {name.removeprefix("AGENTSITE_"): name for name in env.READ}
    for name in sorted(os.environ.keys() - env.READ):
        if name.startswith("AGENTSITE_") and not NOT_SETTINGS.fullmatch(name):
            close = difflib.get_close_matches(name.removeprefix("AGENTSITE_"), known, 1)
            yield f"{name} is not a setting, and is ignored." + (f" Did you mean {known[close[0]]}?" if close else "")


@_warns(2)
def generated_key() -> Iterator[str]:
    if (
        connection.vendor == "postgresql"
        and "AGENTSITE_SECRET_KEY" in env.READ
        and not env.text("AGENTSITE_SECRET_KEY")
    ):
        yield (
            "AGENTSITE_SECRET_KEY is not set, so another machine or a new container will make another key, and cannot "
            f"read the secrets in PostgreSQL. Set it to the contents of {app_settings.AGENTSITE_HOME / 'secret_key'}."
        )


@_warns(3)
def short_secrets() -> Iterator[str]:
    if len(settings.SECRET_KEY) < KEY_LENGTH:
        yield f"AGENTSITE_SECRET_KEY has fewer than {KEY_LENGTH} characters. {MAKE_ONE}"
    if 0 < len(app_settings.AGENTSITE_METRICS_TOKEN) < TOKEN_LENGTH:
        yield f"AGENTSITE_METRICS_TOKEN has fewer than {TOKEN_LENGTH} characters. {MAKE_ONE}"


@_warns(4)
def addresses() -> Iterator[str]:
    if (url := env.url("AGENTSITE_URL", "http", "https")) and (url.path.strip("/") or url.query or url.fragment):
        yield "AGENTSITE_URL has a path, which is ignored. The site must be served at the root of its host."
    for host in env.names("AGENTSITE_ALLOWED_HOSTS"):
        if not re.fullmatch(r"\*|[\w.-]+|\[[\w:.]+\]", host):
            yield f"AGENTSITE_ALLOWED_HOSTS has {host!r}, which matches nothing. Give a bare name, or .example.com."


@_warns(5)
def shell_paths() -> Iterator[str]:
    for name in app_settings.AGENTSITE_SHELL_PATHS:
        if not os.access(os.path.expanduser(name), os.F_OK):  # noqa: PTH111 - pathlib raises for an unknown user
            yield f"AGENTSITE_SHELL_PATHS has {name}, which does not exist on this machine."


@_warns(6)
def tracing() -> Iterator[str]:
    if env.wants_traces() and not app_settings.AGENTSITE_TRACING:
        yield "An OTEL_EXPORTER_OTLP endpoint is set, but no spans are sent without the extra `otel`."
    protocol = env.text("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL") or env.text("OTEL_EXPORTER_OTLP_PROTOCOL")
    if app_settings.AGENTSITE_TRACING and protocol not in ("", "http/protobuf"):
        yield f"OTEL_EXPORTER_OTLP_PROTOCOL asks for {protocol}, but spans are sent as http/protobuf."


@_warns(7, reads_database=True)
def unreadable_secrets() -> Iterator[str]:
    stored = {f"the model {name}": [key] for name, key in LanguageModel.objects.values_list("name", "encrypted_key")}
    for name, variables, headers in ToolServer.objects.values_list("name", "encrypted_env", "encrypted_headers"):
        stored[f"the tool server {name}"] = [*variables.values(), *headers.values()]
    for name, by_name in Environment.objects.values_list("name", "encrypted_secrets"):
        stored[f"the environment {name}"] = list(by_name.values())
    stored |= {
        f"the repository {name}": [key] for name, key in Repository.objects.values_list("name", "encrypted_secret")
    }
    stored["a webhook"] = list(Webhook.objects.values_list("encrypted_secret", flat=True))
    if lost := [owner for owner, secrets in stored.items() if not all(map(_can_read, secrets))]:
        yield (
            f"AGENTSITE_SECRET_KEY is not the key that encrypted the secrets of {', '.join(lost)}. "
            "Put the earlier key back, or enter those secrets again."
        )


@_warns(8, reads_database=True)
def missing_tools() -> Iterator[str]:
    for agent, tools in Agent.objects.values_list("name", "tools"):
        if missing := unserved([name for name in tools if name not in TOOLS]):
            yield f"The agent {agent} has tools that no module in AGENTSITE_MODULES registers: {', '.join(missing)}."


@_warns(9, deploy=True)
def exposure() -> Iterator[str]:
    if not settings.SESSION_COOKIE_SECURE:
        yield "AGENTSITE_URL is not an https:// address. Setting one also answers Django's warnings about TLS."
    if settings.DEBUG:
        yield "AGENTSITE_DEBUG is on, which shows settings and source code to anyone who causes an error."
    if app_settings.AGENTSITE_UNSANDBOXED_SHELL:
        yield "AGENTSITE_UNSANDBOXED_SHELL is on, so any user who approves a command can read the site's keys."


@_warns(10)
def database_backend() -> Iterator[str]:
    if connection.vendor == "postgresql" and not hasattr(connection, "limit_idling"):
        yield (
            "DATABASES uses Django's own backend, so a tool's connections cannot be taken back at its timeout, and a "
            "frozen process keeps its locks. Take the entry from agentsite.environment.database."
        )


@_warns(11)
def signing_in() -> Iterator[str]:
    issuer = urlsplit(app_settings.AGENTSITE_OIDC_ISSUER)
    if bool(issuer.netloc) != bool(app_settings.AGENTSITE_OIDC_CLIENT_ID):
        yield "Single sign-on needs both AGENTSITE_OIDC_ISSUER and AGENTSITE_OIDC_CLIENT_ID."
    if issuer.scheme == "http" and issuer.hostname not in ("localhost", "127.0.0.1", "::1"):
        yield "AGENTSITE_OIDC_ISSUER is not an https:// address, so anyone on the way can sign in as anyone."
    if app_settings.AGENTSITE_DISABLE_PASSWORDS and not issuer.netloc:
        yield "AGENTSITE_DISABLE_PASSWORDS is on without single sign-on, so only links sign anybody in."
    for rule in app_settings.AGENTSITE_OIDC_PROJECT_GROUPS:
        if not claims.project_rule(rule):
            yield f"AGENTSITE_OIDC_PROJECT_GROUPS has {rule!r}, which is ignored. Write GROUP=PROJECT:ROLE."


@_warns(12)
def email_links() -> Iterator[str]:
    if app_settings.AGENTSITE_SEND_EMAIL and not app_settings.AGENTSITE_URL:
        yield "Email is on without AGENTSITE_URL, so its links work only on this machine."


@checks.register(TAG, checks.Tags.models)
def project_requirements(**options: Any) -> list[checks.CheckMessage]:
    """Report what a project that mounts the apps lacks."""
    missing = sorted(USER_FIELDS - {field.name for field in User._meta.get_fields()})
    is_immediate = connection.settings_dict["OPTIONS"].get("transaction_mode", "").upper() == "IMMEDIATE"
    fits = connection.vendor == "postgresql" or (connection.vendor == "sqlite" and is_immediate)
    requirements = [
        (not missing, f"AUTH_USER_MODEL lacks {', '.join(missing)}. Derive it from AbstractUser."),
        (isinstance(User._meta.pk, IntegerField), "AUTH_USER_MODEL needs an integer primary key."),
        (fits, "The default database must be PostgreSQL, or SQLite with the option transaction_mode IMMEDIATE."),
        (settings.USE_TZ, "USE_TZ must be on."),
    ]
    return [checks.Error(text, id=f"{TAG}.E{n:03}") for n, (met, text) in enumerate(requirements, 1) if not met]


def _can_read(secret: str) -> bool:
    try:
        encryption.decrypt(secret)
    except ValueError:
        return False
    return True
