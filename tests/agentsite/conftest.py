"""This file loads before Django is set up, so it looks its models up by name."""

import pytest
from django.apps import apps


def create(label, **fields):
    return apps.get_model(label).objects.create(**fields)


@pytest.fixture
def agent(db):
    model = create("runs_app.LanguageModel", name="small", provider="openai", model_id="unused")
    return create("runs_app.Agent", name="default", model=model)


@pytest.fixture
def owner(agent):
    return create("auth.User", username="owner")


@pytest.fixture
def other(agent):
    return create("auth.User", username="other")


@pytest.fixture
def staff(agent):
    return create("auth.User", username="staff", is_staff=True)


@pytest.fixture
def reviewer(agent):
    user = create("auth.User", username="reviewer")
    user.user_permissions.add(apps.get_model("auth.Permission").objects.get(codename="review_session"))
    return user
