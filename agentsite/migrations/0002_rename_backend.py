"""Keeps browsers signed in: a browser session names the authentication backend, which has moved."""

from typing import Any

from django.contrib.auth import BACKEND_SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import migrations

OLD, NEW = "agentsite.sign_in.PatientBackend", "agentsite.auth.backends.ThrottledBackend"


def rename(apps: Any, schema_editor: Any) -> None:
    store, rows = SessionStore(), apps.get_model("sessions", "Session").objects.using(schema_editor.connection.alias)
    for key, signed in list(rows.values_list("pk", "session_data")):
        if (data := store.decode(signed)).get(BACKEND_SESSION_KEY) == OLD:
            rows.filter(pk=key).update(session_data=store.encode(data | {BACKEND_SESSION_KEY: NEW}))


class Migration(migrations.Migration):
    dependencies = [("agentsite", "0001_initial"), ("sessions", "0001_initial")]
    operations = [migrations.RunPython(rename, migrations.RunPython.noop)]
