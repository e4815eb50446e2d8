"""Names the author of each input of earlier releases: its session's owner, unless the session serves an end user."""

from typing import Any

from django.contrib.auth import get_user_model
from django.db import migrations
from django.db.models import Exists, OuterRef, Subquery


def fill_authors(apps: Any, schema_editor: Any) -> None:
    runs = apps.get_model("runs_app", "Run").objects
    sessions = apps.get_model("sessions_app", "Session")._base_manager.filter(id=OuterRef("session"), end_user="")
    runs.update(written_by=Subquery(sessions.values(f"owner__{get_user_model().USERNAME_FIELD}")))
    for repeated in ("replay_of", "retry_of"):
        first = runs.filter(id=OuterRef(repeated))
        runs.filter(Exists(first)).update(written_by=Subquery(first.values("written_by")))
    snapshots = apps.get_model("sessions_app", "Snapshot").objects.filter(id=OuterRef("snapshot"))
    writers = snapshots.annotate(name=Subquery(runs.filter(id=OuterRef("run_id")).values("written_by")))
    inputs = apps.get_model("sessions_app", "Message").objects.filter(role="user", automatic=False)
    inputs.update(author=Subquery(writers.values("name")))


class Migration(migrations.Migration):
    dependencies = [("runs_app", "0017_audit_triggers"), ("sessions_app", "0009_projects")]

    operations = [migrations.RunPython(fill_authors, migrations.RunPython.noop)]
