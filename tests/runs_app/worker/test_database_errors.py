"""An outage is waited out. An error that will not pass fails the call or the run, with its cause."""

import os
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, nullcontext

import psutil
import pytest

from tests.runs_app.worker.conftest import MISBEHAVING
from tests.support.scripts import call, hold, say, script
from tests.support.small_disk import SmallDisk
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

REFUSE = """
    CREATE OR REPLACE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql
    AS $$ BEGIN RAISE 'No room for this' USING ERRCODE = 'disk_full'; END $$;
"""


def sql(site, statement):
    if site.postgres:
        site.postgres.sql(statement, site.database)
    else:
        with closing(sqlite3.connect(site.home / "agentsite.sqlite3", timeout=30)) as database:
            database.executescript(statement)


@contextmanager
def refusing(site, action, table, condition):
    """The database refuses such writes, however often they are tried."""
    head = f"CREATE TRIGGER refusal BEFORE {action} ON {table} FOR EACH ROW WHEN ({condition})"
    on_sqlite = f"{head} BEGIN SELECT RAISE(ABORT, 'No room for this'); END"
    sql(site, f"{REFUSE} {head} EXECUTE FUNCTION refuse()" if site.postgres else on_sqlite)
    try:
        yield
    finally:
        sql(site, f"DROP TRIGGER refusal ON {table}" if site.postgres else "DROP TRIGGER refusal")


def test_a_result_that_cannot_be_stored_fails_its_call_and_the_run_goes_on(crowded):
    api = crowded.api
    with refusing(crowded, "INSERT", "sessions_app_message", "NEW.text = 'hahaha'"):
        run = api.ask(api.new_session(), script(call("echo", text="ha", times=3), "Pity."))
    (made,) = api.tool_calls(run)
    assert (run["output"], made["status"]) == ("Pity.", "failed")
    assert "could not be stored" in made["result"]
    assert "No room for this" in made["result"]


def test_an_answer_that_cannot_be_stored_fails_its_run_which_can_be_retried(crowded):
    api = crowded.api
    with refusing(crowded, "INSERT", "sessions_app_message", "NEW.text = 'Unwelcome'"):
        run = api.ask(api.new_session(), script("Unwelcome"))
    assert (run["status"], "No room for this" in run["detail"]) == ("failed", True)
    assert api.wait_for(api.retry(run))["output"] == "Unwelcome"


def test_a_cancel_ends_a_run_whose_half_answer_cannot_be_stored(crowded, probe):
    api = crowded.api
    run = api.send(api.new_session(), script(say("Unwelcome", hold(probe))))
    with api.stream(f"runs/{run['id']}/stream/") as events:
        events.until("text.delta")
    with refusing(crowded, "INSERT", "sessions_app_message", "NEW.text = 'Unwelcome'"):
        assert api.cancel(run)["status"] == "cancelled"


def test_an_input_that_cannot_be_stored_does_not_stay_queued(crowded):
    api = crowded.api
    with refusing(crowded, "INSERT", "sessions_app_message", "NEW.text = 'Unwelcome'"):
        run = api.ask(api.new_session(), "Unwelcome")
    assert (run["status"], "No room for this" in run["detail"]) == ("failed", True)


def test_a_fault_in_the_heartbeat_is_logged_with_its_traceback(crowded):
    if crowded.postgres:
        pytest.skip("A trigger's error is the same to the heartbeat on both.")
    with refusing(crowded, "UPDATE", "runs_app_worker", "true"):
        wait_until(lambda: "failed to renew its lease" in crowded.log)
    assert "No room for this" in crowded.log.partition("failed to renew its lease")[2]
    assert crowded.api.ask(crowded.api.new_session(), "Hi")["status"] == "completed"


@pytest.mark.bubblewrap
def test_a_file_too_large_for_the_disk_fails_its_call(make_site, probe):
    site = make_site(serve=False, AGENTSITE_MODULES=MISBEHAVING, SQLITE_MEGABYTES="8")
    with ExitStack() as stack:
        disk = site.postgres and stack.enter_context(SmallDisk(site.postgres, site.database, 64))
        site.serve()
        site.furnish()
        api = site.api
        session = api.new_session(agent=api.new_agent(tools=["write_noise"]))
        with disk.filled(leaving=6 * 2**20) if disk else nullcontext():
            run = api.ask(session, script(call("write_noise", probe=probe, kilobytes=20_000)))
        (large,) = api.tool_calls(run)
        assert large["status"] == "failed"
        assert "disk is full" in large["result"] or "No space left" in large["result"]
        (small,) = api.tool_calls(api.ask(session, script(call("write_noise", probe=probe, kilobytes=1))))
        assert (small["status"], len(probe.trace)) == ("succeeded", 2)


def test_deleting_a_session_while_its_fork_is_sent_to_does_not_deadlock(crowded):
    api, statuses = crowded.user(), set()
    crowded.api.patch(f"allowances/{api.username}/", daily_cost=1e6)
    with ThreadPoolExecutor(2) as pool:
        for _ in range(8):
            fork = api.fork(parent := api.new_session())
            deleting = pool.submit(api.request, "DELETE", f"sessions/{parent['id']}/")
            sending = pool.submit(api.request, "POST", f"sessions/{fork['id']}/runs/", {"input": "Hi"})
            statuses |= {deleting.result().status_code, sending.result().status_code}
    assert statuses == {202, 204}


def test_a_frozen_postgres_gives_503_and_costs_no_result(cluster, probe):
    api = cluster.api
    cluster.worker()
    run = api.send(api.new_session(), script(call("unsafe", probe=probe, block=True), "Finished."))
    probe.wait_reached()
    with frozen(cluster.postgres):
        probe.open()
        assert api.refused(503, "GET", "sessions/", timeout=15)["code"] == "database_unavailable"
        assert cluster.http.get("/readyz", timeout=15).status_code == 503
    wait_until(lambda: api.request("GET", "sessions/").is_success)
    assert api.wait_for(run)["output"] == "Finished."
    assert len(probe.trace) == 1


@contextmanager
def frozen(postgres):
    postgres.process.freeze()
    backends = psutil.Process(postgres.process.pid).children()
    try:
        for backend in backends:
            os.kill(backend.pid, signal.SIGSTOP)
        yield
    finally:
        for backend in backends:
            os.kill(backend.pid, signal.SIGCONT)
        postgres.process.thaw()


@pytest.mark.bubblewrap
def test_the_largest_input_and_large_files_from_the_shell_are_stored(make_site):
    site = make_site(AGENTSITE_LEASE_SECONDS="10")
    api, model = site.api, site.new_model(context_window=10**8)
    session = api.new_session(agent=api.new_agent(tools=["shell"], approvals={"shell": "never"}))
    command = f"for n in $(seq 10); do head -c {24 * 2**20} /dev/urandom > $n; done"
    run = api.wait_for(api.send(session, script(call("shell", command=command))), seconds=180)
    assert [each["status"] for each in api.tool_calls(run)] == ["succeeded"]
    assert [file["size"] for file in api.rows(f"sessions/{session['id']}/files/")] == [24 * 2**20] * 10
    text = " ".join(f"w{number:08}" for number in range(1_000_000))
    assert api.wait_for(api.send(api.new_session(), text, model=model), seconds=180)["status"] == "completed"
