from tests.runs_app.builtin_tools.steps import PNG, outcomes, upload, use, workspace
from tests.support.probes import Probe, unique
from tests.support.scripts import call, calls, hold, say, script
from tests.support.waiting import wait_until


def replay(api, run, **fields):
    return api.wait_for(api.post(f"runs/{run['id']}/replay/", **fields), "completed", "waiting")


def test_compared_models_answer_side_by_side_from_one_snapshot(api, session, probe):
    first = api.ask(session, "One")
    api.ask(session, "Two")
    body = {"input": (text := script(say("Mine", wait=probe))), "models": ["gemini", "chat", "claude"]}
    runs = api.post(f"sessions/{session['id']}/compare/", snapshot=first["snapshot"], **body)["runs"]
    probe.wait_reached(3)
    probe.open()
    for run, model in zip(runs, body["models"], strict=True):
        assert api.wait_for(run, "completed")["usage"]["cost"] > 0
        assert api.texts(run["session"]) == ["One", "ok", text, "Mine"]
        assert api.session(run["session"])["model"] == api.turns(run["session"])[-1]["model"] == model
    assert api.texts(session) == ["One", "ok", "Two", "ok"]


def test_a_refused_comparison_leaves_no_fork(api, outsider, session):
    route, good = f"sessions/{session['id']}/compare/", {"input": "Hi", "models": ["chat", "claude"]}
    faults = [
        ("models", ["chat"]),
        ("models", ["chat"] * 7),
        ("models", ["chat", "x"]),
        ("input", " "),
        ("snapshot", "x"),
    ]
    for field, value in faults:
        assert field in api.refused(400, "POST", route, good | {field: value})["fields"]
    outsider.refused(404, "POST", route, good)
    assert api.rows("sessions/", parent=session["id"]) == []


def test_a_replay_gets_the_recorded_results_in_order_and_works_on_its_own_files(api, agent, session, probe):
    upload(api, session, "a", b"x")
    upload(api, session, "cat.png", PNG)
    outside = calls(
        use("unsafe", probe=probe),
        use("explode"),
        use("whoami"),
        use("ask_always", probe=probe),
        use("ask_user", question="Well?"),
    )
    inside = calls(
        use("edit_file", path="a", old="x", new="xy"),
        use("update_state", patch=[{"op": "add", "path": "/k", "value": 1}]),
        use("whoami"),
        use("task", agent=agent, prompt=script(call("unsafe", probe=probe), "Child")),
    )
    run = api.ask(session, script(outside, inside, "Done"), attachments=["cat.png"])
    assert api.refused(409, "POST", f"runs/{run['id']}/replay/", {})["code"] == "not_replayable"
    approval, question = api.tool_calls(run, status="waiting")
    api.decide(approval, "deny")
    api.decide(question, "answer", text="Yes.")
    api.wait_for(run, "completed")
    upload(api, session, "a", b"later")

    again = replay(api, run, model="gemini")
    assert (again["output"], again["replay_of"], outcomes(api, again)) == ("Done", run["id"], outcomes(api, run))
    fork = api.session(again["session"])
    assert (workspace(api, fork)["a"], fork["state"], workspace(api, session)["a"]) == (b"xy", {"k": 1}, b"later")
    assert {turn["model"] for turn in api.turns(fork)} == {"gemini"}
    assert api.messages(fork)[0]["attachments"] == ["cat.png"]
    assert (len(probe.trace), api.rows("sessions/", parent=fork["id"])) == (2, [])


def test_a_call_without_a_record_waits_also_after_a_retry_and_runs_once_approved(api, session, probe):
    other = Probe()
    # Counted by request, the script goes on in the replay where the run left it.
    steps = call("unsafe", probe=probe), "Done", calls(use("unsafe", probe=other)), call("unsafe", probe=probe), "End"
    again = replay(api, api.ask(session, script(*steps, by_request=True)))
    assert ([made["waiting_for"] for made in api.tool_calls(again)], other.trace) == (["approval"], [])
    again = api.wait_for(api.retry(api.cancel(again)), "waiting")
    api.decide(api.tool_calls(again)[0], "approve")
    assert api.wait_for(again)["output"] == "End"
    assert (len(other.trace), len(probe.trace)) == (1, 1)


def test_a_replay_of_a_retried_run_has_the_results_of_both(api, session, probe):
    gate = Probe()
    run = api.send(session, script(call("unsafe", probe=probe), say("A", hold(gate), "B"), call("whoami")))
    gate.wait_reached()
    api.cancel(run)
    gate.open()
    assert replay(api, api.wait_for(api.retry(run), "completed"))["output"] == "AB"
    assert len(probe.trace) == 1


def test_a_replay_on_another_agent_remembers_nothing(api):
    first, second = (api.new_agent(tools=["remember"], model=model) for model in ("chat", "claude"))
    fact = f"Likes {unique()}."
    run = api.ask(session := api.new_session(agent=first, title="Facts"), script(call("remember", fact=fact)))
    wait_until(lambda: api.events(session)[-1]["type"] == "errand.ended", "the search for facts")
    before = api.rows("memories/")
    for memory in (memory for memory in before if session["id"] in memory.values()):
        api.delete(f"memories/{memory['id']}/")
    again = replay(api, run, agent=second)
    assert outcomes(api, again) == [("succeeded", "Remembered.")]
    assert {(turn["agent"], turn["model"]) for turn in api.turns(again["session"])} == {(second, "claude")}
    assert (fact in str(before), fact in str(api.rows("memories/"))) == (True, False)
    assert "errand.started" not in [event["type"] for event in api.events(again["session"])]
