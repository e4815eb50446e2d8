import os
import socket

import pytest

from runs_app.loop.types import ToolOptions
from runs_app.sandbox import bubblewrap
from runs_app.tools import ToolError
from runs_app.tools.registry import TOOLS, Terms

pytestmark = pytest.mark.bubblewrap
terms = TOOLS["shell"].terms


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """The only folder on the worker's PATH."""
    monkeypatch.setenv("PATH", str(tmp_path))
    bubblewrap._probe.cache_clear()
    yield tmp_path
    bubblewrap._probe.cache_clear()


def test_a_command_sees_no_variables_or_processes_of_the_worker(workspace, monkeypatch):
    monkeypatch.setenv("A_SECRET", "hunter2")
    names = workspace.run("env | cut -d= -f1").split("\n")[:-1]
    assert set(names) == {"PATH", "HOME", "LANG", "PWD", "SHLVL", "_"}
    assert "hunter2" not in workspace.run("cat /proc/*/environ")
    assert workspace.run("echo /proc/[0-9]*") == "/proc/1 /proc/2\n[Exit code 0]"


def test_only_the_workspace_and_temporary_folders_are_writable(workspace):
    command = "for d in / /usr /etc /dev /dev/shm /tmp /workspace; do test -w $d && echo $d; done"
    assert workspace.run(command).split("\n")[:-1] == ["/dev/shm", "/tmp", "/workspace"]


def test_homes_stay_hidden_within_a_shown_folder(workspace, settings, tmp_path, monkeypatch):
    for name in ("home/secret_key", "user/diary", "user/tools/bin/greet", "open"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("echo hello")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    assert "No such file" in workspace.run(f"ls {tmp_path}")
    settings.AGENTSITE_SHELL_PATHS = [str(tmp_path), "~/tools"]
    text = workspace.run(f"cd {tmp_path}; find . -type f | sort; greet; touch open")
    assert text.startswith("./open\n./user/tools/bin/greet\nhello\n")
    assert "Read-only" in text


def test_the_network_is_there_only_when_the_agent_allows_it(workspace):
    with socket.create_server(("127.0.0.1", 0)) as server:
        command = f"echo >/dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        assert "Connection refused" in workspace.run(command)
        assert workspace.run(command, network=True) == "[Exit code 0]"
    assert terms(ToolOptions(False)) == Terms("repeatable", contained=True)
    assert terms(ToolOptions(True)) == Terms("unsafe")


def test_without_bubblewrap_the_tool_is_unavailable(workspace, programs):
    assert "not installed" in terms(ToolOptions()).unavailable
    with pytest.raises(ToolError, match="not installed"):
        workspace.run("true")


def test_a_bubblewrap_that_fails_is_quoted(programs):
    (programs / "bwrap").write_text("#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1")
    (programs / "bwrap").chmod(0o755)
    assert terms(ToolOptions()).unavailable.endswith("No permissions to create new namespace")


def test_without_a_sandbox_the_tool_is_unsafe_and_always_asks(workspace, programs, settings, monkeypatch):
    settings.AGENTSITE_UNSANDBOXED_SHELL = True
    monkeypatch.setenv("A_SECRET", "hunter2")
    assert terms(ToolOptions()) == Terms("unsafe", always_ask=True)
    workspace.run(f"test -d /proc/{os.getpid()} && echo outside $A_SECRET > where")
    assert workspace.files == {"where": b"outside\n"}
