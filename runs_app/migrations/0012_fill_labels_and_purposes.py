"""Gives the sessions of earlier releases their labels, and marks their replays."""

import json
from itertools import islice
from typing import Any

from django.db import migrations
from django.db.models import Q


def fill_labels(apps: Any, schema_editor: Any) -> None:
    session, label = apps.get_model("sessions_app", "Session"), apps.get_model("sessions_app", "Label")
    rows = []
    for session_id, metadata in session._base_manager.exclude(metadata={}).values_list("id", "metadata").iterator(200):
        scalars = ((key, value) for key, value in metadata.items() if isinstance(value, str | int | float))
        texts = ((key, value if isinstance(value, str) else json.dumps(value)) for key, value in scalars)
        short = islice(((key, value) for key, value in texts if len(key) <= 100 and len(value) <= 200), 100)
        rows += [label(session_id=session_id, key=key, value=value) for key, value in short]
        if len(rows) >= 1000:
            label.objects.bulk_create(rows)
            rows = []
    label.objects.bulk_create(rows)


def mark_replays(apps: Any, schema_editor: Any) -> None:
    sessions = apps.get_model("sessions_app", "Session")._base_manager
    started = apps.get_model("runs_app", "Run").objects.filter(replay_of__isnull=False, retry_of=None)
    sessions.filter(id__in=started.values("session")).update(purpose="replay")
    below = Q(parent__purpose="replay") | Q(parent__source="subagent", parent__parent__purpose="replay")
    sessions.filter(below, source="subagent").update(purpose="replay")
    calls = apps.get_model("runs_app", "ModelCall").objects
    calls.filter(session_id__in=sessions.filter(purpose="replay").values("id")).update(session_purpose="replay")


class Migration(migrations.Migration):
    dependencies = [("runs_app", "0011_end_users"), ("sessions_app", "0006_end_users")]

    operations = [
        migrations.RunPython(fill_labels, migrations.RunPython.noop),
        migrations.RunPython(mark_replays, migrations.RunPython.noop),
    ]
