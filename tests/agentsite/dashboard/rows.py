"""For the tests that call the views in their own process."""

import io

from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from PIL import Image

from runs_app.actions import catalog, sessions
from runs_app.models import LanguageModel
from sessions_app import recording
from sessions_app.changes import changing


def first_session():
    catalog.save_model(LanguageModel(name="m", provider="openai", model_id="m"))
    return sessions.create(User.objects.get_or_create(username="owner")[0], "web")


def client_of(user):
    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    return client


def talk(session, exchanges):
    with changing(session.id) as change:
        for number in range(exchanges):
            recording.add_message(change, recording.add_snapshot(change), 0, role="user", text=f"Question {number}.")
            turn = recording.open_turn(change, "run", number, model="m", agent="default")
            parts = [{"type": "call", "id": turn.id, "name": "add", "arguments": "{}"}]
            recording.add_message(change, turn.snapshot, 1, role="assistant", text=f"Answer {number}.", parts=parts)
            recording.add_message(change, turn.snapshot, 2, role="tool", tool_call=turn.id, outcome="succeeded")
            recording.close_turn(change, turn, "completed")


def png(width=30):
    Image.new("RGB", (width, 20), "teal").save(data := io.BytesIO(), "png")
    return data.getvalue()


def queries(client, url):
    with CaptureQueriesContext(connection) as seen:
        assert client.get(url).status_code == 200
    return len(seen)
