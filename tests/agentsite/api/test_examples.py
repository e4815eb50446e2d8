"""Every curl and Python example of the README and docs/, run as it is written. Only outside addresses are replaced."""

import ast
import asyncio
import json
import re
from functools import partial
from types import SimpleNamespace

import pytest
from django.contrib.auth.models import User
from django.db import transaction

from runs_app.models import AuditEntry
from tests.agentsite.api import examples
from tests.agentsite.api.examples import curl, python
from tests.support.scripts import call, script
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.any_database]

CURL = {
    *("README", "automation", "changes", "environments", "long-runs", "mcp", "repositories", "rules"),
    *("structured-output", "trajectories", "workspace", "audit", "evaluations", "teams"),
}
PYTHON = {
    "README",
    "api",
    "audit",
    "automation",
    "hooks",
    "mcp-server",
    "openai",
    "product",
    "shell",
    "tools",
    "testing",
    "django",
    "support-example",
}  # The last three have tests of their own.


@pytest.fixture
def bash(showroom, tmp_path):
    return partial(examples.run_in_bash, showroom, tmp_path)


def with_local_addresses(blocks, address):
    text = re.sub(r"https://[\w.]*example\.com", address, "".join(blocks))
    assert set(re.findall(r"https?://([^:/]+)", text)) <= {"127.0.0.1"}
    return text


def test_no_page_with_an_example_is_left_out():
    assert {page for page in examples.PAGES if curl(page)} == CURL
    assert {page for page in examples.PAGES if examples.blocks(page, "python")} == PYTHON


def test_the_readme_streams_an_answer(bash):
    last = bash("".join(curl("README"))).rpartition("data: ")[2]
    assert json.loads(last)["data"]["output"] == "ok"


def test_the_python_client_prints_an_answer(showroom, monkeypatch, capsys):
    for name, value in {"SITE": showroom.url, "TOKEN": showroom.api.token, "NO_PROXY": "*"}.items():
        monkeypatch.setenv(name, value)
    exec(python("api"), {})
    assert capsys.readouterr().out == "completed ok\n"


def test_a_run_is_held_to_a_schema(showroom, bash):
    run = json.loads(bash("".join(curl("structured-output")), SESSION=showroom.api.new_session()["id"]))
    assert showroom.api.wait_for(run)["end_reason"] == "invalid_output"  # This model only ever says "ok".


