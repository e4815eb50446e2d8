from django.contrib.auth.models import User

from runs_app import access
from runs_app.actions.run_requests import RunRequest
from runs_app.models import validators


def test_a_requests_schemas_are_checked_once_however_it_is_passed_on(monkeypatch):
    checked = []
    monkeypatch.setattr(validators.checks, "schema_faults", lambda schema: checked.append(schema) or "")
    tool = {"name": "paint", "description": "", "parameters": {"type": "object"}}
    options = RunRequest("", output_schema={"type": "string"}, client_tools=[tool])
    owner = User(username="ada")

    own = options.sent_by(owner).with_input("Hi", [], "steer")
    customers = options.with_input("Ho", [], "queue").sent_by(access.EndUser(owner, "kim", ("shop",), {"cart": 1}))
    assert len(checked) == 2
    assert (options.input, options.author, own.input, own.on_busy, own.author) == ("", None, "Hi", "steer", owner)
    assert customers.options() == own.options() | {"context": {"cart": 1}, "token_agents": ["shop"]}


def test_what_a_replay_added_to_a_runs_options_cannot_be_asked_for_again():
    stored = {"instructions": "Be brief.", "isolated": True, "taken_over": True}
    assert RunRequest("Hi", **RunRequest.askable(stored)).options() == {"instructions": "Be brief."}
