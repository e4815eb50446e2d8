"""`runs_app.testing`, in this process under pytest-django, and in a user's own folder under plain pytest."""

import json
import re
import subprocess
import sys

import pytest
from django.contrib.auth.models import Group
from django.core.exceptions import ImproperlyConfigured

from runs_app import hooks
from runs_app.hooks.registry import HOOKS
from runs_app.testing import call_tool, make_context, run_agent, use
from runs_app.tools import ToolContext
from tests.support.processes import CHECKOUT
from tests.support.site import clean_environment

MANUAL = CHECKOUT / "docs" / "testing.md"
WITH_MODELS = '''
from django.contrib.auth.models import Group
from runs_app.testing import call_tool
from runs_app.tools import tool

@tool(effect="transactional")
def count() -> int:
    """Count the groups."""
    return Group.objects.count()

def test_count():
    Group.objects.create(name="a")
    assert call_tool(count).value == 1
'''


def pytest_in(folder, *options, **variables):
    environment = clean_environment() | {"AGENTSITE_HOME": str(folder / "home")} | variables
    command = [sys.executable, "-m", "pytest", "-q", "-W", "error", *options]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    return done.stdout + done.stderr


@pytest.mark.slow
def test_the_manuals_example_passes_in_plain_pytest_and_leaves_the_sites_data_alone(tmp_path):
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", MANUAL.read_text(), re.DOTALL):
        (tmp_path / name).write_text(code)
    report = pytest_in(tmp_path, DATABASE_URL=f"sqlite:///{tmp_path}/site.sqlite3")
    assert re.fullmatch(r"\.\.\. +\[100%\]\n3 passed in .*\n", report), report
    assert not (tmp_path / "site.sqlite3").exists()
    assert not (tmp_path / "home").exists()


@pytest.mark.slow
@pytest.mark.parametrize("with_pytest_django", [False, True])
def test_tools_that_import_models_can_be_tested(tmp_path, with_pytest_django):
    marker = "\nimport pytest\npytestmark = pytest.mark.django_db(transaction=True)\n"
    (tmp_path / "test_count.py").write_text(WITH_MODELS + marker * with_pytest_django)
    (tmp_path / "conftest.py").write_text("from runs_app.testing import setup\nsetup()\n")
    assert "1 passed" in pytest_in(tmp_path, "--ds=agentsite.settings" if with_pytest_django else "-pno:django")


def test_the_public_modules_import_without_settings():
    code = "import runs_app.tools, runs_app.hooks, runs_app.web.guard, runs_app.testing"
    done = subprocess.run([sys.executable, "-c", code], env=clean_environment(), capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_tool_gets_valid_arguments_and_a_real_context(transactional_db, register, django_user_model):
    @register(name="move")
    async def rename(ctx: ToolContext, paths: tuple[str, str]) -> dict:
        ctx.show(f"for {ctx.user}")
        ctx.files[paths[1]] = ctx.files.pop(paths[0])
        ctx.state["moves"] += 1
        return {"to": paths[1]}

    ada = django_user_model.objects.create(username="ada")
    result = call_tool(rename, {"paths": ("a", "b")}, files={"a": "é", "c": b"\0"}, state={"moves": 1}, user=ada)
    assert (result.value, result.text, result.output) == ({"to": "b"}, '{"to": "b"}', "for ada")
    assert (result.files, result.state) == ({"b": "é".encode(), "c": b"\0"}, {"moves": 2})
    with pytest.raises(ValueError, match=r"paths\.1: Field required"):
        call_tool("move", {"paths": ["a"]})
    assert make_context(files={"a": "x"}).files["/workspace/a"] == b"x"


def test_a_transactional_tool_that_raises_is_rolled_back(transactional_db, register):
    @register(effect="transactional")
    def add_group(name: str) -> None:
        Group.objects.create(name=name)
        assert name != "bad"

    with pytest.raises(AssertionError):
        call_tool(add_group, {"name": "bad"})
    run = run_agent("Go", tools=[add_group], script=[[use(add_group, name=name) for name in ("bad", "good")], "Done"])
    assert [made["status"] for made in run.calls] == ["failed", "succeeded"]
    assert [group.name for group in Group.objects.all()] == ["good"]


def test_an_agent_asks_is_denied_and_goes_on_in_its_session(transactional_db):
    steps = [["One moment.", use("ask_user", question="Where?")], use("write_file", path="a", content="1"), "No?"]
    given = {"tools": ["ask_user", "write_file"], "approvals": {"write_file": "always"}, "instructions": "Be brief."}
    run = run_agent("Save it.", script=steps, **given)
    run.answer("In a.")
    run.deny("Not yet.")
    assert [made["result"] for made in run.calls] == ["In a.", "The user denied this call. Reason: Not yet."]
    assert (run.status, run.output, run.files) == ("completed", "No?", {})
    assert (run.requests[0].instructions, run.requests[0].tools) == ("Be brief.", given["tools"])
    later = run.send("Now.", script=[steps[1], use("done", reason="Saved.")], mode="goal")
    later.approve()
    assert (later.goal_reached, later.files) == (True, {"a": b"1"})
    assert "Not yet." in json.dumps(later.requests[0].messages, default=str)
    with pytest.raises(AssertionError, match="No call waits"):
        later.approve()


def test_hooks_apply(transactional_db, monkeypatch):
    ended = []
    monkeypatch.setitem(HOOKS, "before_tool", [lambda event: hooks.Block("closed")])
    monkeypatch.setitem(HOOKS, "run_end", [ended.append])
    run = run_agent("Go", tools=["list_files"], script=[use("list_files"), "Sorry."])
    assert run.calls[0]["result"] == "The call was blocked: closed"
    assert [event.run_id for event in ended] == [run.id]


def test_a_script_that_is_too_short_fails_the_test(transactional_db):
    with pytest.raises(AssertionError, match="no step for the model's answer number 2"):
        run_agent("Go", tools=["list_files"], script=[use("list_files")])


def test_a_test_inside_a_transaction_is_told_what_to_do(db):
    with pytest.raises(ImproperlyConfigured, match="transaction=True"):
        call_tool("list_files")
