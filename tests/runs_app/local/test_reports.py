import json

import pytest

from runs_app.local.model import inspect

pytestmark = pytest.mark.usefixtures("extra")


def test_the_window_and_the_abilities_are_read_from_the_folder(folder):
    assert inspect(str(folder)) == {"context_window": None, "capabilities": []}
    (folder / "config.json").write_text(json.dumps({"max_position_embeddings": 8192}))
    (folder / "chat_template.jinja").write_text("{% if tools %}{% endif %}<think>")
    assert inspect(str(folder)) == {"context_window": 8192, "capabilities": ["tools", "thinking"]}


@pytest.mark.parametrize("config", ["", "[]"])
def test_a_damaged_folder_reports_nothing(folder, config):
    (folder / "config.json").write_text(config)
    assert inspect(str(folder)) is None


def test_a_run_says_that_its_model_is_loading(site, api, session, folder):
    run = api.ask(session, "Hi", model=site.new_model("local", model_id=str(folder), base_url=None))
    assert "cannot be loaded" in run["detail"]
    waits = [event["data"]["message"] for event in api.events(session) if event["type"] == "model.waiting"]
    assert waits == [f"{folder} is loading on this machine."]
