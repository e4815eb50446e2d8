import json

import pytest

from tests.runs_app.builtin_tools.steps import child_runs, outcomes, turn, use
from tests.support.scripts import call, calls, hold, say, script


def task(agent, *steps):
    return use("task", agent=agent, prompt=script(*steps))


def slow(turns, seconds):
    return [calls(use("add", a=place, b=1), delay=seconds) for place in range(turns)]


def test_a_parents_stricter_rule_binds_its_grandchild(api):
    session = api.new_session(agent=api.new_agent(tools=["task", "write_file"], approvals={"write_file": "always"}))
    api.send(session, script(calls(task("tester", calls(task("tester", call("write_file", path="a", content="A")))))))
    (grandchild,) = child_runs(api, child_runs(api, session)[0]["session"])
    assert api.tool_calls(api.wait_for(grandchild, "waiting"))[0]["waiting_for"] == "approval"


def test_a_parents_laxer_rule_does_not_free_its_child(api, probe):
    session = api.new_session(agent=api.new_agent(tools=["task", "ask_always"], approvals={"ask_always": "never"}))
    api.send(session, script(calls(task("tester", call("ask_always", probe=probe)))))
    api.wait_for(child_runs(api, session)[0], "waiting")
    assert probe.trace == []


def test_an_agent_starts_and_is_told_of_only_the_subagents_that_it_lists(api, model_server):
    helper = api.new_agent()
    session = api.new_session(agent=api.new_agent(tools=["task"], subagents=[helper]))
    play = script(calls(task("tester", "No"), task(helper, "Yes")))
    offer = f"The agents that `task` can name: {helper}."
    assert outcomes(api, api.wait_for(api.send(session, play))) == [
        ("failed", f"There is no such agent. {offer}"),
        ("succeeded", "Yes"),
    ]
    assert offer in str(model_server.requests(play)[0])


def test_a_grandchild_cannot_outlast_the_top_runs_seconds(api, session):
    family = calls(task("tester", calls(task("tester", *slow(30, 0.3)))))
    run = api.wait_for(api.send(session, script(family), budget={"max_seconds": 1.5}), "failed")
    (grandchild,) = child_runs(api, child_runs(api, session)[0]["session"])
    assert (run["detail"], grandchild["detail"]) == ("max_seconds", "max_seconds")
    assert grandchild["turns"] <= 6


def test_the_seconds_of_one_child_after_another_add_up(api, session):
    steps = [calls(task("tester", say(f"Child {place}", delay=0.6))) for place in range(10)]
    run = api.wait_for(api.send(session, script(*steps), budget={"max_seconds": 1.5}), "failed")
    assert (run["detail"], run["turns"] <= 3) == ("max_seconds", True)


def test_a_child_that_gives_up_is_no_success(api, session):
    agent = api.new_agent(tools=["done"])
    assert turn(api, session, task(agent, call("done", reason="No database.", reached=False))) == [
        ("failed", "The subagent did not reach its goal. Its report:\nNo database.")
    ]


def test_a_child_whose_edits_were_dropped_has_a_caveat(api, session):
    writers = [task("tester", call("write_file", path="both", content=name)) for name in "ab"]
    run = api.wait_for(api.send(session, script(calls(*writers))))
    assert {made["caveat"] for made in api.tool_calls(run)} == {None, "edits_dropped"}


@pytest.mark.parametrize(("given", "reached"), [({}, True), ({"reached": False}, False), ({"reached": "false"}, False)])
def test_giving_up_is_told_from_reaching_the_goal(api, session, given, reached):
    run = api.ask(session, script(call("done", reason="Report.", **given)), mode="goal")
    assert (run["end_reason"], run["goal_reached"]) == ("done", reached)
    assert api.ask(session, script("Hi"))["goal_reached"] is None


def test_a_parents_rule_holds_for_all_that_goes_on_from_its_child(api):
    session = api.new_session(agent=api.new_agent(tools=["task", "write_file"], approvals={"write_file": "always"}))
    write = call("write_file", path="a", content="A")
    top = api.send(session, script(calls(task("tester", write))))
    child = api.cancel(api.wait_for(child_runs(api, session)[0], "waiting"))
    api.wait_for(top, "completed")
    fork = api.fork(child["session"])
    for go_on in (
        lambda: api.post(f"runs/{child['id']}/replay/"),
        lambda: api.retry(child, session=fork["id"]),
        lambda: api.retry(child),
        lambda: api.send(child["session"], script(write)),
        lambda: api.send(api.fork(fork), script(write)),
    ):
        run = api.wait_for(go_on(), "waiting")
        assert api.tool_calls(run)[0]["waiting_for"] == "approval"
        api.cancel(run)


def test_the_turns_and_seconds_of_subagents_at_work_are_known(api, session, probe):
    grandchild = task("tester", *slow(2, 0.2), say("A", hold(probe), "B"))
    run = api.send(session, script(calls(task("tester", calls(grandchild)))))
    probe.wait_reached()
    ((_, told),) = turn(api, api.new_session(), use("progress", run=run["id"]))
    api.cancel(run)
    turns, seconds = json.loads(told)
    assert turns == 1 + 3
    assert seconds >= 0.4
