from functools import partial

import pytest

from tests.runs_app.worker.checks import at_once, begin, waiting_call
from tests.support.probes import Probe
from tests.support.scripts import call, calls, invocation, script
from tests.support.waiting import wait_until


@pytest.mark.parametrize(
    ("decision", "status", "result", "times"),
    [("approve", "succeeded", "done", 1), ("answer", "succeeded", "My words.", 0), ("deny", "denied", "My words.", 0)],
)
def test_a_call_waits_for_its_decision_and_keeps_who_and_when(api, probe, decision, status, result, times):
    run = begin(api, call("ask_always", probe=probe), "Finished.")
    waiting = waiting_call(api, run)
    assert (waiting["waiting_for"], waiting["arguments"], probe.trace) == ("approval", {"probe": probe}, [])
    assert api.session(run["session"])["status"] == "waiting"
    api.decide(waiting, decision, text="My words.")
    assert api.run(run)["status"] != "waiting"
    assert api.wait_for(run)["output"] == "Finished."
    [settled] = api.tool_calls(run)
    assert (settled["status"], settled["decided_by"], len(probe.trace)) == (status, "ada", times)
    assert result in settled["result"]
    assert settled["created_at"] < settled["decided_at"] <= settled["ended_at"]


def test_always_asks_every_time(api, probe):
    run = begin(api, call("ask_always", probe=probe), call("ask_always", probe=probe))
    api.decide(waiting_call(api, run), "approve")
    assert waiting_call(api, run)["waiting_for"] == "approval"
    assert len(probe.trace) == 1


def test_once_holds_for_the_session_after_an_approval_and_not_for_its_forks(api, session, probe):
    asking = script(call("ask_once", probe=probe))
    for decision in ("deny", "approve"):
        run = api.send(session, asking)
        api.decide(waiting_call(api, run), decision)
        api.wait_for(run)
    assert api.ask(session, asking)["status"] == "completed"
    assert api.ask(api.fork(session), asking)["status"] == "waiting"
    assert len(probe.trace) == 2


@pytest.mark.parametrize(("amount", "status"), [(100, "completed"), (101, "waiting")])
def test_a_predicate_sees_the_arguments(api, session, probe, amount, status):
    assert api.ask(session, script(call("ask_over_100", probe=probe, amount=amount)))["status"] == status


@pytest.mark.parametrize(
    ("tool", "rule", "status"), [("ask_always", "never", "completed"), ("unsafe", "always", "waiting")]
)
def test_an_agents_rule_overrides_the_tools(api, probe, tool, rule, status):
    session = api.new_session(agent=api.new_agent(tools=[tool], approvals={tool: rule}))
    assert api.ask(session, script(call(tool, probe=probe)))["status"] == status
    assert len(probe.trace) == (status == "completed")


def test_ask_user_gives_the_answer_to_the_model(api, model_server):
    asking = script(call("ask_user", question="Which colour?"))
    run = api.send(api.new_session(agent=api.new_agent(tools=["ask_user"])), asking)
    waiting = waiting_call(api, run)
    assert waiting["waiting_for"] == "answer"
    api.refused(400, "POST", f"tool-calls/{waiting['id']}/decide/", {"decision": "approve"})
    api.decide(waiting, "answer", text="Vermilion")
    assert api.wait_for(run)["status"] == "completed"
    assert "Vermilion" in str(model_server.requests(asking)[-1]["body"])


def test_an_expired_call_is_denied_and_the_run_goes_on(api, probe):
    run = api.wait_for(begin(api, call("ask_always", probe=probe), "Finished.", budget={"wait_seconds": 0.1}))
    [expired] = api.tool_calls(run)
    assert (run["output"], expired["status"], expired["decided_by"], probe.trace) == ("Finished.", "denied", None, [])
    assert "expired" in expired["result"]
    api.refused(409, "POST", f"tool-calls/{expired['id']}/decide/", {"decision": "approve"})


def test_a_call_that_is_approved_starts_while_its_sibling_runs(api, probe):
    gated = Probe()
    run = begin(
        api, calls(invocation("ask_always", {"probe": gated}), invocation("unsafe", {"probe": probe, "block": True}))
    )
    probe.wait_reached()
    api.decide(api.tool_calls(run, status="waiting")[0], "approve")
    wait_until(lambda: api.tool_calls(run, status="succeeded"))
    probe.open()
    assert api.wait_for(run)["status"] == "completed"
    assert (len(gated.trace), len(probe.trace)) == (1, 1)


def test_of_racing_decisions_one_counts(api, probe):
    run = begin(api, call("ask_always", probe=probe))
    path, decisions = f"tool-calls/{waiting_call(api, run)['id']}/decide/", ["approve", "deny"] * 4
    answers = at_once(*(partial(api.request, "POST", path, {"decision": decision}) for decision in decisions))
    statuses = [answer.status_code for answer in answers]
    assert sorted(statuses) == [200] + [409] * 7
    assert api.wait_for(run)["status"] == "completed"
    assert len(probe.trace) == (decisions[statuses.index(200)] == "approve")


def test_racing_decisions_on_several_calls_all_count(api):
    probes = [Probe() for _ in range(6)]
    run = api.wait_for(begin(api, calls(*(invocation("ask_always", {"probe": probe}) for probe in probes))), "waiting")
    at_once(*(partial(api.decide, waiting, "approve") for waiting in api.tool_calls(run)))
    assert api.wait_for(run)["status"] == "completed"
    assert [len(probe.trace) for probe in probes] == [1] * 6


def test_owners_staff_and_reviewers_decide_and_others_do_not(site, api, outsider, probe):
    reviewer = site.user()
    own = waiting_call(api, begin(api, call("ask_always", probe=probe)))
    outsider.refused(404, "POST", f"tool-calls/{own['id']}/decide/", {"decision": "approve"})
    site.command(
        "shell",
        "--command",
        f"User.objects.get(username={reviewer.username!r})"
        ".user_permissions.add(Permission.objects.get(codename='review_session'))",
    )
    for decider in (outsider, api, reviewer):
        waiting = waiting_call(outsider, begin(outsider, call("ask_always", probe=probe)))
        assert decider.decide(waiting, "deny")["decided_by"] == decider.username


def test_a_cancelled_call_cannot_be_decided_and_asks_again_in_a_retry(api, probe):
    run = begin(api, call("ask_always", probe=probe))
    waiting = waiting_call(api, run)
    api.cancel(run)
    api.refused(409, "POST", f"tool-calls/{waiting['id']}/decide/", {"decision": "approve"})
    assert waiting_call(api, api.retry(run))["waiting_for"] == "approval"
    assert probe.trace == []


@pytest.mark.parametrize(("decision", "times"), [("approve", 2), ("answer", 1), ("deny", 1)])
def test_the_retry_of_a_cancelled_run_asks_about_its_interrupted_unsafe_call(api, probe, decision, times):
    finished = Probe()
    both = calls(invocation("unsafe", {"probe": finished}), invocation("unsafe", {"probe": probe, "block": True}))
    run = begin(api, both, "Finished.")
    wait_until(lambda: probe.trace and api.tool_calls(run, status="succeeded"))
    api.cancel(run)
    probe.open()
    first_retry = api.wait_for(api.retry(run), "waiting")
    retry = api.retry(api.cancel(first_retry))
    waiting = waiting_call(api, retry)
    assert (waiting["waiting_for"], len(probe.trace)) == ("unknown_outcome", 1)
    api.decide(waiting, decision, text="I looked.")
    assert api.wait_for(retry)["output"] == "Finished."
    assert (len(finished.trace), len(probe.trace)) == (1, times)
