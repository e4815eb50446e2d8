import pytest

from runs_app.actions import runs
from runs_app.models import Agent, LanguageModel
from tests.agentsite.admin.rows import make_model, make_session

MODELS, AGENTS = "/admin/runs_app/languagemodel/", "/admin/runs_app/agent/"
FORM = {"name": "mine", "provider": "openai", "model_id": "unused"}
KEY = "sk-a-key-for-the-admin"


def test_a_key_is_stored_kept_and_removed_but_never_shown(staff):
    staff.post(f"{MODELS}add/", FORM | {"api_key": KEY})
    model = LanguageModel.objects.get()
    page = f"{MODELS}{model.pk}/change/"
    for shown in (staff.get(page), staff.get(MODELS), staff.post(page, FORM | {"name": "", "api_key": KEY})):
        assert KEY not in shown.text
        assert model.encrypted_key not in shown.text
    staff.post(page, FORM | {"model_id": "another"})
    changed = LanguageModel.objects.get()
    assert (changed.model_id, changed.endpoint().api_key) == ("another", KEY)
    assert changed.revision != model.revision
    staff.post(page, FORM | {"remove_key": "on"})
    assert LanguageModel.objects.get().encrypted_key == ""


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("api_key", "two words"),
        ("base_url", "ftp://models"),
        ("settings", '{"heat": 1}'),
        ("settings", '{"stop_sequences": ["\\u0000"]}'),
        ("settings", '{"extra_body": {"a": NaN}}'),
    ],
)
def test_bad_input_is_shown_at_its_field(staff, field, value):
    assert list(staff.post(f"{MODELS}add/", FORM | {field: value}).context["adminform"].form.errors) == [field]
    assert not LanguageModel.objects.exists()


def test_an_agent_can_name_only_tools_that_exist(staff):
    form = {"name": "writer", "model": make_model().pk}
    assert "No tool is named" in staff.post(f"{AGENTS}add/", form | {"tools": '["nope"]'}).text
    staff.post(f"{AGENTS}add/", form | {"tools": '["write_file"]'})
    assert Agent.objects.get().tools == ["write_file"]


def test_what_is_in_use_is_not_deleted_and_the_page_says_why(staff):
    session, model = make_session(), make_model()
    run = runs.send(session.id, runs.RunRequest("Hello", model=model))
    refused = staff.post(f"{AGENTS}{session.setup.agent_id}/delete/", {"post": "yes"}, follow=True)
    assert "is in use by: sessions." in refused.text
    assert "in use by a run" in staff.post(f"{MODELS}{model.pk}/delete/", {"post": "yes"}, follow=True).text
    runs.cancel(run.id)
    staff.post(f"{MODELS}{model.pk}/delete/", {"post": "yes"})
    assert not LanguageModel.objects.filter(pk=model.pk).exists()
