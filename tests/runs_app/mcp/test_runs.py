import json
import re

from tests.runs_app.mcp.servers import ROGUE, Registered, stdio, wait_gone, warnings
from tests.support.scripts import call, script
from tests.support.waiting import wait_until


def test_results_and_errors_arrive_as_text(official):
    assert official.result("add", a=1, b=2) == "3"
    assert official.result("rows") == 'Found 1 row.\n{"rows": ["alpha"]}'
    assert official.result("words") == "one\ntwo"
    run, refused = official.use("refuse")
    assert (run["status"], refused["status"]) == ("completed", "failed")
    assert "Not today." in refused["result"]
    if official.api.get(official.path)["transport"] != "stdio":
        assert official.result("header", name="x-key") == "open sesame"


def test_the_model_gets_the_servers_instructions_and_sees_its_pictures(api, official, model_server):
    text = script(call(f"{official.name}__picture"), "Red.")
    api.ask(api.new_session(agent=official.agent), text, model="claude")
    sent = str(model_server.requests(text)[-1])
    assert sent.count("Add small numbers first.") == 1
    assert "'media_type': 'image/png'" in sent


def test_arguments_are_checked_against_the_schema(official):
    _, made = official.use("add", a="one")
    assert "Invalid arguments" in made["result"]
    assert "a: 'one' is not of type 'integer'" in made["result"]
    assert "'b' is a required property" in made["result"]


def test_cancel_reaches_the_server(api, official, tmp_path):
    trace = tmp_path / "trace"
    run = official.send("linger", trace=str(trace))
    wait_until(trace.exists)
    assert official.result("add", a=2, b=2) == "4"
    assert api.cancel(run)["status"] == "cancelled"
    wait_until(lambda: trace.read_text().split() == ["started", "cancelled"])


def test_a_tool_that_calls_itself_harmless_still_waits_for_approval(api, official):
    api.patch(official.path, approval="always")
    run, made = official.use("add", a=1, b=2)
    api.patch(official.path, approval="never")
    assert (run["status"], made["waiting_for"]) == ("waiting", "approval")
    api.decide(made, "approve")
    api.wait_for(run, "completed")
    assert api.tool_calls(run)[0]["result"] == "3"


def test_a_server_that_dies_in_a_call_leaves_its_outcome_unknown(official):
    run, made = official.use("die")
    assert (run["status"], made["waiting_for"]) == ("waiting", "unknown_outcome")


def test_a_published_server_works(api):
    time = Registered(api, **stdio("-m", "mcp_server_time", "--local-timezone", "UTC"))
    result = time.result("convert_time", source_timezone="UTC", time="12:00", target_timezone="Asia/Tokyo")
    assert "T21:00:00+09:00" in json.loads(result)["target"]["datetime"]


def test_staff_set_the_terms_of_a_single_tool(api):
    overrides = {"pid": {"approval": "never", "effect": "repeatable"}}
    server = Registered(api, **stdio(ROGUE), approval="always", overrides=overrides)
    assert server.use("pid")[0]["status"] == "completed"
    effects = {tool["own_name"]: tool["effect"] for tool in api.rows(f"{server.path}tools/")}
    assert (effects["pid"], effects["env"]) == ("repeatable", "unsafe")
    assert server.use("env")[0]["status"] == "waiting"
    api.patch(f"agents/{server.agent}/", approvals={f"{server.name}__env": "never"})
    assert server.use("env")[0]["status"] == "completed"


def test_an_agents_rule_for_a_whole_server_yields_to_its_rule_for_one_tool(api, rogue):
    api.patch(f"agents/{rogue.agent}/", approvals={f"{rogue.name}__*": "always", f"{rogue.name}__pid": "never"})
    assert rogue.use("pid")[0]["status"] == "completed"
    assert rogue.use("env")[0]["status"] == "waiting"


def test_every_provider_takes_the_names_and_each_leads_to_its_tool(api, rogue):
    listed = {tool["own_name"]: tool["name"] for tool in api.rows(f"{rogue.path}tools/")}
    assert len(set(listed.values())) == len(listed)
    assert all(re.fullmatch(r"[a-z][\w-]{0,63}", name) for name in listed.values())
    for model, own in [
        ("chat", "files.read"),
        ("responses", "files/read"),
        ("claude", "x" * 100),
        ("gemini", "remote"),
    ]:
        run = api.ask(api.new_session(agent=rogue.agent), script(call(listed[own]), "Done."), model=model)
        assert (run["status"], api.tool_calls(run)[0]["result"]) == ("completed", f"ran {own}")


def test_an_agent_gets_only_the_tools_that_it_names(api, rogue):
    api.patch(f"agents/{rogue.agent}/", tools=[f"{rogue.name}__{tool}" for tool in ("pid", "gone", "bad_schema")])
    run, made = rogue.use("env")
    assert made["result"].endswith(f"The tools are: {rogue.name}__pid.")
    assert warnings(api, run) == [
        f"The tool server {rogue.name} has no tool {rogue.name}__gone.",
        f"The tool {rogue.name}__bad_schema is unavailable: its schema is not valid at $.properties.a.type.",
    ]


def test_a_reference_in_a_schema_is_not_fetched(api, rogue_http):
    server = Registered(api, **stdio(ROGUE), env={"REF": f"{rogue_http.root}/schema.json"})
    assert server.result("remote", a=1) == "ran remote"
    assert "b: 1 is not of type 'string'" in server.use("remote", a=1, b=1)[1]["result"]
    assert "schema.json" not in rogue_http.process.log


def test_runs_share_one_program_until_its_definition_changes(api, rogue):
    runs = [api.wait_for(run, "completed") for run in [rogue.send("pid") for _ in range(3)]]
    (pid,) = {api.tool_calls(run)[0]["result"] for run in runs}
    api.patch(rogue.path, timeout=60)
    assert rogue.result("pid") == pid
    api.patch(rogue.path, env={"MODE": "other"})
    assert rogue.result("pid") != pid
    wait_gone(pid)


def test_a_program_gets_its_secrets_and_nothing_of_the_workers(api):
    environment = json.loads(Registered(api, **stdio(ROGUE), env={"TOKEN": "hunter2"}).result("env"))
    assert environment.pop("TOKEN") == "hunter2"
    assert environment.keys() <= {"HOME", "LOGNAME", "PATH", "SHELL", "TERM", "USER", "LC_CTYPE"}


def test_a_servers_rules_can_ask_for_a_second_person_and_let_an_isolated_run_read(api):
    overrides = {"pid": {"approval": "never", "effect": "read_only"}, "env": {"approval": "never"}}
    server = Registered(api, **stdio(ROGUE), approval="never", overrides=overrides)
    new_calls = [call(f"{server.name}__{name}") for name in ("pid", "env")]
    past = api.ask(api.new_session(agent=server.agent), script("Before.", *new_calls, "After.", by_request=True))
    replay = api.post(f"runs/{past['id']}/replay/", isolated=True)
    api.wait_for(replay, "completed")
    assert [(each["status"], each["caveat"]) for each in api.tool_calls(replay)] == [
        ("succeeded", None),
        ("failed", "unrecorded"),
    ]
    api.patch(server.path, approval="other", overrides={})
    _, made = server.use("pid")
    assert made["needs_other"]
    api.refused(403, "POST", f"tool-calls/{made['id']}/decide/", {"decision": "approve"})
    assert api.rows("tool-calls/", shared="true") == []
