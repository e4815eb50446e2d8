from tests.runs_app.builtin_tools.steps import child_runs, listed, outcomes, turn, upload, use, workspace
from tests.support.probes import Probe
from tests.support.scripts import call, calls, hold, say, script
from tests.support.waiting import wait_until


def task(agent, *steps):
    return use("task", agent=agent, prompt=script(*steps))


def test_children_run_side_by_side_and_report_in_the_order_of_their_calls(api, agent, session, probe):
    both = calls(*(task(agent, say(text, wait=probe, usage=[100, 10])) for text in ("One", "Two")), usage=[1, 1])
    run = api.send(session, script(both, say("Done", usage=[2, 2])))
    probe.wait_reached(2)
    assert [made["waiting_for"] for made in api.tool_calls(api.wait_for(run, "waiting"))] == ["subagent"] * 2
    api.refused(409, "POST", f"tool-calls/{api.tool_calls(run)[0]['id']}/decide/", {"decision": "approve"})
    probe.open()
    usage = api.wait_for(run, "completed")["usage"]
    assert api.texts(session, "tool") == ["One", "Two"]
    assert (usage["input_tokens"], usage["output_tokens"]) == (203, 23)


def test_one_worker_slot_carries_a_family_to_depth_two_and_no_deeper(small):
    api, session = small.api, small.api.new_session()
    grandchild = task("tester", calls(task("tester", "Never")), "Grandchild")
    assert turn(api, session, task("tester", calls(grandchild), "Child")) == [("succeeded", "Child")]
    (child,) = child_runs(api, session)
    assert outcomes(api, child) == [("succeeded", "Grandchild")]
    assert outcomes(api, child_runs(api, child["session"])[0]) == [
        ("failed", "Subagents nest only to depth 2. Do this task yourself.")
    ]


def test_a_task_for_nobody_or_for_nothing_fails_and_starts_no_session(api, agent, session):
    nobody, nothing = turn(api, session, task("nobody"), use("task", agent=agent, prompt=" "))
    assert nobody[1].startswith("There is no such agent.")
    assert nothing == ("failed", "The prompt is empty.")
    assert api.rows("sessions/", parent=session["id"]) == []


def test_a_child_gets_the_files_as_earlier_calls_left_them_and_its_changes_come_back(api, agent, session):
    upload(api, session, "run.sh", b"old", executable=True)
    upload(api, session, "junk", b"x")
    work = calls(
        use("edit_file", path="plan", old="todo", new="done"),
        use("write_file", path="run.sh", content="new"),
        use("put_file", path="junk", text=None),
    )
    turn(api, session, use("write_file", path="plan", content="todo"), task(agent, work))
    assert workspace(api, session) == {"plan": b"done", "run.sh": b"new"}
    assert listed(api, session)["run.sh"]["executable"]


def test_of_two_children_that_change_one_file_the_later_is_told_so(api, agent, session):
    def writer(name):
        return task(agent, calls(*(use("write_file", path=path, content=name) for path in (name, "both"))))

    made = dict(zip("ab", turn(api, session, writer("a"), writer("b")), strict=True))
    (first,) = [name for name, (_, text) in made.items() if "changes to both were not kept" not in text]
    assert workspace(api, session) == {"a": b"a", "b": b"b", "both": first.encode()}


def test_a_childs_approval_goes_to_the_parents_owner(outsider, agent, probe):
    session = outsider.new_session(agent=agent)
    run = outsider.send(session, script(calls(task(agent, call("ask_always", probe=probe), "Did it"))))
    (asked,) = outsider.tool_calls(outsider.wait_for(child_runs(outsider, session)[0], "waiting"))
    assert asked in outsider.rows("tool-calls/", status="waiting")
    outsider.decide(asked, "approve")
    assert (outcomes(outsider, outsider.wait_for(run)), len(probe.trace)) == ([("succeeded", "Did it")], 1)


