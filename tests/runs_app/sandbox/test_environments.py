import pytest

from runs_app.actions import environments
from runs_app.tools import ToolError

pytestmark = pytest.mark.bubblewrap

IGNORE = {".gitignore": (b".deps\n*.log\n",)}
INSTALL = "mkdir -p .deps; cat requirements.txt >> .deps/installed; echo installing"
SECRET = "s3cret-value"


def first_line(text):
    return text.partition("\n")[0]


def test_setup_runs_when_it_is_due_and_the_cache_follows_the_branch(workspace):
    def installed():
        return first_line(workspace.run("cat .deps/installed"))

    workspace.use(setup=INSTALL)
    workspace.store({**IGNORE, "requirements.txt": (b"a",)})
    start = workspace.mark()
    assert workspace.run("cat .deps/installed").endswith("ran first, and printed:\ninstalling]")
    assert "installing\n" in "".join(workspace.shown)
    assert list(workspace.entries) == [".gitignore", "requirements.txt"]
    assert workspace.run("cat .deps/installed; touch other") == "a\n[Exit code 0]\n[Created: other]"
    workspace.rewind(start)
    assert workspace.run("cat .deps/installed") == "a\n[Exit code 0]"

    workspace.store({"requirements.txt": (b"b",)})
    assert installed() == "ab"
    workspace.run("printf c > requirements.txt")
    assert installed() == "abc"
    workspace.environment.variables = {"MODE": "other"}
    environments.save(workspace.environment)
    assert installed() == "abcc"
    workspace.rewind(start)
    assert installed() == "a"

    workspace.run("printf d | tee requirements.txt >> .deps/installed")
    workspace.rewind(start)
    assert installed() == "a"
    workspace.run("rm -r .deps")
    assert installed() == "a"
    workspace.lose_checkout()
    assert installed() == "a"

    workspace.use(setup="test ! -e .deps")
    assert first_line(workspace.run("touch own.log; ls -A .deps")).endswith("No such file or directory")
    workspace.environment = None
    assert workspace.run("ls; touch new.log") == "requirements.txt\n[Exit code 0]\n[Created: new.log]"


def test_git_tracked_files_and_uploads_are_stored_though_ignored(workspace):
    workspace.use()
    workspace.store({**IGNORE, "src/a": (b"",)})
    text = workspace.run("git init -q; mkdir -p .deps src/new/.deps; touch .deps/{a,b} .git/x.log {a,b}.log")
    assert "only for commands: .deps, a.log, b.log, src/new/.deps]" in text
    workspace.store({".deps/a": (b"up",)})
    assert first_line(workspace.run("printf loaded >> .deps/a; git add -f a.log; echo .deps/*")) == ".deps/a .deps/b"
    stored = {path for path in workspace.entries if not path.startswith(".git/")}
    assert stored == {".gitignore", "src/a", ".deps/a", "a.log"}
    assert (workspace.files[".deps/a"], workspace.files[".git/x.log"]) == (b"uploaded", b"")
    workspace.store({".gitignore": (b".deps\n",), ".deps/a": None})
    assert workspace.run("ls .deps").startswith("b\n[Exit code 0]\n[Created: b.log]")


@pytest.mark.parametrize("made", ["init", "init --separate-git-dir=elsewhere"])
def test_what_a_repository_at_any_depth_tracks_is_stored(workspace, made):
    workspace.use()
    workspace.store(IGNORE)
    workspace.run(f"git {made} -q app; cd app; mkdir .deps; touch {{.deps/a,.deps/b,a.log,b.log}}")
    workspace.run(
        "cd app; mkdir __pycache__; touch __pycache__/{a,b}; git add -f .deps/a a.log __pycache__/a; "
        "git update-index --split-index"
    )
    stored = {path for path in workspace.entries if path.startswith("app/") and ".git" not in path}
    assert stored == {"app/.deps/a", "app/a.log", "app/__pycache__/a"}


def test_a_file_in_place_of_an_ignored_folder_is_stored(workspace):
    workspace.use()
    workspace.store({".gitignore": (b"build/\n",)})
    workspace.run("mkdir build")
    assert workspace.run("rmdir build; touch build") == "[Exit code 0]\n[Created: build]"


def test_a_folder_that_ignores_all_in_it_is_cache_too(workspace):
    workspace.use(setup="mkdir .venv .venv/bin; echo '*' > .venv/.gitignore; ln -s /bin/true .venv/bin/python")
    workspace.run("true")
    assert workspace.run(".venv/bin/python") == "[Exit code 0]"
    assert workspace.entries == {}


def test_no_link_is_followed_to_read_rules_or_to_write_into_the_cache(workspace, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "exclude").write_text("*\n")
    workspace.use()
    workspace.store(IGNORE)
    workspace.run(
        f"ln -s {outside} .deps; mkdir .git d; ln -s {outside} .git/info; ln -s {outside}/exclude d/.gitignore"
    )
    workspace.store({".deps/exclude": (b"ours",)})
    assert workspace.run("touch d/a; cat .deps/exclude") == "ours\n[Exit code 0]\n[Created: d/a]"
    assert (outside / "exclude").read_text() == "*\n"


