from itertools import count

import pytest

from tests.runs_app.worker.checks import assert_sound, begin, committed_rows
from tests.support.client import ENDED
from tests.support.probes import Probe
from tests.support.scripts import call, say

MODULES = "tests.support.tools,tests.runs_app.worker.commit_points,tests.runs_app.worker.respawn"


@pytest.mark.slow
def test_a_run_survives_a_kill_on_either_side_of_each_of_its_commits(make_site, redis):
    site, orders = make_site("--no-worker", REDIS_URL=redis.url), Probe()
    worker = site.worker(AGENTSITE_MODULES=MODULES, AGENTSITE_LEASE_SECONDS="0.5", COMMIT_PROBE=orders)
    worker.wait_ready(lambda: "is ready" in worker.log)
    api, repeats, unknown = site.api, set(), set()
    for point in count(1):
        unsafe, repeatable, transactional = Probe(), Probe(), Probe()
        orders.record(f"SIGKILL {point}")
        run = begin(
            api,
            call("ask_always", probe=unsafe),
            call("repeatable", probe=repeatable),
            call("transactional", probe=transactional),
            say("All ", "done."),
        )
        while (run := api.wait_for(run, "waiting", *ENDED))["status"] == "waiting":
            [waiting] = api.tool_calls(run, status="waiting")
            if waiting["waiting_for"] == "unknown_outcome":
                unknown.add(len(unsafe.trace))
            api.decide(waiting, "answer" if unsafe.trace else "approve", text="done" if unsafe.trace else "")
        survived = orders.trace[-1].startswith("SIG")
        orders.record("spare")

        assert api.texts(run["session"])[1:] == ["", "done"] * 3 + ["All done."], point
        assert run["status"] == "completed", point
        assert len(unsafe.trace) == 1, point
        assert len({line.split()[0] for line in repeatable.trace}) == 1, point
        assert committed_rows(api, transactional) == 1, point
        assert_sound(api, run["session"])
        repeats.add((len(repeatable.trace), len(transactional.trace)))
        if survived:
            break

    # The kills fell on both sides of every effect.
    assert unknown == {0, 1}
    assert repeats == {(1, 1), (2, 1), (1, 2)}
