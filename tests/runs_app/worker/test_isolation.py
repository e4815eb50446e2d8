"""A tool's mistakes stay its own: the site, other runs and other tools go on."""

import httpx2
import pytest

from tests.runs_app.worker.conftest import MISBEHAVING
from tests.support.probes import Probe
from tests.support.processes import free_port
from tests.support.scripts import call, calls, invocation, script
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


def begin(api, *steps):
    return api.send(api.new_session(agent="careless"), script(*steps))


def outcomes(api, run):
    assert api.wait_for(run)["status"] == "completed"
    return [(each["status"], each["result"]) for each in api.tool_calls(run)]


def result(api, tool, /, **arguments):
    ((status, text),) = outcomes(api, begin(api, call(tool, **arguments)))
    assert status == "succeeded", text
    return text


def test_more_hung_calls_than_connections_hold_up_no_run_and_no_other_tool(crowded, probe):
    api, bob = crowded.api, crowded.user("bob")
    hung = begin(api, calls(*[invocation("query_and_hang", {"probe": probe})] * 9))
    probe.wait_reached(9)
    assert result(bob, "committed", probe=probe) == "0"
    assert result(bob, "count_async") == "0"
    assert result(bob, "transactional", probe=Probe()) == "done"
    assert crowded.http.get("/readyz").json()["status"] == "ok"
    probe.open()
    assert outcomes(api, hung) == [("succeeded", "0")] * 9


def test_a_tools_own_threads_do_not_keep_the_engines_connections(crowded):
    assert [result(crowded.api, "query_from_threads") for _ in range(2)] == ["0", "0"]
    assert result(crowded.user("bob"), "add", a=1, b=2) == "3"


def test_one_users_open_transactions_leave_a_connection_for_another(crowded, probe):
    if not crowded.postgres:
        pytest.skip("Only PostgreSQL has a pool.")
    api = crowded.api
    hung = [begin(api, call("transactional", probe=probe, block=True)) for _ in range(5)]
    probe.wait_reached(3)
    assert result(crowded.user("bob"), "count_async") == "0"
    assert len(probe.trace) == 3
    probe.open()
    assert [outcomes(api, run) for run in hung] == [[("succeeded", "done")]] * 5


def test_the_connections_of_a_burst_of_calls_go_back_to_the_server(cluster, probe):
    def connections():
        return int(cluster.postgres.sql("SELECT count(*) FROM pg_stat_activity")[0])

    cluster.worker()
    api = cluster.api
    runs = [api.send(api.new_session(), script(call("transactional", probe=probe, block=True))) for _ in range(6)]
    probe.wait_reached(6)
    in_the_burst = connections()
    probe.open()
    assert [api.wait_for(run)["status"] for run in runs] == ["completed"] * 6
    wait_until(lambda: connections() <= in_the_burst - 2, "spare connections to be closed", seconds=60)


def test_a_validator_may_query_and_cannot_hang_or_end_the_worker(crowded, probe):
    api = crowded.api
    assert result(api, "validated", how="query") == "0"
    for how, cause in (("exit", "Bad input"), (probe, "took over 2 s")):
        ((status, text),) = outcomes(api, begin(api, call("validated", how=how)))
        assert (status, cause in text) == ("failed", True)
    probe.open()


def test_an_observer_that_hangs_in_a_transaction_is_rolled_back(make_site, probe):
    site = make_site(AGENTSITE_MODULES=MISBEHAVING, HUNG_HOOK_PROBE=probe)
    session = site.api.new_session(title="Kept")
    site.api.post(f"sessions/{session['id']}/end/")
    probe.wait_reached()
    wait_until(lambda: "kept a transaction open" in site.log)
    assert site.api.ask(site.api.new_session(), "Hi")["status"] == "completed"
    probe.open()
    later = site.api.new_session()
    site.api.post(f"sessions/{later['id']}/end/")
    wait_until(lambda: site.api.session(later)["title"] == "Written", "its next event to be handled")
    assert site.api.session(session)["title"] == "Kept"


def test_slow_lookups_of_a_webhooks_name_hold_up_no_run(make_site, probe):
    api = make_site(AGENTSITE_MODULES=MISBEHAVING, SLOW_DNS_PROBE=probe).api
    for number in range(40):  # Asyncio's own executor has 32 threads at most.
        api.post("webhooks/", url=f"http://{number}.invalid/")
    api.ask(api.new_session(), "Hi")
    probe.wait_reached(40)
    assert api.ask(api.new_session(agent=api.new_agent(tools=["shell"])), "Hi")["status"] == "completed"
    probe.open()


