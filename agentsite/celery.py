"""The entry point of `celery -A agentsite`."""

import os
from typing import Any

import django
from celery import signals
from django.apps import apps

from runs_app.celery import app

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "agentsite.settings")
app.set_default()  # So that a `shared_task` of your own is sent through it.


@signals.import_modules.connect
def prepare_worker(sender: Any, **_: Any) -> None:
    """Set Django up and add the bootstep, before a worker imports its tasks."""
    if sender is app and not apps.ready:
        django.setup()
        from agentsite.server.bootstep import RunWorker  # noqa: PLC0415 - it imports models

        app.steps["worker"].add(RunWorker)


__all__ = ["app"]
