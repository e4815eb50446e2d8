import pytest
from django.apps import apps
from django.test import Client


class Caller:
    """Sends requests to this process's API as one user."""

    def __init__(self, user):
        self.user, self.client = user, Client()
        self.client.force_login(user)

    def __call__(self, method, path, status=None, /, **body):
        send = getattr(self.client, method.lower())
        response = send(f"/api/v1/{path}", body, **{} if method == "GET" else {"content_type": "application/json"})
        assert response.status_code == status if status else response.status_code < 300, response.content
        return response.json() if response.content else None

    def refused(self, status, method, path, /, **body):
        return self(method, path, status, **body)["error"]["message"]


@pytest.fixture
def admin(staff):
    return Caller(staff)


@pytest.fixture
def project(agent):
    return apps.get_model("sessions_app.Project").objects.create(name="shop")


@pytest.fixture
def member(project, django_user_model):
    """Makes a user with a role in the project, or with none."""

    def member(role):
        user = django_user_model.objects.create(username=role or "outsider")
        if role:
            project.memberships.create(user=user, role=role)
        return Caller(user)

    return member
