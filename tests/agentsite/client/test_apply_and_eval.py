"""`agentsite dump`, `apply` and `eval` against a running site."""

import signal
from importlib import import_module
from xml.etree import ElementTree

import pytest
import yaml

from tests.support.probes import unique
from tests.support.scripts import fail, hold, say, script

YES = [{"type": "contains", "text": "yes"}]


@pytest.fixture
def command(api, capfd, monkeypatch, tmp_path):
    """Run a command in this process, and return its exit code, its output and its errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("AGENTSITE_URL", api.url)
    monkeypatch.setenv("AGENTSITE_TOKEN", api.token)
    monkeypatch.setenv("no_proxy", "*")

    def command(name, *arguments):
        return import_module(f"agentsite.client.{name}").main(list(arguments)), *capfd.readouterr()

    return command


def new_suite(api, *inputs, checks=YES):
    name = api.post("suites/", name=unique("suite"))["name"]
    for text in inputs:
        api.post(f"suites/{name}/cases/", input=text, checks=checks)
    return name


def test_a_change_goes_from_a_dump_through_a_draft_and_its_evaluation_to_the_site(api, session, command, tmp_path):
    agent, suite, run = api.new_agent(instructions="One\nTwo\n"), new_suite(api), api.ask(session, "Hello")
    api.post(f"suites/{suite}/cases/", run=run["id"])
    code, dumped, _ = command("dump")
    assert (code, "#   models.chat.api_key\n" in dumped, "    instructions: |\n      One\n" in dumped) == (
        0,
        True,
        True,
    )
    site = yaml.safe_load(dumped)
    own = {"agents": {agent: {"model": "chat", "instructions_file": "p.md"}}, "suites": {suite: site["suites"][suite]}}
    (tmp_path / "a.yaml").write_text(yaml.safe_dump(own))
    (tmp_path / "p.md").write_text("One\nThree\n")
    code, diff, _ = command("apply", "a.yaml", "--dry-run")
    assert (code, "-   Two\n+   Three\n" in diff, "1 of 2 definitions would change" in diff) == (0, True, True)
    assert command("apply", "a.yaml", "--draft")[:2] == (0, f"2 {agent}\n")
    assert command("eval", suite, "--agent", agent)[0] == 0
    code, report, _ = command("eval", suite, "--agent", agent, "--agent-version", "2", "--baseline", "live")
    assert (code, "0 regressions" in report, "100% (95% interval" in report) == (0, True, True)
    assert command("apply", "a.yaml")[1] == f"agents.{agent}: changed, as version 2\n1 of 2 definitions changed.\n"
    assert [case["run"] for case in api.rows(f"suites/{suite}/cases/")] == [run["id"]]
    cases, other = [{"input": "Before"}, {"run": run["id"]}, {"input": "After"}], unique("suite")
    (tmp_path / "b.yaml").write_text(yaml.safe_dump({"suites": {other: {"cases": cases}}}))
    assert [command("apply", "b.yaml")[0] for _ in range(2)] == [0, 0]
    assert [case["input"] for case in api.rows(f"suites/{other}/cases/")] == ["Before", "Hello", "After"]


def test_what_the_site_refuses_is_named_by_file_line_and_field(command, tmp_path):
    (tmp_path / "a.yaml").write_text("agents:\n  x:\n    model: chat\n    network: no\n")
    (tmp_path / "b.yaml").write_text("environments:\n  y:\n    variables:\n      A: b\n      PYTHON: 3.10\n")
    code, output, errors = command("apply", "a.yaml", "b.yaml")
    first, second, third = errors.splitlines()
    assert (code, output, first) == (1, "", "agentsite: Nothing was changed.")
    assert second.startswith("b.yaml:5: environments.y.variables.PYTHON: ")
    assert second.endswith("Put it in quotes.")
    assert third == "a.yaml:4: agents.x.network: Must be a valid boolean. Write true or false."


def test_junit_tells_failures_from_errors_whatever_the_text(api, command, tmp_path):
    hostile = "\x1b[2J]]><&\x08\uffff\n::error::x"
    suite = new_suite(api, script("yes"), script(fail(400, message=hostile)))
    api.post(f"suites/{suite}/cases/", name=hostile, input="Hi", checks=[{"type": "contains", "text": hostile}])
    code, report, progress = command("eval", suite, "--agent", "tester", "--repeats", "2", "--junit", "out/j.xml")
    root = ElementTree.parse(tmp_path / "out/j.xml").getroot()
    assert (code, [root.get(name) for name in ("tests", "failures", "errors")]) == (1, ["6", "2", "2"])
    assert len({test.get("name") for test in root.iter("testcase")}) == 6
    assert "6/6: 2 passed, 2 failed, 2 errors" in progress
    assert not [text for text in ("\x1b", "\x08", "\n::") if text in report]


def test_an_evaluation_that_cannot_start_is_no_pass_and_leaves_no_old_report(api, command, tmp_path):
    (junit := tmp_path / "j.xml").write_text("<testsuites/>")
    for suite, cause in ((new_suite(api), "case"), ("no/such", "There is no suite 'no/such'")):
        code, _, errors = command("eval", suite, "--agent", "tester", "--junit", "j.xml")
        error = ElementTree.parse(junit).find(".//error")
        assert (code, cause in errors, cause in error.text) == (1, True, True), errors
    assert "cannot be written" in command("eval", suite, "--agent", "tester", "--junit", ".")[2]


@pytest.mark.parametrize("terminal", [True, False])
def test_ctrl_c_and_sigterm_cancel_the_evaluation(api, start, probe, terminal):
    suite = new_suite(api, script("yes"), script(say(hold(probe), "yes")))
    command = start(api, "eval", suite, "--agent", "tester", terminal=terminal)
    command.until("| 1/2 [" if terminal else "Evaluating")
    command.type("\x03") if terminal else command.process.send_signal(signal.SIGTERM)
    assert (command.wait(), "Not passed." in command.output) == (1, True)
    assert [each["status"] for each in api.rows(f"suites/{suite}/evaluations/")] == ["cancelled"]


def test_eval_outlives_a_restart_of_the_site(make_site, start, probe):
    site = make_site()
    command = start(site.api, "eval", new_suite(site.api, script(say(hold(probe), "yes"))), "--agent", "tester")
    command.until("Evaluating")
    probe.wait_reached()
    site.crash_and_restart()
    probe.open()
    assert (command.wait(), "Trying again" in command.errors) == (0, True), command.errors
