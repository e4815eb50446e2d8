"""One machine, and its only process dies."""

from types import SimpleNamespace

import pytest

from tests.runs_app.worker.checks import assert_sound, begin, committed_rows, waiting_call
from tests.support.probes import Probe
from tests.support.scripts import call, calls, hold, invocation, say, script
from tests.support.site import Site
from tests.support.waiting import wait_until

DECISIONS = ("approve", "answer", "deny")


@pytest.fixture(scope="module")
def crash(tmp_path_factory, model_server, template):
    """One kill -9 that falls on runs in every state. Each has a probe of the same name."""
    with Site(tmp_path_factory.mktemp("crash"), model_server, template.postgres, template) as site:
        site.serve()
        site.furnish()
        api, runs, probes = site.api, {}, {}

        def start(name, make_step):
            probes[name] = Probe()
            runs[name] = begin(api, make_step(probes[name]), "Finished.")
            probes[name].wait_reached()

        finished = probes["finished"] = Probe()
        sibling = invocation("unsafe", {"probe": finished})
        start("repeatable", lambda probe: calls(sibling, invocation("repeatable", {"probe": probe, "block": True})))
        wait_until(lambda: api.tool_calls(runs["repeatable"], status="succeeded"))
        runs["queued"] = api.send(runs["repeatable"]["session"], script("Next."))
        start("streaming", lambda probe: say("First half, ", hold(probe), "second half."))
        for decision in DECISIONS:
            start(decision, lambda probe: call("unsafe", probe=probe, block=True))
        runs["waiting"] = api.wait_for(begin(api, call("ask_always", probe=Probe()), "Finished."), "waiting")
        # Last, since on SQLite it holds the write lock.
        start("transactional", lambda probe: call("transactional", probe=probe, block=True))
        site.server.kill()
        for probe in probes.values():
            probe.open()
        site.serve()
        yield SimpleNamespace(site=site, api=api, runs=runs, probes=probes)


def test_a_repeatable_call_runs_again_with_the_same_key(crash):
    assert crash.api.wait_for(crash.runs["repeatable"])["output"] == "Finished."
    first, second = (line.split()[0] for line in crash.probes["repeatable"].trace)
    assert first == second


def test_a_recorded_call_does_not_run_again(crash):
    assert crash.api.wait_for(crash.runs["repeatable"])["status"] == "completed"
    assert len(crash.probes["finished"].trace) == 1


def test_a_queued_run_still_gets_its_turn(crash):
    assert crash.api.wait_for(crash.runs["queued"])["output"] == "Next."
    assert_sound(crash.api, crash.runs["queued"]["session"])


def test_a_transactional_call_commits_once(crash):
    assert crash.api.wait_for(crash.runs["transactional"])["output"] == "Finished."
    assert len(crash.probes["transactional"].trace) == 2
    assert committed_rows(crash.api, crash.probes["transactional"]) == 1


def test_half_an_answer_does_not_enter_the_history(crash):
    run = crash.api.wait_for(crash.runs["streaming"])
    assert crash.api.texts(run["session"], "assistant") == ["First half, second half."]
    assert run["turns"] == 1


def test_a_run_still_waits_for_its_approval(crash):
    waiting = waiting_call(crash.api, crash.runs["waiting"])
    assert waiting["waiting_for"] == "approval"
    crash.api.decide(waiting, "approve")
    assert crash.api.wait_for(crash.runs["waiting"])["output"] == "Finished."


@pytest.mark.parametrize(
    ("decision", "status", "result", "times"),
    [("approve", "succeeded", "done", 2), ("answer", "succeeded", "I looked.", 1), ("deny", "denied", "may have", 1)],
)
def test_a_person_settles_an_interrupted_unsafe_call(crash, decision, status, result, times):
    api, run, probe = crash.api, crash.runs[decision], crash.probes[decision]
    waiting = waiting_call(api, run)
    assert (waiting["waiting_for"], len(probe.trace)) == ("unknown_outcome", 1)
    api.decide(waiting, decision, text="I looked.")
    assert api.wait_for(run)["output"] == "Finished."
    [settled] = api.tool_calls(run)
    assert (settled["status"], settled["decided_by"], len(probe.trace)) == (status, "ada", times)
    assert result in settled["result"]
