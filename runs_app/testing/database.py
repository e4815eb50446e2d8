"""Setting up Django and a test database, unless a test runner has done so."""

import atexit
import os
import shutil
import sys
import tempfile
from functools import cache
from pathlib import Path
from unittest import mock

import django
from django.apps import apps
from django.conf import ENVIRONMENT_VARIABLE
from django.core import mail
from django.core.exceptions import ImproperlyConfigured
from django.db import connection, connections
from django.test.utils import setup_databases, teardown_databases


@cache
def setup() -> None:
    """Set up Django and a test database, once in a process. The site's own database is never used.

    The other helpers call this. Call it yourself, in conftest.py, if a module of tools imports Django models.
    """
    if hasattr(mail, "outbox"):  # Django's runner and pytest-django make this, and a test database too.
        return
    if apps.ready and "pytest_django.plugin" in sys.modules:  # It will, once it has loaded conftest.py.
        return
    folder = Path(tempfile.mkdtemp(prefix="agentsite-test-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    scratch = {"AGENTSITE_HOME": str(folder), "DATABASE_URL": "", "REDIS_URL": ""}
    if not apps.ready:
        module = os.environ.get(ENVIRONMENT_VARIABLE) or "agentsite.settings"
        with mock.patch.dict(os.environ, scratch | {ENVIRONMENT_VARIABLE: module}):
            django.setup()
    for each in connections.all():
        if each.vendor == "sqlite":
            each.settings_dict["TEST"]["NAME"] = str(folder / f"test-{each.alias}.sqlite3")
    made = setup_databases(verbosity=0, interactive=False, serialized_aliases=set())
    atexit.register(teardown_databases, made, verbosity=0)


def require_commits() -> None:
    """Tools and the worker use connections of their own, so they see only what is committed to a shared database."""
    if connection.in_atomic_block:
        raise ImproperlyConfigured(
            "runs_app.testing cannot work inside a transaction. "
            "Use @pytest.mark.django_db(transaction=True), or Django's TransactionTestCase."
        )
    if connection.vendor == "sqlite" and connection.is_in_memory_db():  # type: ignore[attr-defined]
        raise ImproperlyConfigured(
            'runs_app.testing needs SQLite in a file. Set DATABASES["default"]["TEST"] = {"NAME": "test.sqlite3"}.'
        )
