"""`agentsite ask` with a person at a terminal."""

from tests.support.scripts import call, script


def test_a_person_approves_denies_and_answers_a_subagent(api, ask, asker, probe):
    below = script(call("ask_user", question="Which?"), "Noted.")
    gated = call("ask_always", probe=probe)
    steps = script(gated, gated, call("task", agent=asker, prompt=below), "Done.")
    command = ask(api, asker, steps, terminal=True)
    for times, keys in enumerate(("maybe\n", "y\n", "n Not twice\n"), 1):
        command.until("Approve?", times)
        command.type(keys)
    command.until("Your answer:")
    command.type("Blue\n")
    assert (command.wait(), command.output) == (0, "Done.\n")
    assert f'call ask_always {{"probe": "{probe}"}} waits' in command.errors
    made = api.rows("tool-calls/", session=command.session)
    assert [(each["status"], each["note"]) for each in made[:2]] == [("succeeded", None), ("denied", "Not twice")]
    assert api.texts(api.rows("sessions/", parent=command.session)[0], "tool") == ["Blue"]


def test_a_decision_elsewhere_withdraws_the_prompt_and_what_was_typed_for_it(api, ask, probe):
    gated = call("ask_always", probe=probe)
    command = ask(api, "tester", "-", terminal=True, piped=script(gated, gated).encode())
    command.until("Approve?")
    command.type("y ")
    api.decide(api.rows("tool-calls/", session=command.session)[0], "deny")
    command.until("Approve?", 2)
    assert "settled elsewhere" in command.errors
    command.type("\n")
    command.until("Approve?", 3)
    command.type("\x03")
    assert command.wait() == 1
    assert api.wait_for(api.rows(f"sessions/{command.session}/runs/")[0])["status"] == "cancelled"
    assert probe.trace == []


def test_the_end_of_input_leaves_the_run_waiting(api, ask, probe):
    command = ask(api, "tester", script(call("ask_always", probe=probe)), terminal=True)
    command.until("Approve?")
    command.type("\x04")
    assert command.wait() == 1
    assert api.session(command.session)["status"] == "waiting"
    api.post(f"sessions/{command.session}/cancel/")


def test_the_person_is_asked_at_the_terminal_when_standard_error_goes_elsewhere(api, ask, probe):
    command = ask(api, "tester", script(call("ask_always", probe=probe), "Done."), terminal="input")
    command.until("Approve?")
    command.type("y\n")
    assert (command.wait(), command.output, len(probe.trace)) == (0, "Done.\n", 1)
    assert probe in command.errors


def test_an_end_user_waits_for_staff_to_approve(api, ask, probe):
    with api.end_user(None, "tester") as customer:
        command = ask(customer, "tester", script(call("ask_always", probe=probe), "Done."), terminal=True)
        command.until("Waiting for it")
        api.decide(api.rows("tool-calls/", session=command.session)[0], "approve")
        assert (command.wait(), command.output) == (0, "Done.\n")
    assert "Approve?" not in command.errors
