import json

import pytest

from tests.runs_app.worker.events import data_of
from tests.support.scripts import call, calls, invocation, say, script
from tests.support.waiting import wait_until

COUNT = invocation("add", '{"a": "{step}", "b": 1}')


def test_a_goal_offers_done_and_goes_on_after_a_plain_answer(api, session, model_server):
    text = script("Thinking aloud.", call("done", reason="Reached."))
    run = api.ask(session, text, mode="goal")
    assert (run["status"], run["end_reason"], run["output"], run["turns"]) == ("completed", "done", "Reached.", 2)
    second = next(seen["body"] for seen in model_server.requests(text) if seen["step"] == 1)
    assert "done" in [offered["function"]["name"] for offered in second["tools"]]
    assert "Go on toward the goal" in second["messages"][-1]["content"]


def test_a_goal_that_only_talks_stops_at_its_budget(api, session):
    run = api.ask(session, script(say("Hm.", repeat=9)), mode="goal", budget={"max_turns": 3})
    assert (run["end_reason"], run["detail"], run["turns"]) == ("budget_exhausted", "max_turns", 3)


def test_soft_turns_go_on_when_approved_and_sum_up_when_denied(api, session, model_server):
    text = script(calls(COUNT, repeat=4), "Half is done.")
    run = api.ask(session, text, mode="goal", budget={"soft_turns": 2})
    for turns, decision in ((2, "approve"), (4, "deny")):
        assert api.wait_for(run, "waiting")["turns"] == turns
        [question] = api.tool_calls(run, status="waiting")
        assert (question["name"], question["waiting_for"]) == ("extend_budget", "budget")
        api.decide(question, decision)
    run = api.wait_for(run)
    assert (run["end_reason"], run["detail"], run["output"]) == ("budget_exhausted", "soft_turns", "Half is done.")
    assert "tools" not in model_server.requests(text)[-1]["body"]


def test_a_repeating_model_is_warned_at_the_third_result_and_stopped_at_the_sixth(api, session, model_server):
    run = api.ask(session, text := script(calls(invocation("add", {"a": 1, "b": 1}), repeat=9)))
    assert (run["end_reason"], run["turns"]) == ("agent_stuck", 6)
    assert [json.dumps(seen["body"]).count("Warning:") for seen in model_server.requests(text)] == [0, 0, 0, 1, 1, 1]


def test_polling_or_changing_course_is_not_being_stuck(api, session):
    same = calls(invocation("add", {"a": 1, "b": 1}), repeat=4)
    run = api.ask(session, script(calls(invocation("poll"), repeat=7), same, calls(COUNT), same, "Done."))
    assert run["output"] == "Done."


def test_an_exception_without_a_name_ends_the_run_and_reaches_celery(lab):
    run = lab.api.ask(lab.api.new_session(agent=lab.api.new_agent(tools=["faulty"])), "Hi")
    assert (run["status"], run["end_reason"]) == ("failed", "unclassified")
    assert run["detail"] == "ZeroDivisionError: division by zero"
    wait_until(lambda: "raised unexpected: ZeroDivisionError" in lab.log)


@pytest.mark.slow
@pytest.mark.any_database
def test_500_turns_on_a_small_window_outlast_compactions_and_a_kill(lab, probe, model_server):
    api = lab.api
    model = lab.new_model(model_id="long-window-3000", context_window=3000, input_price=1, output_price=2)
    session = api.new_session(agent=api.new_agent(model=model, tools=["add", "repeatable"]), title="Long")
    pause = call("repeatable", probe=probe, block=True)
    text = script(
        calls(COUNT, repeat=249), pause, calls(COUNT, repeat=249), call("done", reason="Met."), by_request=True
    )
    run = api.send(session, text, mode="goal", budget={"max_turns": 500})
    wait_until(lambda: probe.trace, seconds=90)
    before = api.run(run)["usage"]
    lab.crash_and_restart()
    probe.open()
    run = api.wait_for(run, seconds=90)

    assert (run["end_reason"], run["output"], run["turns"]) == ("done", "Met.", 500)
    assert api.texts(session, "tool")[:-1] == ["done" if step == 249 else str(step + 1) for step in range(499)]
    assert 3 <= len(data_of(api, session, "session.compacted")) <= 50
    assert {seen["status"] for seen in model_server.requests(text)} == {200}
    spent = [turn["usage"]["input_tokens"] for turn in api.turns(session)]
    assert (before["input_tokens"], run["usage"]["input_tokens"]) == (sum(spent[:250]), sum(spent))
