import pytest

from tests.runs_app.mcp.servers import ROGUE, Registered, stdio
from tests.support.probes import unique

HTTP = {"transport": "http", "command": None, "args": [], "url": "http://tools.invalid/mcp"}


def test_only_staff_see_or_change_servers(outsider, rogue):
    for method, path in [
        *[(method, "tool-servers/") for method in ("GET", "POST")],
        *[(method, rogue.path) for method in ("GET", "PATCH", "DELETE")],
        ("GET", f"{rogue.path}tools/"),
    ]:
        outsider.refused(403, method, path)


def test_a_new_server_is_unsafe_and_its_secrets_are_never_read_back(api):
    made = api.post("tool-servers/", name=unique(), **stdio(ROGUE), env={"A": "hunter2", "B": "hunter2"})
    assert (made["effect"], made["approval"], made["env_names"]) == ("unsafe", "always", ["A", "B"])
    assert api.patch(f"tool-servers/{made['name']}/", env={"A": None, "C": "hunter2"})["env_names"] == ["B", "C"]
    assert "hunter2" not in str(api.rows("tool-servers/"))


@pytest.mark.parametrize(
    ("fields", "culprit"),
    [
        ({"name": "two__parts"}, "name"),
        ({"command": None}, "command"),
        ({"url": "http://tools.invalid/"}, "url"),
        ({"env": {"A=hunter2": "x"}}, "env"),
        ({"env": {"A": 1}}, "env"),
        ({"headers": {"A": "hunter2"}}, "headers"),
        (HTTP | {"headers": {"A": "hunter2\r\nB: c"}}, "headers"),
        (HTTP | {"url": "http://me:hunter2@tools.invalid/"}, "url"),
        ({"effect": "transactional"}, "effect"),
        ({"overrides": {"pid": {"approval": ["never"]}}}, "overrides"),
        ({"timeout": 0}, "timeout"),
    ],
)
def test_a_bad_definition_is_refused_without_quoting_a_secret(api, fields, culprit):
    error = api.refused(400, "POST", "tool-servers/", {"name": unique(), **stdio(ROGUE), **fields})
    assert list(error["fields"]) == [culprit]
    assert "hunter2" not in str(error)


def test_a_server_in_use_is_neither_deleted_nor_renamed(api, rogue):
    assert rogue.agent in api.refused(409, "DELETE", rogue.path)["message"]
    assert rogue.agent in api.refused(400, "PATCH", rogue.path, {"name": unique()})["message"]
    api.delete(f"agents/{rogue.agent}/")
    api.delete(rogue.path)
    error = api.refused(400, "POST", "agents/", {"name": unique(), "model": "chat", "tools": [f"{rogue.name}__*"]})
    assert "No tool is named" in error["message"]


def test_listing_the_tools_says_why_a_server_cannot_be_used(api, rogue_http):
    complaint = stdio("-c", "import os; exit('Bad key ' + os.environ['KEY'])") | {"env": {"KEY": "hunter2"}}
    for fields, cause in [
        (complaint, "Bad key [secret]"),
        ({"transport": "stdio", "command": "/no/such/program"}, "/no/such/program cannot be started"),
        (stdio(ROGUE) | {"directory": "/no/such/folder"}, "/no/such/folder"),
        ({"transport": "http", "url": f"{rogue_http.root}/locked"}, "answered with HTTP 401"),
    ]:
        error = api.refused(409, "GET", f"{Registered(api, **fields).path}tools/")
        assert error["code"] == "unreachable"
        assert cause in error["message"]


def test_everyone_can_list_the_python_tools(outsider):
    tools = {tool["name"]: tool for tool in outsider.rows("tools/")}
    assert tools["add"]["schema"]["required"] == ["a", "b"]
    assert (tools["unsafe"]["effect"], tools["ask_once"]["approval"]) == ("unsafe", "once")
    assert tools["ask_over_100"]["approval"] == "conditional"
