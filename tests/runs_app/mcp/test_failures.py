import os
import signal

import pytest

from tests.runs_app.mcp.servers import ROGUE, Registered, stdio, wait_gone, warnings
from tests.support.probes import unique
from tests.support.scripts import call, script
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.slow, pytest.mark.any_database]


def test_a_run_goes_on_without_a_server_that_is_down_and_uses_it_once_it_is_back(api, rogue_http):
    rogue_http.process.kill()
    server = Registered(api, **rogue_http.fields)
    agent = api.new_agent(tools=["add", f"{server.name}__pid"])
    run = api.ask(api.new_session(agent=agent), script(call("add", a=1, b=2), "Done."))
    assert run["output"] == "Done."
    (warning,) = warnings(api, run)
    assert warning.startswith(f"The tool server {server.name} cannot be reached")
    rogue_http.start()
    wait_until(lambda: server.use("pid")[1]["status"] == "succeeded")


def test_a_program_that_died_before_the_call_is_started_again(api):
    server = Registered(api, **stdio(ROGUE), overrides={"env": {"approval": "always"}})
    pid = server.result("pid")
    run, waiting = server.use("env")
    os.kill(int(pid), signal.SIGKILL)
    wait_gone(pid)
    api.decide(waiting, "approve")
    api.wait_for(run, "completed")
    assert api.tool_calls(run)[0]["status"] == "succeeded"


@pytest.mark.parametrize("path", ["mcp", "example"], ids=["404 for a forgotten session", "400"])
def test_a_call_that_never_arrived_is_not_unknown(api, rogue_http, path):
    server = Registered(api, transport="http", url=f"{rogue_http.root}/{path}")
    server.result("pid")
    rogue_http.process.kill()
    assert rogue_http.start().process.pid == int(server.result("pid"))
    rogue_http.process.kill()
    run, made = server.use("pid")
    assert (run["status"], made["status"]) == ("completed", "failed")
    assert made["result"].endswith("The call did not run.")


def test_a_repeatable_call_is_sent_again_after_a_lost_connection(api, tmp_path):
    server = Registered(api, **stdio(ROGUE), effect="repeatable")
    assert server.result("die_once", mark=str(tmp_path / "mark")) == "ran die_once"


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_a_reply_that_breaks_the_protocol_is_rejected_with_its_shape(api, rogue_http, transport):
    server = Registered(api, **stdio(ROGUE) if transport == "stdio" else rogue_http.fields)
    shapes = {
        '{"jsonrpc": "2.0", "id": ID, "result": "private"}': "{jsonrpc: string, id: number, result: string}",
        '{"jsonrpc": "2.0", "id": ID, "result": {"content": "private"}}': "string (content: Input should be",
        '{"jsonrpc": "2.0", "id": 999, "result": {}}': "a reply to no request",
        "<private>": "that is not JSON",
    }
    for raw, shape in shapes.items():
        run, _ = server.use("send", raw=raw)
        assert (run["status"], run["end_reason"]) == ("failed", "observation_rejected")
        assert shape in run["detail"]
        assert "private" not in run["detail"]
    assert server.result("pid")


def test_a_stray_print_does_no_harm(rogue):
    assert rogue.result("chatty") == "done"


def test_an_http_status_says_whether_the_call_may_have_run(api, rogue_http):
    server = Registered(api, **rogue_http.fields)
    assert server.use("status", status=403)[1]["result"].endswith("answered with HTTP 403")
    assert server.use("status", status=504)[1]["waiting_for"] == "unknown_outcome"
    assert "HTTP 200 with text/html" in server.use("status", status=200)[0]["detail"]


def test_a_call_that_is_never_answered_times_out(api):
    _, made = Registered(api, **stdio(ROGUE), timeout=1).use("silent")
    assert "timed out after 1 s" in made["result"]


def test_a_secret_is_neither_quoted_nor_logged(site, api):
    secret = unique("secret")
    _, made = Registered(api, **stdio(ROGUE), env={"TOKEN": secret}).use("leak")
    assert made["result"].endswith("answered with the error 7: Bad [secret]")
    assert secret not in site.log


def test_a_deleted_servers_program_is_stopped(api, rogue):
    api.patch(f"agents/{rogue.agent}/", tools=[f"{rogue.name}__pid"])
    pid = rogue.result("pid")
    api.patch(f"agents/{rogue.agent}/", tools=[])
    api.delete(rogue.path)
    wait_gone(pid)


def test_the_sdk_is_loaded_on_demand_and_no_program_outlives_its_worker(make_site):
    site = make_site()
    agent = site.api.new_agent(tools=["is_imported"])

    def is_loaded():
        run = site.api.ask(site.api.new_session(agent=agent), script(call("is_imported", module="mcp.client")))
        return site.api.texts(run["session"], "tool") == ["true"]

    server = Registered(site.api, **stdio(ROGUE))
    assert not is_loaded()
    pids = [server.result("pid"), server.result("spawn")]
    assert is_loaded()
    site.crash_and_restart()
    for pid in pids:
        wait_gone(pid)
    pid = server.result("pid")
    assert site.server.terminate() == 0
    wait_gone(pid)
