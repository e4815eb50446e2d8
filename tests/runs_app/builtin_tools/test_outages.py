"""A tool's reads and writes of its files outlast a restart of the database."""

import time

import psycopg
import pytest

from tests.support.scripts import call, script
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

MODULE = '''
import asyncio

from runs_app.tools import ToolContext, tool
from tests.support.probes import Probe
from tests.support.waiting import wait_until

def _await_go(probe):
    Probe(probe).record("begun")
    wait_until(lambda: "go" in Probe(probe).trace)

@tool()
def read_late(ctx: ToolContext, probe: str) -> str:
    """Read a file once the test says so."""
    _await_go(probe)
    return ctx.files["notes.txt"].decode()

@tool()
async def read_on_a_thread(ctx: ToolContext, probe: str) -> str:
    """The same from an async tool."""
    await asyncio.to_thread(_await_go, probe)
    return (await asyncio.to_thread(lambda: ctx.files["notes.txt"])).decode()

@tool()
async def read_on_the_loop(ctx: ToolContext, probe: str) -> str:
    """The same, blocking the loop."""
    await asyncio.to_thread(_await_go, probe)
    return ctx.files["notes.txt"].decode()

@tool()
def note_order(ctx: ToolContext) -> str:
    """Give the session a state."""
    ctx.state["order"] = 7
    return "Noted"

@tool(timeout=10)
async def write_on_the_loop(ctx: ToolContext, probe: str) -> str:
    """Write a file and the state, reading neither."""
    await asyncio.to_thread(_await_go, probe)
    ctx.files["notes.txt"] = b"Changed"
    ctx.state["refunded"] = True
    return "Written"

@tool()
async def stand_by(probe: str) -> str:
    """Share that loop, and use no database."""
    await asyncio.to_thread(_await_go, probe)
    await asyncio.sleep(1)
    Probe(probe).record("went on")
    return "Undisturbed"

@tool()
def write_much(ctx: ToolContext) -> str:
    """Write more than goes into the transaction of a result."""
    ctx.files["large.bin"] = bytes(2_000_000)
    return "Written"
'''


@pytest.fixture
def api(cluster, tmp_path):
    (tmp_path / "outage_tools.py").write_text(MODULE)
    cluster.env["AGENTSITE_MODULES"] += ",outage_tools"
    cluster.env["PYTHONPATH"] += f":{tmp_path}"
    cluster.env["AGENTSITE_LEASE_SECONDS"] = "90"
    cluster.crash_and_restart()
    cluster.worker()
    return cluster.api


def start(api, name, **arguments):
    session = api.new_session(agent=api.new_agent(tools=["note_order", name]))
    assert api.request("PUT", f"sessions/{session['id']}/files/notes.txt", content=b"Kept").is_success
    return api.send(session, script(call("note_order"), call(name, **arguments), "Done."))


def result(api, run):
    wait_until(lambda: api.request("GET", f"runs/{run['id']}/").json().get("status") == "completed")
    return api.texts({"id": run["session"]}, "tool")[-1]


def test_a_call_that_uses_its_files_while_postgresql_is_down_succeeds(cluster, api, probe):
    runs = [start(api, name, probe=probe) for name in ("read_late", "read_on_a_thread", "write_on_the_loop")]
    wait_until(lambda: len(probe.trace) == 3)
    cluster.postgres.stop()
    probe.record("go")
    time.sleep(12)  # Longer than one wait for a connection, and than the writer's timeout.
    cluster.postgres.start()
    assert [result(api, run) for run in runs] == ["Kept", "Kept", "Written"]
    written = runs[2]["session"]
    assert api.request("GET", f"sessions/{written}/files/notes.txt").content == b"Changed"
    assert api.session(written)["state"] == {"order": 7, "refunded": True}


def test_a_read_on_the_event_loop_fails_so_that_other_calls_go_on(cluster, api, probe):
    reader, bystander = (start(api, name, probe=probe) for name in ("read_on_the_loop", "stand_by"))
    wait_until(lambda: len(probe.trace) == 2)
    cluster.postgres.stop()
    probe.record("go")
    wait_until(lambda: "went on" in probe.trace, seconds=45)
    cluster.postgres.start()
    assert result(api, bystander) == "Undisturbed"
    assert "Unavailable" in result(api, reader)


def test_large_files_are_kept_when_postgresql_crashes_while_they_are_stored(cluster, api):
    session = api.new_session(agent=api.new_agent(tools=["write_much"]))
    blocker = psycopg.connect(cluster.env["DATABASE_URL"])
    blocker.execute("LOCK TABLE sessions_app_hold IN SHARE MODE")
    run = api.send(session, script(call("write_much"), "Done."))
    waiting = "SELECT query FROM pg_stat_activity WHERE wait_event_type = 'Lock'"
    wait_until(lambda: any('INSERT INTO "sessions_app_hold"' in query for query in cluster.postgres.sql(waiting)))
    cluster.postgres.stop(crash=True)
    blocker.close()
    cluster.postgres.start()
    assert result(api, run) == "Written"
    assert api.request("GET", f"sessions/{session['id']}/files/large.bin").content == bytes(2_000_000)
