import pytest


@pytest.fixture
def owner(db, django_user_model):
    """A user on this process's own database, which has a model and an agent."""
    from runs_app.actions import catalog  # noqa: PLC0415 - pytest may load this file before Django is set up.
    from runs_app.models import Agent, LanguageModel  # noqa: PLC0415

    model = catalog.save_model(LanguageModel(name="m", provider="openai", model_id="m"))
    catalog.save_agent(Agent(name="a", model=model))
    return django_user_model.objects.create(username="ada")
