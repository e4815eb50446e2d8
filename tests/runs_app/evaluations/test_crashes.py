"""An evaluation outlives its workers."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.runs_app.evaluations.suites import Suite, counts
from tests.support.scripts import call, script
from tests.support.waiting import wait_until


def suite_of_runs(api, probe, size):
    def run(_):
        return api.ask(api.new_session(), script(call("unsafe", probe=probe), "Done."))

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(run, range(size)))
    suite = Suite(api)
    assert api.post(f"{suite.path}runs/")["added"] == size
    return suite


def wait_for_passes(api, evaluation, count):
    def passed():
        return api.get(f"evaluations/{evaluation['id']}/", wait=0.5)["passed"] >= count

    wait_until(passed, f"{count} results", seconds=120)


def assert_counted_once(api, suite, evaluation, size):
    assert counts(suite.ended(evaluation, seconds=180)) == (size, 0, 0)
    results = suite.results(evaluation)
    assert len(results) == len({result["case"] for result in results}) == size
    assert {row["id"] for row in api.rows("sessions/", purpose="evaluation")} == {each["session"] for each in results}


@pytest.mark.timeout(400)
def test_200_cases_outlive_kill_9(make_site, probe):
    site = make_site()
    suite = suite_of_runs(site.api, probe, 30)
    typed = (json.dumps({"input": script(call("unsafe", probe=probe), "Done.")}) for _ in range(170))
    site.api.request("POST", f"{suite.path}import/", content="\n".join(typed).encode()).raise_for_status()
    trace, evaluation = probe.trace, suite.start()
    for count in (10, 120):
        wait_for_passes(site.api, evaluation, count)
        site.crash_and_restart()
    assert_counted_once(site.api, suite, evaluation, 200)
    assert (len(trace), probe.trace) == (30, trace)


def test_other_workers_take_an_evaluation_over(cluster, probe):
    first = cluster.worker()
    suite = suite_of_runs(cluster.api, probe, 20)
    evaluation = suite.start()
    wait_for_passes(cluster.api, evaluation, 1)
    first.kill()
    cluster.worker()
    cluster.worker()
    assert_counted_once(cluster.api, suite, evaluation, 20)
    assert len(probe.trace) == 20