def test_the_mcp_client_goes_on_in_one_session(showroom, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "*")
    source, names = python("mcp-server").replace("http://127.0.0.1:8000", showroom.url), {"token": showroom.api.token}
    asyncio.run(eval(compile(source, "mcp-server.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names))
    assert showroom.api.texts(names["session"]) == ["Plan a trip to Oslo.", "ok", "Make it shorter.", "ok"]


def test_openais_client_goes_on_from_a_response(showroom, monkeypatch, capsys):
    monkeypatch.setenv("NO_PROXY", "*")
    showroom.api.new_agent(name="support")
    names = {"TOKEN": showroom.api.token}
    exec(python("openai").replace("http://localhost:8000", showroom.url), names)
    names["client"].close()
    assert capsys.readouterr().out == "ok\n"


def test_a_schedule_is_made_paused_and_run_and_its_webhook_is_verified(showroom, bash, receiver):
    api = showroom.api
    first = api.post("schedules/", name="First", cron="0 0 1 1 *", agent="default", input="Hi")
    printed = bash(with_local_addresses(curl("automation"), receiver.url), ID=first["id"])
    made, first = api.rows("schedules/")
    api.delete(f"schedules/{made['id']}/")
    assert (made["time_zone"], first["paused"]) == ("Europe/Lisbon", True)
    assert api.wait_for(api.rows(f"sessions/{first['last_session']}/runs/")[0])["output"] == "ok"

    run = api.ask(api.new_session(), "Hi")
    wait_until(lambda: receiver.bodies(run["id"]))
    headers, body = next(request for request in receiver.requests if run["id"] in request[1])
    names = {"secret": re.search(r'whsec_[^"]+', printed)[0], "request": SimpleNamespace(body=body, headers=headers)}
    exec(python("automation"), names)
    assert names["event"]["data"] == run


def test_a_goal_is_started_and_a_user_is_capped(showroom, bash, probe):
    api, session = showroom.api, showroom.api.new_session()
    api.ask(session, script(call("ask_always", probe=probe)))  # The goal waits behind it: this model never gets done.
    bash("".join(curl("long-runs")), ID=session["id"])
    assert api.rows(f"sessions/{session['id']}/runs/")[-1]["mode"] == "goal"
    assert api.get("allowances/bob/")["concurrent_runs"] == 3


def test_tool_servers_are_registered_listed_and_given_to_an_agent(showroom, bash, receiver):
    printed = bash(with_local_addresses(curl("mcp"), receiver.url))
    tools = showroom.api.get("agents/default/")["tools"]
    showroom.api.patch("agents/default/", tools=[], approvals={})
    assert '"name":"time__add"' in printed
    assert tools == ["read_file", "time__*", "tickets__search"]


def test_an_environment_and_a_skill_are_added(showroom, bash, tmp_path):
    api, site = showroom.api, {"AGENTSITE_URL": showroom.url, "AGENTSITE_TOKEN": showroom.api.token}
    api.new_agent(name="coder")
    bash("".join(curl("environments")), **site)
    assert (api.get("agents/coder/")["environment"], api.get("environments/python/")["secret_names"]) == (
        "python",
        ["TEST_API_KEY"],
    )
    (tmp_path / "SKILL.md").write_text("---\nname: tidy\ndescription: Tidies up.\n---\nPut things away.\n")
    assert json.loads(bash("".join(curl("rules")), **site))["description"] == "Tidies up."
    api.delete("skills/tidy/")


def test_a_repository_is_cloned_and_pushed_to(showroom, bash, tmp_path):
    api, session = showroom.api, showroom.api.new_session()
    bash("git init -qb main shop && git -C shop -c user.name=a -c user.email=a@example.com commit -qm A --allow-empty")
    text = "".join(curl("repositories")).replace("https://example.com/team/shop.git", (tmp_path / "shop").as_uri())
    cloning, push = text.replace('"secret": "TOKEN", ', "").rstrip().rsplit("\n", 1)
    bash(cloning, ID=session["id"])
    api.wait_for(api.rows(f"sessions/{session['id']}/runs/")[0], "completed")
    api.request("PUT", f"sessions/{session['id']}/files/a.txt", content=b"a")
    api.wait_for(json.loads(bash(f"{cloning.splitlines()[0]}\n{push}", ID=session["id"])), "completed")
    assert bash("git -C shop log --format=%s agent/fix-totals") == "Round totals once\nA\n"


def test_a_folder_is_uploaded_and_a_forks_change_is_merged_and_applied(showroom, bash, tmp_path):
    api, session = showroom.api, showroom.api.new_session()
    bash(
        "mkdir project && echo one > project/a.txt && cp project/a.txt .\n" + "".join(curl("workspace")),
        ID=session["id"],
    )
    start, fork = api.session(session)["head"], api.fork(session)
    edited = api.request("PUT", f"sessions/{fork['id']}/files/a.txt", content=b"two\n").json()["snapshot"]
    helper, diff, merge = curl("changes")
    bash(helper + merge.replace("SNAPSHOT", edited) + diff, SESSION=session["id"], SNAPSHOT=start)
    assert (tmp_path / "a.txt").read_text() == "two\n"


def test_a_session_is_exported_and_imported(showroom, bash):
    api, session = showroom.api, showroom.api.new_session()
    api.ask(session, "Olá")
    copy = json.loads(bash("".join(curl("trajectories")), ID=session["id"]))
    assert (copy["source"], api.texts(copy)) == ("import", ["Olá", "ok"])


def test_a_project_gets_a_member_and_an_agent_and_a_change_of_rights_is_in_the_trail(showroom, bash):
    api, site = showroom.api, {"AGENTSITE_URL": showroom.url, "AGENTSITE_TOKEN": showroom.api.token}
    bob = showroom.user("bob")
    api.new_agent(name="helpdesk")
    bash("".join(curl("teams")), **site)
    assert bob.new_session(agent="helpdesk")["project"] == "support"
    api.patch("users/bob/", email="bob@example.com")
    newest = json.loads(bash("".join(curl("audit")), **site))["results"][0]
    assert (newest["actor"], newest["changes"]["email"]["to"]) == ("ada", "bob@example.com")


def test_a_projects_own_view_leaves_an_entry(db, rf):
    names = {"transaction": transaction}
    exec(python("audit"), names)
    request = rf.post("/")
    request.user = User.objects.create(username="ada")
    names["refund"](request, "A1")
    entries = AuditEntry.objects.filter(action="order.refunded")
    assert list(entries.values_list("actor", "target", "changes")) == [("ada", "A1", {"amount": 20})]


def test_the_good_answers_become_a_suite_on_which_a_draft_is_evaluated(showroom, bash):
    api, site = showroom.api, {"AGENTSITE_URL": showroom.url, "AGENTSITE_TOKEN": showroom.api.token}
    run = api.ask(api.new_session(agent=(agent := api.new_agent())), "Hi")
    api.post(f"runs/{run['id']}/feedback/", score=1)
    api.post(f"agents/{agent}/versions/", instructions="Be brief.")
    text = "".join(curl("evaluations")).replace("support", agent)  # Another example has an agent of that name.
    bash(f'PATH="$PWD/.venv/bin:$PATH"\n{text}', **site)
    (evaluation,) = api.rows("suites/refunds/evaluations/")
    assert (evaluation["agent_version"], evaluation["passed"]) == (2, 1)


def test_the_readmes_tool_waits_for_approval_and_gets_its_calls_id(showroom):
    api = showroom.api
    run = api.ask(api.new_session(agent=api.new_agent(tools=["refund_all"])), script(call("refund_all", order="A1")))
    made = api.decide(api.tool_calls(run)[0], "approve")
    api.wait_for(run, "completed")
    assert api.tool_calls(run)[0]["result"] == f"A1 {made['id']}"


def test_the_tenants_tool_asks_for_its_own_customer(showroom):
    api = showroom.api
    served = {"end_user": "kim", "context": {"tenant": "acme"}, "secrets": {"shop_key": "k"}}
    run = api.ask(api.new_session(agent=api.new_agent(tools=["my_orders"]), **served), script(call("my_orders")))
    assert json.loads(api.tool_calls(run)[0]["result"]) == [{"tenant": "acme", "customer": "kim", "key": "k"}]


def test_the_tool_refuses_writes_and_asks(showroom):
    api = showroom.api
    session = api.new_session(agent=api.new_agent(tools=["refund"]))
    steps = (call("refund", order=order, cents=cents) for order, cents in (("none", 1), ("A1", 5000), ("A2", 5001)))
    unknown, small, large = api.tool_calls(api.ask(session, script(*steps)))
    assert "There is no order none." in unknown["result"]
    assert (small["result"], large["waiting_for"]) == ("Refunded.", "approval")
    assert api.session(session)["state"] == {"last_refund": "A1"}
    assert api.request("GET", f"sessions/{session['id']}/files/receipts/{small['id']}.pdf").content == b"%PDF"


def test_the_hooks_guard_the_shell_and_report(showroom):
    api, bob = showroom.api, showroom.user("bob")
    agent, text = api.new_agent(tools=["shell"]), script(call("shell", command="true"))
    assert api.tool_calls(api.ask(api.new_session(agent=agent), text))[0]["waiting_for"] == "approval"
    run = bob.ask(bob.new_session(agent=agent), text)
    assert "only staff may use the shell" in bob.tool_calls(run)[0]["result"]
    wait_until(lambda: f"{run['id']} ended as answered after 2 turns" in showroom.log)
    wait_until(lambda: f"{run['session']} 1 session.created" in showroom.log)


def test_the_guard_fetches_an_allowed_address(showroom, settings):
    settings.AGENTSITE_ALLOWED_PRIVATE_HOSTS = ["127.0.0.1"]
    names = {"url": f"{showroom.url}/healthz"}
    asyncio.run(eval(compile(python("shell"), "shell.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names))
    assert names["response"].status == 200
