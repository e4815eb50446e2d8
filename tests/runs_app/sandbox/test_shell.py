import signal

import pytest

from tests.support.probes import unique
from tests.support.scripts import call, script
from tests.support.waiting import wait_until

pytestmark = pytest.mark.bubblewrap


def shell_session(api, approval="never", **fields):
    return api.new_session(agent=api.new_agent(tools=["shell"], approvals={"shell": approval}, **fields))


def result(api, session, command):
    api.ask(session, script(call("shell", command=command)))
    return api.texts(session, "tool")[-1]


def test_the_shell_asks_once_and_its_files_follow_a_rewind(api):
    session = api.new_session(agent=api.new_agent(tools=["shell"]))
    run = api.ask(session, script(call("shell", command="echo one > a")))
    assert run["status"] == "waiting"
    api.decide(api.tool_calls(run)[0], "approve")
    snapshot = api.wait_for(run, "completed")["snapshot"]
    assert result(api, session, "echo two > a; touch b") == "[Exit code 0]\n[Changed: a]\n[Created: b]"
    api.rewind(session, snapshot)
    assert result(api, session, "ls; cat a") == "a\none\n[Exit code 0]"


def test_output_streams_and_cancel_kills_everything_and_keeps_only_the_output(api, sleepers):
    session = shell_session(api)
    run = api.send(session, script(call("shell", command=f"echo begun | tee log; {sleepers.command}")))
    with api.stream(f"runs/{run['id']}/stream/") as events:
        assert events.until("tool.delta")["data"]["text"] == "begun\n"
    wait_until(lambda: sleepers.count() == 2)
    assert api.cancel(run)["status"] == "cancelled"
    wait_until(lambda: sleepers.count() == 0)
    assert [(made["status"], made["output"]) for made in api.tool_calls(run)] == [("cancelled", "begun\n")]
    assert result(api, session, "ls") == "[Exit code 0]"


def test_a_crash_kills_the_command_and_its_changes_count_once(make_site, sleepers, tmp_path):
    site = make_site(AGENTSITE_SHELL_PATHS=str(tmp_path))
    session, online = shell_session(site.api), shell_session(site.api, network=True)
    steps = script(call("shell", command=f"echo line >> log; test -e {tmp_path}/go || {{ {sleepers.command}; }}"))
    run, online_run = site.api.send(session, steps), site.api.send(online, steps)
    wait_until(lambda: sleepers.count() == 4)
    site.server.signal(signal.SIGKILL)
    wait_until(lambda: sleepers.count() == 0)
    (tmp_path / "go").touch()
    site.crash_and_restart()
    site.api.wait_for(run, "completed")
    assert site.api.request("GET", f"sessions/{session['id']}/files/log").content == b"line\n"
    site.api.wait_for(online_run, "waiting")
    assert site.api.tool_calls(online_run)[0]["waiting_for"] == "unknown_outcome"


def test_an_unsandboxed_command_asks_and_dies_with_its_worker(make_site, sleepers):
    site = make_site(AGENTSITE_UNSANDBOXED_SHELL="1")
    run = site.api.ask(shell_session(site.api), script(call("shell", command=f"{sleepers.one} & {sleepers.one}")))
    assert run["status"] == "waiting"
    site.api.decide(site.api.tool_calls(run)[0], "approve")
    wait_until(lambda: sleepers.count() == 2)
    site.server.signal(signal.SIGKILL)
    wait_until(lambda: sleepers.count() == 0)


def test_a_secret_that_a_command_wrote_to_a_file_is_masked_when_a_tool_reads_it(api):
    api.post("environments/", name=(name := unique("environment")), secrets={"TOKEN": "s3cret-value"})
    agent = api.new_agent(tools=["shell", "read_file"], approvals={"shell": "never"}, environment=name)
    session = api.new_session(agent=agent)
    api.ask(session, script(call("shell", command="echo token=$TOKEN > .npmrc"), call("read_file", path=".npmrc")))
    assert api.texts(session, "tool")[-1] == "token=***\n"


def test_a_fork_rebuilds_the_cache_and_a_cancelled_call_stores_no_secret(api):
    name, setup = unique("environment"), "mkdir .deps; echo ready > .deps/flag"
    api.post("environments/", name=name, setup=setup, secrets={"TOKEN": "s3cret-value"})
    session = shell_session(api, environment=name)
    api.request("PUT", f"sessions/{session['id']}/files/.gitignore", content=b".deps/\n")
    run = api.send(session, script(call("shell", command="echo it is $TOKEN; sleep 100")))
    with api.stream(f"runs/{run['id']}/stream/") as events:
        while "it is" not in events.until("tool.delta")["data"]["text"]:
            pass
    api.cancel(run)
    assert api.tool_calls(run)[0]["output"].endswith("is done]\nit is ***\n")
    fork = api.post(f"sessions/{session['id']}/fork/")
    assert (
        result(api, fork, "cat .deps/flag") == f"ready\n[Exit code 0]\n[The setup of the environment {name} ran first]"
    )
