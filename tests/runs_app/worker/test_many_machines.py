"""PostgreSQL, Redis, a web process and workers. The tests share one cluster, which has to heal after each."""

from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

import pytest
from redis import Redis as RedisClient

from tests.runs_app.worker.checks import assert_sound, at_once, begin, committed_rows, wait_idle, waiting_call
from tests.support.probes import Probe
from tests.support.scripts import call, calls, hold, invocation, say, script
from tests.support.servers import Redis
from tests.support.site import Cluster
from tests.support.waiting import wait_until

pytestmark = [pytest.mark.postgres, pytest.mark.redis]


@pytest.fixture(scope="module")
def farm(tmp_path_factory, model_server, cluster_template):
    folder = tmp_path_factory.mktemp("farm")
    with Redis() as redis, Cluster(folder, model_server, cluster_template.postgres, redis, cluster_template) as farm:
        farm.orders = Probe()
        farm.serve("--no-worker")
        farm.furnish()
        farm.env["AGENTSITE_MODULES"] += ",tests.runs_app.worker.commit_points"
        farm.env["COMMIT_PROBE"] = farm.orders
        yield farm


def staff(farm, count):
    """Start or stop workers until there are this many."""
    workers = [process for process in farm.processes if process.alive and "worker" in process.command]
    for spare in workers[count:]:
        assert spare.terminate() == 0
    workers = workers[:count] + [farm.worker() for _ in range(count - len(workers))]
    return [worker.wait_ready(lambda worker=worker: "is ready" in worker.log) for worker in workers]


def sql(farm, statement):
    return farm.postgres.sql(statement, farm.database)


def connections(farm, condition="true"):
    others = f"datname = current_database() AND pid <> pg_backend_pid() AND {condition}"
    return int(sql(farm, f"SELECT count(*) FROM pg_stat_activity WHERE {others}")[0])


def freeze_before_a_result_commits(farm, probe):
    """Return the run and its worker, which is frozen with the session's lock in its hand."""
    run = begin(farm.api, call("repeatable", probe=probe, block=True), "Finished.")
    worker = farm.worker_running(probe)
    farm.orders.record("SIGSTOP 1")
    probe.open()
    wait_until(lambda: farm.orders.trace[-1] == str(worker.pid))
    return run, worker


def test_a_lone_worker_goes_on_after_a_freeze_inside_a_transaction(farm, probe):
    staff(farm, 1)
    run, worker = freeze_before_a_result_commits(farm, probe)
    wait_until(lambda: not connections(farm, "state = 'idle in transaction'"))
    worker.thaw()
    ended = farm.api.wait_for(run)
    assert (ended["output"], ended["detail"], len(probe.trace)) == ("Finished.", None, 1)


def test_a_transactional_tool_may_take_longer_than_the_lease(farm, probe):
    staff(farm, 1)
    run = begin(farm.api, call("transactional", probe=probe, block=True))
    probe.wait_reached()
    wait_until(lambda: connections(farm, "state = 'idle in transaction' AND state_change < now() - interval '2.5 s'"))
    probe.open()
    farm.api.wait_for(run)
    assert farm.api.tool_calls(run)[0]["status"] == "succeeded"
    assert (len(probe.trace), committed_rows(farm.api, probe)) == (1, 1)


def test_a_worker_frozen_inside_a_transaction_loses_its_lock_and_its_run(farm, probe):
    staff(farm, 2)
    run, frozen = freeze_before_a_result_commits(farm, probe)
    assert farm.api.wait_for(run)["output"] == "Finished."
    before = farm.api.events(run["session"])
    frozen.thaw()
    assert frozen.terminate() == 0
    assert farm.api.events(run["session"]) == before
    assert len(probe.trace) == 2


def test_a_worker_that_wakes_up_replaced_commits_nothing(farm, probe):
    first, second = staff(farm, 2)
    second.freeze()
    unsafe = Probe()
    both = [
        invocation("transactional", {"probe": probe, "block": True}),
        invocation("unsafe", {"probe": unsafe, "block": True}),
    ]
    run = begin(farm.api, calls(*both), "Finished.")
    probe.wait_reached()
    unsafe.wait_reached()
    first.freeze()
    probe.open()
    unsafe.open()
    second.thaw()
    waiting = waiting_call(farm.api, run)
    before = farm.api.events(run["session"])
    first.thaw()
    assert first.terminate() == 0
    assert farm.api.events(run["session"]) == before
    farm.api.decide(waiting, "deny")
    assert farm.api.wait_for(run)["output"] == "Finished."
    assert (len(unsafe.trace), committed_rows(farm.api, probe)) == (1, 1)


def test_a_stream_follows_its_run_from_a_killed_worker_to_the_next(farm, probe):
    staff(farm, 2)
    api, speaking = farm.api, Probe()
    run = begin(api, call("unsafe", probe=probe), say("First half, ", hold(speaking), "second half."))
    with api.stream(f"runs/{run['id']}/stream/") as events:
        events.until("text.delta")
        farm.worker_running(probe).kill()
        assert events.until("text.delta")["data"]["offset"] == 0
        speaking.open()
        events.until("run.ended")
    assert events.text() == api.run(run)["output"] == "First half, second half."
    assert len(probe.trace) == 1