def test_a_connection_with_an_open_cursor_is_not_taken_from_its_call(crowded, probe):
    api, others = crowded.api, Probe()
    holding = begin(api, call("hang_on_a_cursor", probe=probe))
    probe.wait_reached()
    hung = begin(api, calls(*[invocation("query_and_hang", {"probe": others})] * 12))
    others.wait_reached(12)
    assert api.cancel(hung)["status"] == "cancelled"
    others.open()
    probe.open()
    assert outcomes(api, holding) == [("succeeded", "7")]


@pytest.mark.parametrize(
    ("how", "status"), [("exit", "failed"), ("interrupt", "failed"), ("callback", "succeeded"), ("stop", "succeeded")]
)
def test_an_async_tool_cannot_end_the_event_loop(crowded, how, status):
    api = crowded.api
    assert outcomes(api, begin(api, call("stop_the_loop", how=how)))[0][0] == status
    assert result(api, "add", a=1, b=2) == "3"


def test_a_blocking_async_tool_times_out_and_other_async_tools_run_meanwhile(crowded, probe):
    api = crowded.api
    blocked = begin(api, call("block_the_loop", probe=probe))
    probe.wait_reached()
    assert result(crowded.user("bob"), "add", a=1, b=2) == "3"
    assert outcomes(api, blocked) == [("failed", "The call timed out after 2 s. It may have taken effect.")]
    probe.open()
    assert "is blocking its event loop" in crowded.log


@pytest.mark.parametrize("before", [[], [call("update_state", patch=[{"op": "add", "path": "/n", "value": 1}])]])
def test_many_blocking_async_tools_get_loops_of_their_own_instead_of_queueing(crowded, probe, before):
    api, warned = crowded.api, crowded.log.count("is blocking its event loop")
    blocked = begin(api, *before, calls(*[invocation("block_the_loop", {"probe": probe})] * 16))
    probe.wait_reached(16)
    probe.open()
    api.wait_for(blocked)
    assert crowded.log.count("is blocking its event loop") - warned < 8


@pytest.mark.parametrize("tool", ["hang_in_a_transaction", "endless_query"])
def test_a_transactional_tool_is_rolled_back_at_its_timeout(crowded, probe, tool):
    api = crowded.api
    ((status, text),) = outcomes(api, begin(api, call(tool, probe=probe)))
    assert (status, "timed out" in text) == ("failed", True)
    if tool == "hang_in_a_transaction":
        probe.open()
        assert wait_until(lambda: probe.trace) == ["refused"]
    assert result(api, "committed", probe=probe) == "0"


def test_while_a_tool_holds_sqlites_lock_reads_are_answered_and_writes_get_503(crowded, probe):
    if crowded.postgres:
        pytest.skip("Only SQLite has one writer.")
    api = crowded.api
    run = begin(api, call("transactional", probe=probe, block=True))
    probe.wait_reached()
    assert api.run(run)["status"] == "running"
    assert api.refused(503, "POST", "sessions/", {"agent": "careless"})["code"] == "database_unavailable"
    probe.open()
    assert outcomes(api, run) == [("succeeded", "done")]


@pytest.mark.parametrize("part", ["event loop", "database threads"])
def test_a_stalled_worker_fails_its_probes_loses_its_runs_and_comes_back(cluster, probe, part):
    cluster.env["AGENTSITE_MODULES"] = MISBEHAVING
    cluster.crash_and_restart()
    api, port = cluster.api, free_port()
    api.new_agent(name="careless", tools=["stall_the_worker"])
    stalled = cluster.worker("--port", port)
    run = begin(api, call("stall_the_worker", part=part, probe=probe))
    probe.wait_reached()
    healthy = cluster.worker()

    def health():
        try:
            return httpx2.get(f"http://127.0.0.1:{port}/healthz", trust_env=False, timeout=2).status_code
        except httpx2.TimeoutException:
            return None

    assert outcomes(api, run) == [("succeeded", str(healthy.pid))]
    assert f"The worker's {part} made no progress" in stalled.log
    assert health() != 200
    probe.open()
    wait_until(lambda: health() == 200)
    assert healthy.terminate() == 0
    assert api.ask(api.new_session(), "Hi")["status"] == "completed"
