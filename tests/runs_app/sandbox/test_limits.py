import pytest

from runs_app.tools import ToolError

pytestmark = pytest.mark.bubblewrap


@pytest.mark.parametrize(
    ("setting", "value", "command", "note"),
    [
        ("MEMORY_BYTES", 30_000_000, "head -c 60M /dev/zero | tail | sleep 100", "memory limit of 30,000,000 bytes"),
        ("PROCESSES", 10, "for i in {1..20}; do sleep 100 & done; wait", "limit of 10 processes"),
        ("OUTPUT_BYTES", 200_000, "yes", "output limit of 200,000 bytes"),
        ("TMP_BYTES", 2**20, "head -c 2M /dev/zero > /tmp/big", "/tmp holds at most 1,048,576 bytes"),
    ],
)
def test_a_limit_is_named_in_the_result(workspace, settings, setting, value, command, note):
    setattr(settings, f"AGENTSITE_SHELL_{setting}", value)
    text = workspace.run(command)
    assert note in text
    assert len(text) <= settings.AGENTSITE_MAX_RESULT_CHARACTERS


def test_the_time_limit_kills_every_process_and_keeps_the_work(workspace, settings, sleepers):
    settings.AGENTSITE_SHELL_SECONDS = 1.5
    text = workspace.run(f"echo begun | tee log; {sleepers.command}")
    assert text == "begun\n[The command was killed: it reached the time limit of 1.5 s.]\n[Created: log]"
    assert sleepers.count() == 0


def test_background_processes_end_with_the_command(workspace, sleepers):
    command = f"setsid {sleepers.one} & until grep -qa '^{sleepers.name}' /proc/*/cmdline; do :; done"
    assert workspace.run(command).endswith("[Exit code 0]")
    assert sleepers.count() == 0


def test_a_command_cannot_fill_the_disk(workspace, settings):
    settings.AGENTSITE_MAX_WORKSPACE_BYTES = settings.AGENTSITE_SHELL_TMP_BYTES = 2**20
    assert "no file larger than 1,048,576 bytes" in workspace.run("head -c 2M /dev/zero > big; rm big")
    with pytest.raises(ToolError, match="its folder grew beyond the limit"):
        workspace.run("for i in 1 2 3; do head -c 1M /dev/zero > $i; done; sleep 100")


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("truncate -s 30M big", "big has 31,457,280 bytes"),
        ("touch {1..6}", "would hold 6 files"),
        ("truncate -s 20M a b c", "would hold 62,914,560 bytes"),
    ],
)
def test_changes_over_the_workspace_limits_fail_the_call(workspace, settings, command, reason):
    settings.AGENTSITE_MAX_FILES, settings.AGENTSITE_MAX_WORKSPACE_BYTES = 5, 50 * 2**20
    settings.AGENTSITE_MAX_FILE_BYTES = 25 * 2**20
    with pytest.raises(ToolError, match=f"(?s)said.*None of the command's changes.*{reason}"):
        workspace.run(f"echo said; {command}")
    assert workspace.run("ls -A") == "[Exit code 0]"


def test_an_overlong_command_is_refused(workspace):
    with pytest.raises(ToolError, match="Write a script"):
        workspace.run("#" * 200_000)


def test_contents_go_to_the_database_as_they_are_read(workspace):
    workspace.run("for n in 1 2 3; do head -c 9M /dev/zero | tr '\\0' $n > $n; done")
    assert {(edit.data, edit.size) for edit in workspace.edits.values()} == {(b"", 9 * 2**20)}
    assert workspace.files["2"] == b"2" * 9 * 2**20
    workspace.lose_checkout()
    assert workspace.run("wc -c < 2; tr -d 2 < 2") == f"{9 * 2**20}\n[Exit code 0]"