def test_a_cancel_ends_a_run_whose_worker_is_gone(farm, probe):
    [worker] = staff(farm, 1)
    run = begin(farm.api, call("repeatable", probe=probe, block=True))
    probe.wait_reached()
    worker.kill()
    assert farm.api.post(f"runs/{run['id']}/cancel/")["status"] == "cancelling"
    staff(farm, 1)
    assert (farm.api.wait_for(run)["end_reason"], len(probe.trace)) == ("user", 1)


def test_runs_streams_and_cancels_work_without_redis_and_are_live_again_after_it(farm, probe):
    staff(farm, 1)
    api = farm.api
    session = api.new_session()
    with api.stream(f"sessions/{session['id']}/stream/") as events:
        events.until("session.created")
        farm.redis.stop()
        stalled = api.send(session, script(say(hold(probe))))
        probe.wait_reached()
        assert api.cancel(stalled)["status"] == "cancelled"
        events.until("run.ended")
        api.send(session, script("Without Redis."))
        assert events.until("run.ended")["data"]["output"] == events.text() == "Without Redis."
        api.ask(untitled := api.new_session(title=""), "Name this")
        wait_until(lambda: api.get(f"sessions/{untitled['id']}/")["title"], "a title")

        farm.redis.start()
        live = api.send(session, script(say("Live again", hold(Probe()))))
        assert events.until("text.delta")["data"]["text"] == "Live again"
        assert api.cancel(live)["status"] == "cancelled"
    with closing(RedisClient.from_url(farm.redis.url)) as redis:
        wait_until(lambda: "brpop" in [client["cmd"] for client in redis.client_list()], "Celery to reconnect")


def test_celery_outlives_a_failover_of_redis(farm):
    [worker] = staff(farm, 1)
    with closing(RedisClient.from_url(farm.redis.url)) as redis, Redis() as successor:

        def consuming():
            return any(client["cmd"] == "brpop" and "b" in client["flags"] for client in redis.client_list())

        wait_until(consuming)
        redis.replicaof("127.0.0.1", successor.port)
        wait_until(lambda: "ReadOnlyError" in worker.log or "UNBLOCKED" in worker.log)
        redis.replicaof("NO", "ONE")
        wait_until(consuming, "Celery to reconnect")


def test_a_restart_of_postgres_loses_no_result_and_cuts_no_stream(farm, probe):
    workers, api = staff(farm, 2), farm.api
    runs = at_once(*[partial(begin, api, call("unsafe", probe=probe, block=True), "Finished.")] * 12)
    probe.wait_reached(12)
    with api.stream(f"runs/{runs[0]['id']}/stream/") as events:
        events.until("tool.started")
        farm.postgres.stop(crash=True)
        probe.open()
        wait_until(lambda: all("cannot reach the database" in worker.log for worker in workers))
        farm.postgres.start()
        assert events.until("run.ended")["data"]["output"] == "Finished."
    assert [api.wait_for(run)["output"] for run in runs] == ["Finished."] * 12
    assert len(probe.trace) == 12


def test_a_pool_full_of_dead_connections_fails_no_request(farm):
    at_once(*[partial(farm.api.rows, "runs/")] * 24)
    farm.postgres.restart()
    assert farm.api.request("GET", "runs/").status_code == 200


def test_tools_that_use_up_the_pool_do_not_cost_the_lease(farm, probe):
    [worker] = staff(farm, 1)
    many = calls(*[invocation("transactional", {"probe": probe, "block": True})] * 13)
    runs = [(api, begin(api, many)) for api in (farm.api, farm.user())]  # One user cannot take all of it.
    probe.wait_reached(20)
    lease = partial(sql, farm, f"SELECT lease_until FROM runs_app_worker WHERE pid = {worker.pid}")
    before = lease()
    wait_until(lambda: lease() != before)
    probe.open()
    assert [api.wait_for(run)["status"] for api, run in runs] == ["completed"] * 2


def test_open_streams_and_waiting_runs_hold_no_thread_and_no_connection(farm):
    [worker], api = staff(farm, 1), farm.api

    def threads():
        return sum(len(list(Path(f"/proc/{process.pid}/task").iterdir())) for process in (farm.server, worker))

    before = threads(), connections(farm)
    with ExitStack() as streams:
        for _ in range(50):
            run = begin(api, call("ask_always", probe=Probe()))
            events = streams.enter_context(api.stream(f"runs/{run['id']}/stream/"))
            events.until("run.waiting")
            streams.callback(events.source.close)  # A reader that was dropped would close its stream.
        assert threads() < before[0] + 20
        assert connections(farm) < before[1] + 15


def test_racing_writers_do_not_deadlock(farm):
    staff(farm, 2)
    api = farm.api
    tools = calls(
        invocation("transactional", {"probe": Probe()}), invocation("set_state", {"key": "n", "value": "{step}"})
    )
    tools.repeat = 3

    def meddle(session, action, body):
        for _ in range(8):
            assert api.request("POST", f"sessions/{session['id']}/{action}/", body).status_code in (200, 201, 202, 409)

    sessions = [api.new_session() for _ in range(2)]
    for session in sessions:
        actions = [("runs", {"input": script(tools), "on_busy": mode}) for mode in ("queue", "steer", "interrupt")]
        actions += [("cancel", {}), ("fork", {}), ("rewind", {"snapshot": session["head"]})]
        at_once(*(partial(meddle, session, *action) for action in actions))
        wait_idle(api, session)
        assert_sound(api, session)
    assert "deadlock detected" not in (farm.postgres.folder / "postgres.log").read_text()
