import pytest
from django.apps import apps

from tests.runs_app.builtin_tools.steps import FILE_TOOLS


@pytest.fixture(scope="package")
def agent(api):
    return api.new_agent(tools=[*FILE_TOOLS, "task", "ask_user", "unsafe", "whoami", "explode", "ask_always"])


@pytest.fixture
def session(api, agent):
    return api.new_session(agent=agent)


@pytest.fixture
def owner(db, django_user_model):
    """A user on this process's own database, which has a model and no agent yet."""
    apps.get_model("runs_app.LanguageModel")(name="m", provider="openai", model_id="m").save()
    return django_user_model.objects.create(username="ada")
