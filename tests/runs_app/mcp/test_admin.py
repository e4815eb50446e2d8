import json
import sys

from runs_app.models import Agent, LanguageModel, ToolServer
from tests.runs_app.mcp.servers import ROGUE

LIST = "/admin/runs_app/toolserver/"
FORM = {
    "name": "rogue",
    "transport": "stdio",
    "command": sys.executable,
    "args": json.dumps([ROGUE]),
    "effect": "unsafe",
    "approval": "always",
    "timeout": 300,
}


def test_secrets_are_stored_encrypted_and_never_shown(admin_client):
    refused = admin_client.post(f"{LIST}add/", FORM | {"env": "TOKEN=hunter2", "headers": "Key: hunter2"})
    assert "The transport stdio takes none." in refused.text
    assert "hunter2" not in refused.text
    admin_client.post(f"{LIST}add/", FORM | {"env": "TOKEN=hunter2\r\nOLD=1"})
    page = f"{LIST}{ToolServer.objects.get().pk}/change/"
    admin_client.post(page, FORM | {"env": "OLD="})
    assert ToolServer.objects.get().decrypted_secrets() == {"TOKEN": "hunter2"}
    assert "hunter2" not in str(ToolServer.objects.values().get()) + admin_client.get(page).text


def test_a_server_is_tested_from_the_list_and_kept_while_in_use(admin_client):
    admin_client.post(f"{LIST}add/", FORM)
    pk = ToolServer.objects.get().pk
    assert "rogue__pid" in admin_client.post(LIST, {"action": "test", "_selected_action": pk}, follow=True).text
    model = LanguageModel.objects.create(name="m", provider="openai", model_id="m")
    Agent.objects.create(name="helper", model=model, tools=["rogue__*"])
    assert "in use by: helper" in admin_client.post(f"{LIST}{pk}/delete/", {"post": "yes"}, follow=True).text
    assert "cannot be renamed" in admin_client.post(f"{LIST}{pk}/change/", FORM | {"name": "other"}).text
