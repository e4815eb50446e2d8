"""Large contents are stored before the transaction that stores a call's result."""

import hashlib
import re

import pytest
from django.db import OperationalError

from runs_app.testing import run_agent, use
from runs_app.tools import File, ToolContext
from sessions_app import blobs
from sessions_app.db import retries, threads
from sessions_app.models import Blob, Hold
from tests.runs_app.tools import samples
from tests.support.scripts import call, script

LARGE = b"x" * 2**21


@pytest.fixture
def produce(transactional_db, register):
    @register
    def produce(ctx: ToolContext) -> File:
        ctx.files["large"] = LARGE
        ctx.files.write("run.sh", b"true", executable=True)
        ctx.files["empty"] = b""
        del ctx.files["old"]
        return File(samples.picture(), "a.png")

    return lambda: run_agent("Go", tools=["produce"], script=[use("produce"), "Done."], files={"old": "1"})


@pytest.fixture
def failing_holds(monkeypatch):
    errors, hold = [], blobs.hold

    def failing(*arguments):
        if errors:
            raise errors.pop()
        return hold(*arguments)

    monkeypatch.setattr(blobs, "hold", failing)
    return errors


def test_a_large_result_outlasts_an_outage_and_leaves_no_hold(produce, failing_holds):
    failing_holds.append(threads.Unavailable())
    run = produce()
    assert (failing_holds, run.calls[0]["status"]) == ([], "succeeded")
    assert run.files == {"large": LARGE, "run.sh": b"true", "empty": b""}
    assert blobs.read(blobs.digest(samples.picture())) == samples.picture()
    assert not Hold.objects.exists()


def test_contents_that_the_database_cannot_take_fail_the_call_alone(produce, failing_holds):
    failing_holds += [OperationalError("database or disk is full")] * retries.TRIES
    run = produce()
    assert (run.output, run.files, run.calls[0]["caveat"]) == ("Done.", {"old": b"1"}, "edits_dropped")
    assert "were not kept. OperationalError: database or disk is full" in run.calls[0]["result"]


def test_contents_over_a_limit_are_refused_without_being_stored(produce, settings):
    settings.AGENTSITE_MAX_FILE_BYTES = 2**20
    run = produce()
    assert "large has 2,097,152 bytes; a file may have 1,048,576" in run.calls[0]["result"]
    assert not Blob.objects.filter(digest=blobs.digest(LARGE)).exists()


@pytest.mark.slow
@pytest.mark.bubblewrap
def test_a_command_writes_ten_files_of_24_mib_on_postgresql(cluster):
    api = cluster.api
    cluster.worker()
    session = api.new_session(agent=api.new_agent(tools=["shell"], approvals={"shell": "never"}))
    command = "for n in {0..9}; do head -c 24M /dev/urandom > $n; done; sha256sum 9"
    run = api.wait_for(api.send(session, script(call("shell", command=command))), seconds=110)
    [made] = api.tool_calls(run)
    assert made["status"] == "succeeded"
    assert [file["size"] for file in api.rows(f"sessions/{session['id']}/files/")] == [24 * 2**20] * 10
    last = api.request("GET", f"sessions/{session['id']}/files/9").content
    assert re.match(r"\w+", made["result"])[0] == hashlib.sha256(last).hexdigest()
