"""A tool's reads of its files outlast a restart of the database."""

import time

import pytest

from tests.support.scripts import call, script
from tests.support.waiting import wait_until

MODULE = '''
from runs_app.tools import ToolContext, tool
from tests.support.probes import Probe
from tests.support.waiting import wait_until

@tool()
def read_late(ctx: ToolContext, probe: str) -> str:
    """Read a file once the test says so."""
    Probe(probe).record("begun")
    wait_until(lambda: "go" in Probe(probe).trace)
    return ctx.files["notes.txt"].decode()
'''


@pytest.mark.slow
def test_a_call_that_reads_a_file_while_postgresql_is_down_succeeds(cluster, probe, tmp_path):
    (tmp_path / "late_reader.py").write_text(MODULE)
    cluster.env["AGENTSITE_MODULES"] += ",late_reader"
    cluster.env["PYTHONPATH"] += f":{tmp_path}"
    cluster.env["AGENTSITE_LEASE_SECONDS"] = "60"
    cluster.crash_and_restart()
    cluster.worker()
    api = cluster.api
    session = api.new_session(agent=api.new_agent(tools=["read_late"]))
    assert api.request("PUT", f"sessions/{session['id']}/files/notes.txt", content=b"Kept").is_success
    run = api.send(session, script(call("read_late", probe=probe), "Done."))
    wait_until(lambda: probe.trace)
    cluster.postgres.stop()
    probe.record("go")
    time.sleep(12)  # Longer than one wait for a connection.
    cluster.postgres.start()
    wait_until(lambda: api.request("GET", f"runs/{run['id']}/").json().get("status") == "completed")
    assert api.texts(session, "tool") == ["Kept"]
