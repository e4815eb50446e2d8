"""Celery's own command runs a worker."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import Process
from tests.support.scripts import call, script
from tests.support.waiting import wait_until

CELERY = [Path(sys.executable).with_name("celery"), "-A", "agentsite"]
JOBS = """
from celery import shared_task

@shared_task(name="shout")
def shout(text):
    print(text)
"""


def celery_worker(site, *flags):
    log = site.folder / f"celery-{len(site.processes)}.log"
    site.processes.append(Process([*CELERY, "worker", *flags], log, env=site.env, cwd=site.folder))
    return site.processes[-1]


@pytest.mark.slow
@pytest.mark.any_database
def test_it_executes_runs_answers_inspect_and_stops_gracefully(make_site, redis, probe):
    site = make_site("--no-worker", REDIS_URL=redis.url)
    api, worker = site.api, celery_worker(site, "--pool", "threads", "--concurrency", "1")
    run = api.send(api.new_session(), script(call("unsafe", probe=probe, block=True), "Done."))
    probe.wait_reached()

    def stats():
        asked = subprocess.run([*CELERY, "inspect", "stats", "--json"], env=site.env, capture_output=True)
        return asked.returncode == 0 and json.loads(asked.stdout)

    (report,) = wait_until(stats).values()
    assert (report["agentsite"]["slots"], report["agentsite"]["runs"]) == (1, [run["id"]])

    worker.signal(signal.SIGTERM)
    wait_until(lambda: "running tools have" in worker.log)
    probe.open()
    assert worker.wait() == 0
    assert [made["status"] for made in api.tool_calls(run)] == ["succeeded"]
    site.worker()
    assert (api.wait_for(run)["output"], len(probe.trace)) == ("Done.", 1)


@pytest.mark.slow
@pytest.mark.any_database
@pytest.mark.parametrize(
    ("flags", "has_redis", "words"),
    [
        ((), True, "--pool threads"),
        (("--pool", "solo"), True, "--pool threads"),
        (("-P", "threads"), False, "REDIS_URL"),
    ],
)
def test_a_worker_that_could_not_execute_runs_is_refused(make_site, redis, flags, has_redis, words):
    worker = celery_worker(make_site(serve=False, REDIS_URL=redis.url * has_redis), *flags)
    assert worker.wait() == 1
    assert words in worker.log.splitlines()[-1]
    assert "Traceback" not in worker.log


@pytest.mark.slow
@pytest.mark.any_database
def test_a_worker_of_other_queues_runs_its_own_tasks_and_no_runs(make_site, redis):
    site = make_site("--no-worker", REDIS_URL=redis.url)
    (site.folder / "jobs.py").write_text(JOBS)
    site.env["PYTHONPATH"] += f":{site.folder}"
    run = site.api.send(site.api.new_session(), "Hello")
    worker = celery_worker(site, "--pool", "solo", "--queues", "mail", "--include", "jobs")
    subprocess.run([*CELERY, "call", "shout", "--args", '["Sent."]', "--queue", "mail"], env=site.env, check=True)
    wait_until(lambda: "Sent." in worker.log)
    assert site.api.run(run)["status"] == "queued"
