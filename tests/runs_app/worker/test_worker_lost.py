import os
import signal

from tests.runs_app.worker.checks import begin
from tests.support.scripts import call, script


def test_three_deaths_end_a_run_and_graceful_stops_do_not_count(make_site, redis, probe):
    site = make_site("--no-worker", REDIS_URL=redis.url)
    modules = "tests.support.tools,tests.runs_app.worker.respawn"
    worker = site.worker(AGENTSITE_MODULES=modules, AGENTSITE_LEASE_SECONDS="0.5", AGENTSITE_GRACE_SECONDS="0.05")
    worker.wait_ready(lambda: "is ready" in worker.log)
    api = site.api
    run = begin(api, call("repeatable", probe=probe, block=True), "Finished.")
    follower = api.send(run["session"], script("Next."))
    for times, number in enumerate([signal.SIGTERM] * 3 + [signal.SIGKILL] * 3, 1):
        probe.wait_reached(times)
        os.kill(int(probe.trace[-1].split()[-1]), number)

    lost = api.wait_for(run)
    assert (lost["status"], lost["end_reason"], len(probe.trace)) == ("failed", "worker_lost", 6)
    assert api.run(follower)["end_reason"] == "predecessor"
    probe.open()
    assert api.wait_for(api.retry(run))["output"] == "Finished."
