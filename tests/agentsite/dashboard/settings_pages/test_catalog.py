import pytest

from runs_app.actions import catalog
from runs_app.models import Agent, LanguageModel, Schedule
from tests.agentsite.admin.rows import make_model
from tests.agentsite.dashboard.settings_pages.test_settings import errors, submit
from tests.agentsite.rows import IN_PROCESS, client_of

pytestmark = IN_PROCESS


def test_retiring_a_model_moves_its_agents_and_schedules(staff, agent):
    client, old, new = client_of(staff), agent.model, make_model()
    schedule = Schedule.objects.create(owner=staff, name="Daily", cron="0 9 * * *", agent=agent, model=old, input="Go")
    refused = client.post(f"/settings/models/{old.pk}/retire/")
    assert (refused.status_code, b"the agent default" in refused.content) == (400, True)
    assert client.post(f"/settings/models/{old.pk}/retire/", {"successor": new.pk}).status_code == 204
    assert Agent.objects.get().model == Schedule.objects.get(pk=schedule.pk).model == new
    assert list(client.get("/").context["models"]) == [new]
    client.post(f"/settings/models/{old.pk}/restore/")
    assert old in client.get("/").context["models"]


def test_a_retired_default_agent_is_replaced(staff, agent):
    client_of(staff).post(f"/settings/agents/{agent.pk}/retire/")
    assert catalog.default_agent().name == "default-2"


def test_a_retired_model_is_no_fallback(agent):
    model = make_model(fallback=make_model(retired=True))
    assert [endpoint.name for endpoint in model.endpoints()] == [model.name]


@pytest.mark.parametrize(
    ("ticked", "limited", "stored"), [(["default"], False, ["default"]), ([], True, []), ([], False, None)]
)
def test_the_form_sets_subagents(staff, agent, ticked, limited, stored):
    response = submit(client_of(staff), f"/settings/agents/{agent.pk}/", subagents=ticked, limit_subagents=limited)
    assert response.status_code == 302
    assert Agent.objects.get().subagents == stored


@pytest.mark.parametrize(("typed", "stored"), [('["default"]', ["default"]), ("[]", []), ("null", None)])
def test_the_admin_sets_subagents(admin_client, agent, typed, stored):
    form = {"name": "default", "model": agent.model_id, "subagents": typed}
    response = admin_client.post(f"/admin/runs_app/agent/{agent.pk}/change/", form, headers={"host": "localhost"})
    assert response.status_code == 302
    assert Agent.objects.get().subagents == stored


def test_a_stale_form_undoes_no_change_unseen(staff, agent):
    seen, agent.instructions = agent.revision_id, "Newer"
    catalog.save_agent(agent)
    response = submit(client_of(staff), f"/settings/agents/{agent.pk}/", revision=seen, instructions="Older")
    assert "changed after you opened" in str(errors(response))
    assert Agent.objects.get().instructions == "Newer"


@pytest.mark.parametrize(
    ("state", "moves"),
    [({"last_error": "No such model"}, True), ({"last_error": "Busy", "answered": True}, False), ({}, False)],
)
def test_the_default_leaves_only_a_model_that_failed_without_ever_answering(agent, state, moves):
    LanguageModel.objects.update(**state)
    new = make_model()
    assert Agent.objects.get().model == (new if moves else agent.model)