def test_a_child_that_uses_up_the_parents_budget_is_partial_and_its_files_stay_behind(api, agent, session):
    costly = calls(use("write_file", path="half", content="x"), pieces=["Halfway."], usage=[995, 0])
    run = api.send(session, script(calls(task(agent, costly), usage=[10, 0])), budget={"max_tokens": 1000})
    assert api.wait_for(run, "failed")["detail"] == "max_tokens"
    ((status, text),) = outcomes(api, run)
    assert status == "failed"
    assert all(words in text for words in ("budget_exhausted: max_tokens", "partial", "Halfway."))
    assert (workspace(api, session), workspace(api, child_runs(api, session)[0]["session"])) == ({}, {"half": b"x"})


def test_cancel_reaches_the_grandchild_and_a_retry_asks_before_it_starts_them_again(api, agent, session, probe):
    run = api.send(session, script(calls(task(agent, calls(task(agent, say("A", hold(probe), "B")))))))
    probe.wait_reached()
    (child,) = child_runs(api, session)
    (grandchild,) = child_runs(api, child["session"])
    api.cancel(run)
    assert [api.wait_for(each, "cancelled")["end_reason"] for each in (child, grandchild)] == ["parent"] * 2

    api.cancel(again := api.wait_for(api.retry(run), "waiting"))
    (asked,) = api.tool_calls(again := api.wait_for(api.retry(again), "waiting"))
    assert (asked["waiting_for"], len(api.rows("sessions/", parent=session["id"]))) == ("unknown_outcome", 1)
    probe.open()
    api.decide(asked, "approve")
    assert outcomes(api, api.wait_for(again, "completed")) == [("succeeded", "ok")]
    assert len(api.rows("sessions/", parent=session["id"])) == 2


def test_cancel_reaches_more_grandchildren_than_one_transaction_takes(api, agent, session, probe):
    effects = Probe()
    leaf = task(agent, calls(use("unsafe", probe=effects), wait=probe))
    run = api.send(session, script(calls(*[task(agent, calls(*[leaf] * 12))] * 2)))
    probe.wait_reached(24)
    grandchildren = [each for child in child_runs(api, session, 2) for each in child_runs(api, child["session"], 12)]
    assert api.cancel(run)["status"] == "cancelled"
    probe.open()
    assert {api.wait_for(each, "cancelled")["end_reason"] for each in grandchildren} == {"parent"}
    assert effects.trace == []


def test_a_child_is_cancelled_alone_and_deleted_with_its_parent(api, agent, session, probe, model_server):
    prompts = [script(say("A", hold(probe), "B")) for _ in range(2)]
    run = api.send(session, script(calls(*(use("task", agent=agent, prompt=prompt) for prompt in prompts))))
    probe.wait_reached(2)
    stopped, working = child_runs(api, session, 2)
    assert "Cancel it first" in api.refused(409, "DELETE", f"sessions/{stopped['session']}/")["message"]
    api.cancel(stopped)
    (reported,) = wait_until(lambda: api.tool_calls(run, status="failed"), "the report")
    assert "stopped early (cancelled: user)" in reported["result"]
    api.delete(f"sessions/{stopped['session']}/")
    api.delete(f"sessions/{session['id']}/")
    api.refused(404, "GET", f"sessions/{working['session']}/")
    for prompt in prompts:
        model_server.wait_closed(prompt)


def test_a_crash_between_a_childs_end_and_its_report_loses_and_repeats_nothing(small, probe):
    api, session, gate = small.api, small.api.new_session(), Probe()
    work = calls(use("unsafe", probe=probe), use("write_file", path="a", content="A"), usage=[10, 0])
    child = task("tester", work, say("Child", wait=gate, usage=[10, 0]))
    run = api.send(session, script(calls(child, usage=[1, 0]), say("Parent", usage=[1, 0])))
    gate.wait_reached()
    (orders := Probe(small.env["REPORT_PROBE"])).record("die")
    gate.open()
    orders.wait_reached(2)
    small.crash_and_restart()
    assert api.wait_for(run, "completed")["usage"]["input_tokens"] == 22
    assert (outcomes(api, run), workspace(api, session)) == ([("succeeded", "Child")], {"a": b"A"})
    assert len(probe.trace) == 1
