import signal

from tests.runs_app.worker.checks import assert_sound, begin, waiting_call
from tests.support.probes import Probe
from tests.support.scripts import call, hold, say
from tests.support.waiting import wait_until


def test_sigterm_lets_tools_finish_takes_nothing_new_and_cancels_nothing(make_site, probe):
    site, speaking, later = make_site(), Probe(), Probe()
    api = site.api
    working = begin(api, call("unsafe", probe=probe, block=True), "Finished.")
    streaming = begin(api, say("First half, ", hold(speaking), "second half."))
    probe.wait_reached()
    speaking.wait_reached()

    site.server.signal(signal.SIGTERM)
    wait_until(lambda: "Stopping" in site.server.log)
    accepted = begin(api, call("unsafe", probe=later), "Finished.")
    probe.open()
    assert site.server.wait() == 0
    assert not later.trace

    speaking.open()
    site.serve()
    outputs = [api.wait_for(run)["output"] for run in (working, streaming, accepted)]
    assert outputs == ["Finished.", "First half, second half.", "Finished."]
    assert (len(probe.trace), len(later.trace)) == (1, 1)
    assert api.texts(streaming["session"], "assistant") == ["First half, second half."]
    assert_sound(api, working["session"])


def test_a_tool_that_outlasts_the_grace_period_or_a_second_ctrl_c_has_an_unknown_outcome(make_site, probe):
    # With so long a lease, only a run that was handed back can go on in time.
    site = make_site(AGENTSITE_GRACE_SECONDS="0.2", AGENTSITE_LEASE_SECONDS="600")
    run = begin(site.api, call("unsafe", probe=probe, block=True))
    probe.wait_reached()
    site.server.signal(signal.SIGINT)
    assert site.server.wait() == 0

    site.env["AGENTSITE_GRACE_SECONDS"] = "600"
    site.serve()
    waiting = waiting_call(site.api, run)
    assert (waiting["waiting_for"], len(probe.trace)) == ("unknown_outcome", 1)

    site.api.decide(waiting, "approve")
    probe.wait_reached(2)
    site.server.signal(signal.SIGINT)
    wait_until(lambda: "Stopping" in site.server.log)
    site.server.signal(signal.SIGINT)
    assert site.server.wait() == 0
