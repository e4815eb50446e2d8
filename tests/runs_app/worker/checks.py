"""What several of these tests do and ask."""

import threading
from concurrent.futures import ThreadPoolExecutor

from tests.support.scripts import call, script
from tests.support.waiting import wait_until


def at_once(*jobs):
    """Run the jobs side by side from a common start, and return their values."""
    start = threading.Barrier(len(jobs))

    def run(job):
        start.wait()
        return job()

    with ThreadPoolExecutor(len(jobs)) as threads:
        return list(threads.map(run, jobs))


def begin(api, *steps, **fields):
    """Start a script in a new session."""
    return api.send(api.new_session(), script(*steps), **fields)


def waiting_call(api, run):
    api.wait_for(run, "waiting")
    [found] = api.tool_calls(run, status="waiting")
    return found


def committed_rows(api, probe):
    """How many rows the tool `transactional` has left for the probe."""
    run = api.wait_for(begin(api, call("committed", probe=probe)))
    return int(api.tool_calls(run)[0]["result"])


def wait_idle(api, session):
    wait_until(lambda: api.session(session)["status"] == "idle", "the session to be idle")


def assert_sound(api, session):
    """Event numbers are dense, and each run's last event is its only end."""
    events = api.events(session, limit=500)
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    for run in {event["run"] for event in events} - {None}:
        own = [event["type"] for event in events if event["run"] == run]
        assert (own.count("run.ended"), own[-1]) == (1, "run.ended"), own
