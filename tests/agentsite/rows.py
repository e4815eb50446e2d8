"""Work for the pages to show, made without a worker."""

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from runs_app.actions import runs, sessions
from runs_app.models import ModelCall, Run, ToolCall
from sessions_app import recording
from sessions_app.changes import changing
from sessions_app.models import Turn

IN_PROCESS = [pytest.mark.django_db, pytest.mark.filterwarnings("ignore:No directory at")]


def client_of(user):
    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    return client


def queries(client, path):
    with CaptureQueriesContext(connection) as made:
        assert client.get(path).status_code == 200
    return len(made)


def queued(user, **about):
    return runs.send(sessions.create(user, about.pop("source", "web"), **about).id, runs.RunRequest("Hello"))


def ended(user, status="completed", reason="answered", at=None, **turn):
    """A run of one turn. Its own cost is far off, as that of a parent with subagents is."""
    run, at = queued(user), at or timezone.now()
    with changing(run.session_id) as change:
        fields = {"run_id": run.id, "model": "small", "agent": "default", "started_at": at} | turn
        made = Turn.objects.create(snapshot=recording.add_snapshot(change), index=0, **fields)
    if made.run_id:
        billed = {name: getattr(made, name) for name in ("model", "agent", "input_tokens", "cost", "run_id")}
        ModelCall.objects.create(
            owner=user, session_id=run.session_id, turn_id=made.id, purpose="turn", at=at, **billed
        )
    over = {"status": status, "end_reason": reason, "detail": "Why", "ready": False}
    Run.objects.filter(id=run.id).update(turn=made, cost=1000, created_at=at, ended_at=at, **over)
    return run


def waiting(user, waiting_for="budget", **about):
    run = queued(user, **about)
    return ToolCall.objects.create(
        session=run.session, run=run, index=3, name="extend_budget", status="waiting", waiting_for=waiting_for
    )


def said(user, *texts, title=""):
    session = sessions.create(user, "web", title=title)
    with changing(session.id) as change:
        for text in texts:
            recording.add_message(change, recording.add_snapshot(change), 0, role="user", text=text)
    return session
