from importlib import import_module
from types import SimpleNamespace

from django.apps import apps
from django.db import connection

MIGRATION = import_module("agentsite.migrations.0002_rename_backend")


def test_a_browser_that_signed_in_to_the_first_release_stays_signed_in(client, owner):
    client.force_login(owner, MIGRATION.OLD)
    assert client.get("/inbox/").status_code == 302
    MIGRATION.rename(apps, SimpleNamespace(connection=connection))
    assert client.get("/inbox/").status_code == 200
