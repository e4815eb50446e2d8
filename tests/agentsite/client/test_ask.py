"""`agentsite ask` in a script: with pipes, and nobody to ask."""

import signal

import pytest

from tests.support.processes import free_port
from tests.support.scripts import call, fail, hold, say, script


def test_the_answer_alone_streams_to_standard_output_and_the_session_goes_on(api, ask, probe):
    first = ask(api, "tester", script(call("add", a=1, b=2), say("It is ", hold(probe), "3.")))
    first.until("It is ")
    probe.open()
    assert (first.wait(), first.output) == (0, "It is 3.\n")
    assert '> add {"a": 1, "b": 2}' in first.errors
    second = ask(api, "tester", "-", "--session", first.session, piped="Grüße\n".encode())
    assert (second.wait(), second.output) == (0, "ok\n")
    assert api.texts(first.session, "user")[1:] == ["Grüße\n"]


def test_a_failed_run_exits_1_with_its_cause(api, ask):
    command = ask(api, "tester", script(fail(400, message="No such luck")))
    assert (command.wait(), command.output) == (1, "")
    assert "model_error" in command.errors
    assert "No such luck" in command.errors


def test_escape_sequences_reach_neither_stream(api, ask):
    steps = call("echo", text="\x1b]0;title\x07seen\x9b2J"), say("a\x1b[3", "1mb\r\x08\x1b]52;c;", "eA==\x07c")
    command = ask(api, "tester", script(*steps))
    assert (command.wait(), command.output) == (0, "abc\n")
    assert "seen" in command.errors
    assert command.errors.replace("\n", "").isprintable()


def test_a_model_call_that_is_retried_repeats_no_text(api, ask, probe):
    command = ask(api, "tester", script(say("One ", hold(probe), "two.", cut="abrupt", times=1)))
    command.until("One ")
    probe.open()
    assert (command.wait(), command.output) == (0, "One two.\n")


def test_only_the_answer_that_fits_a_schema_is_printed(api, ask):
    agent = api.new_agent(output_schema={"type": "object", "required": ["n"]})
    command = ask(api, agent, script("Not JSON", '{"n": 1}'))
    assert (command.wait(), command.output) == (0, '{"n": 1}\n')


def test_mistakes_are_named(api, ask, session, asker):
    cases = [
        (ask(api, "tester", "Hi", AGENTSITE_URL=""), "Set AGENTSITE_URL"),
        (ask(api, "tester", "Hi", AGENTSITE_URL="agents:80"), "http or https address"),
        (ask(api, "tester", "Hi", AGENTSITE_URL=f"http://127.0.0.1:{free_port()}"), "Cannot reach"),
        (ask(api, "tester", "Hi", AGENTSITE_URL=f"{api.url}/elsewhere"), "/elsewhere/api/v1/sessions/ answered 404"),
        (ask(api, "tester", "Hi", AGENTSITE_TOKEN=""), "Set AGENTSITE_TOKEN"),
        (ask(api, "tester", "Hi", AGENTSITE_TOKEN="wrong"), "refused AGENTSITE_TOKEN"),
        (ask(api, "nobody", "Hi"), "nobody"),
        (ask(api, "tester", " "), "empty"),
        (ask(api, "tester", "-", piped=b"\xff"), "UTF-8"),
        (ask(api, "tester", "Hi", "--session", "gone"), "no session 'gone'"),
        (ask(api, asker, "Hi", "--session", session["id"]), "with the agent 'tester'"),
    ]
    for command, cause in cases:
        assert (command.wait(), command.output) == (1, "")
        assert cause in command.errors


def test_an_approval_is_told_with_a_link_and_the_outcome_is_fetched_later(api, ask, probe):
    first = ask(api, "tester", script(call("ask_always", probe=probe), "Done."))
    assert first.wait() == 1
    assert "waits for an approval" in first.errors
    assert f"{api.url}/sessions/{first.session}/" in first.errors
    behind = ask(api, "tester", script("Later."), "--session", first.session)
    assert behind.wait() == 1
    assert "queued behind" in behind.errors
    api.decide(api.rows("tool-calls/", session=first.session)[0], "approve")
    fetched = ask(api, "tester", "", "--session", first.session)
    assert (fetched.wait(), fetched.output) == (0, "Later.\n")


def test_an_end_user_answers_a_subagent_and_does_not_hang_on_its_approval(api, ask, asker, probe):
    below = script(call("ask_user", question="Which?"), call("ask_always", probe=probe))
    with api.end_user(None, asker) as customer:
        first = ask(customer, asker, script(call("task", agent=asker, prompt=below)))
        assert first.wait() == 1
        second = ask(customer, asker, "Blue", "--session", first.session)
        assert second.wait() == 1
    assert "A subagent asks: Which?" in first.errors
    assert "A subagent's call ask_always waits for an approval" in second.errors
    assert probe not in first.errors + second.errors
    api.post(f"sessions/{first.session}/cancel/")


def test_a_closed_pipe_ends_the_command_and_not_the_run(api, ask, probe):
    command = ask(api, "tester", script(say("a", hold(probe), "b")))
    probe.wait_reached()
    session = command.session
    command.process.stdout.close()
    probe.open()
    assert command.wait() == 1
    assert "Exception" not in command.errors
    assert api.wait_for(api.rows(f"sessions/{session}/runs/")[0])["output"] == "ab"


def test_sigint_cancels_the_run(api, ask, probe):
    command = ask(api, "tester", script(say("Half", hold(probe))))
    command.until("Half")
    command.process.send_signal(signal.SIGINT)
    assert (command.wait(), command.output) == (1, "Half\n")
    assert api.wait_for(api.rows(f"sessions/{command.session}/runs/")[0])["status"] == "cancelled"


def test_the_help_lists_it(site):
    assert "ask" in site.command("--help").split()


@pytest.mark.slow
def test_it_follows_a_run_across_kill_9(make_site, ask, probe):
    site = make_site()
    steps = call("add", a=1, b=2), say("Before, ", hold(probe), "after.")
    command = ask(site.api, "tester", script(*steps), AGENTSITE_URL=f"{site.url}/")
    command.until("Before, ")
    site.crash_and_restart()
    probe.open()
    assert (command.wait(), command.output) == (0, "Before, after.\n")
    assert command.errors.count("> add") == 1