def test_the_cache_is_not_held_to_the_workspace_limits_and_outlasts_a_call_that_is(workspace, settings):
    settings.AGENTSITE_MAX_FILES = 5
    workspace.use(setup="mkdir .deps; touch .deps/{1..1100}; sleep 0.7")
    workspace.store(IGNORE)
    with pytest.raises(ToolError, match="would hold 7 files"):
        workspace.run("touch {1..6}")
    assert workspace.run("ls; ls .deps | wc -l") == "1100\n[Exit code 0]"


def test_a_cache_cannot_fill_the_disk(workspace, settings):
    settings.AGENTSITE_MAX_WORKSPACE_BYTES = settings.AGENTSITE_SHELL_CACHE_BYTES = 2**20
    workspace.use(setup="while :; do head -c 1M /dev/zero >> a.log; sleep 0.05; done")
    workspace.store(IGNORE)
    with pytest.raises(ToolError, match="failed, as its folder grew beyond the limit of 3,145,728 bytes"):
        workspace.run("true")


def test_a_failed_setup_is_named_tried_again_and_can_be_skipped(workspace, settings):
    workspace.use(setup="touch half\r\ncat needed\r\necho went on")
    with pytest.raises(ToolError, match=r"No such file.*\n\[The setup of .* failed with exit code 1. The command did"):
        workspace.run("touch never")
    assert workspace.run("ls; touch needed", skip_setup=True) == "[Exit code 0]\n[Created: needed]"
    assert "[Setup: Created: half]" in workspace.run("true")
    settings.AGENTSITE_SETUP_SECONDS = 0.2
    workspace.use(setup="sleep 100")
    with pytest.raises(ToolError, match=r"failed, as it reached the time limit of 0.2 s"):
        workspace.run("true")


def test_what_a_cancelled_setup_left_is_not_built_on(workspace):
    workspace.use(
        setup="mkdir -p .deps; test ! -e .deps/half; ls *.lock || exit 0; touch .deps/half; echo wait; sleep 100"
    )
    workspace.store(IGNORE)
    workspace.run("touch slow.lock")
    workspace.cancel("true", once_shown="wait\n")
    workspace.store({"slow.lock": None})
    assert first_line(workspace.run("ls -A .deps")) == "[Exit code 0]"


def test_setup_runs_again_if_the_files_that_it_stored_were_lost_with_the_call(workspace):
    workspace.use(setup="echo made > generated")
    workspace.cancel("echo wait; sleep 100", once_shown="wait\n")
    assert first_line(workspace.run("cat generated; rm generated")) == "made"
    assert workspace.run("ls") == "[Exit code 0]"


@pytest.mark.parametrize(
    ("setup", "command"),
    [("echo a > made", "echo b >> made"), ("mkdir made", "touch made/a"), ("git init -q", "git config a.b c")],
)
def test_setup_runs_again_after_a_rewind_to_before_what_it_stored(workspace, setup, command):
    workspace.use(setup=setup)
    start = workspace.mark()
    workspace.run(command)
    assert "ran first" not in workspace.run("true")
    workspace.rewind(start)
    assert "ran first" in workspace.run("true")


@pytest.mark.parametrize("unsandboxed", [False, True])
def test_variables_reach_the_command_and_no_shell_before_it(workspace, settings, unsandboxed):
    settings.AGENTSITE_UNSANDBOXED_SHELL = unsandboxed
    workspace.store({"rc": (b"echo sourced",)})
    variables = {"BASH_ENV": "rc", "ODD": "a b\n'$(c)\\", "PATH": "/own:$PATH", "REPLY": "mine", "IFS": "x"}
    workspace.use(variables=variables, secrets={"TOKEN": SECRET})
    text = workspace.run('echo "$ODD" "${PATH::15}" $REPLY ${#TOKEN} $#; cat /proc/$PPID/cmdline | grep -c "$TOKEN"')
    assert text.startswith("sourced\na b\n'$(c)\\ /own:/usr/local mine 12 0\n0\n")


def test_secrets_are_masked_in_results_and_streams(workspace):
    workspace.use(setup='echo "setup $TOKEN"', secrets={"TOKEN": SECRET})
    text = workspace.run(
        r'printf "${TOKEN::4}"; sleep 0.15; printf "\033[3"; sleep 0.15; printf "1m${TOKEN:4}\n"; '
        r'touch $TOKEN; printf "s3c"'
    )
    assert text.startswith("***\ns3c\n[Exit code 0]\n[Created: ***]")
    assert text.endswith("setup ***]")
    assert "".join(workspace.shown).endswith(" is done]\n***\ns3c")
    assert "setup ***" in "".join(workspace.shown)
    workspace.cancel('printf "$TOKEN and ${TOKEN::8}"; sleep 100', once_shown="and")
    assert "".join(workspace.shown) == "*** and "


def test_an_environment_that_cannot_be_used_fails_the_call(workspace, settings):
    workspace.use(secrets={"TOKEN": SECRET})
    settings.SECRET_KEY = "another"
    with pytest.raises(ToolError, match="stored under another AGENTSITE_SECRET_KEY"):
        workspace.run("true")
    type(workspace.environment).objects.all().delete()
    with pytest.raises(ToolError, match="environment was deleted"):
        workspace.run("true")
