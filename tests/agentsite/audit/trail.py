"""Clients for each interface, and what a block of a test adds to the audit trail."""

from contextlib import contextmanager

from django.contrib.auth.models import User
from rest_framework.test import APIClient

from agentsite.auth import tokens
from runs_app.models import AuditEntry


def superuser(name="root"):
    return User.objects.create(username=name, is_staff=True, is_superuser=True)


class Api:
    """The REST API in this process, with a user's new token or with a given one."""

    def __init__(self, user=None, token=None):
        self.token = token or tokens.create(user)[0]
        self.client = APIClient(headers={"host": "localhost", "authorization": f"Bearer {self.token}"})

    def send(self, method, path, **body):
        return getattr(self.client, method.lower())(f"/api/v1/{path}", body or None, format="json")

    def ok(self, method, path, **body):
        response = self.send(method, path, **body)
        assert response.status_code < 300, response.text
        return response.getvalue() if response.streaming else response.content and response.json()


@contextmanager
def recorded(*expected):
    """Assert that the block adds just these entries, each as "ACTOR ACTION" or "ACTOR ACTION TARGET".

    The actor "-" stands for none. Yields a list that holds the entries afterwards.
    """
    known, added = AuditEntry.objects.count(), []
    yield added
    added += AuditEntry.objects.order_by("id")[known:]
    found = [f"{entry.actor or '-'} {entry.action} {entry.target}" for entry in added]
    assert len(found) == len(expected), found
    assert [
        " ".join(line.split(" ")[: len(short.split(" "))]) for line, short in zip(found, expected, strict=True)
    ] == [*expected]
