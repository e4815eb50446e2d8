import pytest

from runs_app.actions import catalog
from runs_app.models import Agent, LanguageModel


@pytest.fixture
def owner(db, django_user_model):
    """A user on this process's own database, which has a model and an agent."""
    model = catalog.save_model(LanguageModel(name="m", provider="openai", model_id="m"))
    catalog.save_agent(Agent(name="a", model=model))
    return django_user_model.objects.create(username="ada")
