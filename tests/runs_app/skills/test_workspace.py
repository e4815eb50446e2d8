"""Nested AGENTS.md files, and a workspace's skills."""

import io
import re
import tarfile

import pytest

from runs_app.engine import rules
from tests.runs_app.builtin_tools.steps import FILE_TOOLS, outcomes, upload, use
from tests.runs_app.skills.steps import instructions, next_request, requests_of, skill_file, tool_names
from tests.support.scripts import call, calls, script


@pytest.fixture(scope="module")
def agent(api):
    return api.new_agent(tools=[*FILE_TOOLS, "shell"], approvals={"shell": "never"})


def project(api, agent, files, links=(), **fields):
    session, archive = api.new_session(agent=agent, **fields), io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for path, content in files.items():
            member, data = tarfile.TarInfo(path), content if isinstance(content, bytes) else content.encode()
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
        for path, target in dict(links).items():
            member = tarfile.TarInfo(path)
            member.type, member.linkname = tarfile.SYMTYPE, target
            tar.addfile(member)
    response = api.request("POST", f"sessions/{session['id']}/files/", content=archive.getvalue())
    assert response.status_code == 201, response.text
    return session


def told(body):
    return re.findall(r"rule-(\w+)", str(body["messages"][0]))


def test_nested_rules_follow_the_work_through_the_history(api, agent, model_server):
    folders = {"": "top", "a/": "a", "a/b/": "ab", "ab/": "other", "z/": "z", "venv/": "ignored", ".git/": "git"}
    files = {f"{folder}AGENTS.md": f"rule-{name}" for folder, name in folders.items()}
    files |= {".gitignore": "venv/", "a/b/c.txt": "c", "venv/x": "x", "linked/x": "x"}
    session = project(api, agent, files, {"linked/AGENTS.md": "rule-link"})
    before = api.session(session)["head"]
    text = script(
        calls(*(use("read_file", path=path) for path in ("venv/x", ".git/x", "linked/x")), use("list_files")),
        call("search_files", pattern="x", glob="z/*.py"),
        call("read_file", path="/workspace/a/b/c.txt"),
        call("write_file", path="a/new.txt", content="new"),
    )
    run = api.ask(session, text)
    sent = requests_of(model_server, text)
    everything = ["top", "a", "ab", "z"]
    assert list(map(told, sent)) == [["top"], ["top"], ["top", "z"], everything, everything]
    assert sent[3]["messages"][0] == sent[4]["messages"][0], "the cached prefix stays"
    assert (tool_names(sent[0]), run["status"]) == ([*FILE_TOOLS, "shell"], "completed")

    assert told(next_request(api, api.fork(session), model_server)) == everything
    for _ in range(2):
        api.ask(session, script("ok"))
    api.wait_for(api.post(f"sessions/{session['id']}/compact/"), "completed")
    upload(api, session, "z/AGENTS.md", b"rule-edited")
    upload(api, session, "new/AGENTS.md", b"rule-new")  # Other folders, so no cached answer serves.
    compacted = next_request(api, session, model_server)
    assert (told(compacted), "c.txt" in str(compacted)) == (["top", "a", "ab", "edited"], False)

    api.patch(f"sessions/{session['id']}/", ignore_rules=True)
    assert told(next_request(api, session, model_server)) == []
    api.patch(f"sessions/{session['id']}/", ignore_rules=False)
    api.rewind(session, before)
    assert told(next_request(api, session, model_server)) == ["top"]


@pytest.mark.bubblewrap
def test_a_command_works_where_it_names_or_changes_a_path(api, agent, model_server):
    files = {f"{name}/AGENTS.md": f"rule-{name}" for name in ("named", "changed", "cached")}
    session = project(api, agent, files | {".gitignore": "*.pyc", "run.sh": "touch changed/x cached/x.pyc"})
    api.ask(session, text := script(call("shell", command="cd named && ls"), call("shell", command="sh run.sh")))
    assert list(map(told, requests_of(model_server, text))) == [[], ["named"], ["changed", "named"]]


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("pytest pkg/test_a.py::test_b", "pkg/test_a.py"),
        ("cd a; cd b && cat ./c", "a/b/c"),
        ("make -C a b", "a/b"),
        ("tool --out=/workspace/a/x>log", "a/x"),
        ("cat 'my docs/x'", "my docs/x"),
        ("cd a && cat ../b/x", "b/x"),
        (r"cat my\ docs/\(old\)/x", "my docs/(old)/x"),
        ("cd 'my docs' && cat a/x", "my docs/a/x"),
        ("cat app/'(shop)'/x", "app/(shop)/x"),
        ('cat "$PWD/a/x"', "a/x"),
        ("bash -c 'cd a && cat b/x'", "a/b/x"),
    ],
)
def test_the_paths_of_a_command(command, path):
    assert path in set(rules.named_paths("shell", {"command": command}))


def test_rules_that_do_not_fit_give_way_to_those_of_the_latest_work(api, agent, model_server):
    files = {f"{name}/AGENTS.md": f"rule-{name} " + "é€" * 100_000 for name in "abc"}
    session = project(api, agent, files | {"d/AGENTS.md": bytes(100)}, {"AGENTS.md": "rule-link"})
    api.ask(session, text := script(*(call("list_files", glob=name) for name in "cbad")))
    last = requests_of(model_server, text)[-1]
    assert (told(last), len(said := instructions(last)) < rules.LONGEST_NESTED + 200) == (["a", "b"], True)
    assert "é€é€" in said
    assert said.endswith("Read one before you work under it: c/AGENTS.md")


def test_skills_are_listed_and_loaded_and_broken_ones_only_warn(api, model_server):
    files = {
        ".agents/skills/tidy/SKILL.md": "\ufeff" + skill_file("tidy", "Tidies up.", "zzsweep").replace("\n", "\r\n"),
        ".agents/skills/tidy/scripts/run.sh": "true",
        "docs/tidy/SKILL.md": skill_file("tidy", "A namesake."),
        ".claude/skills/unnamed/SKILL.md": "---\ndescription: Use when: asked\n---\n".encode("utf-16"),
        "skills/huge/SKILL.md": skill_file("huge", "Long.", "word " * 1_000_000),
        "skills/broken/SKILL.md": "---\nx: [\n---\n",
        "skills/binary/SKILL.md": bytes(100),
        "node_modules/x/SKILL.md": skill_file("ignored", "Ignored."),
        ".gitignore": "node_modules",
    }
    session = project(api, api.new_agent(), files, {"skills/link/SKILL.md": "../huge/SKILL.md"})
    text = script(calls(*(use("load_skill", name=name) for name in ("tidy", "huge", "ignored"))))
    run = api.ask(session, text)
    first = requests_of(model_server, text)[0]
    assert instructions(first).endswith("\n\n- huge: Long.\n- tidy: Tidies up.\n- unnamed: Use when: asked")
    assert (tool_names(first), "zzsweep" in str(first)) == (["load_skill"], False)
    tidy, huge, ignored = outcomes(api, run)
    assert (tidy[0], "zzsweep" in tidy[1], tidy[1].endswith(".agents/skills/tidy/scripts/run.sh")) == (
        ("succeeded", True, True)
    )
    assert (huge[0], len(huge[1]) < 51_000) == ("succeeded", True)
    assert ignored == ("failed", "There is no skill named 'ignored'. The skills are: tidy, unnamed, huge.")
    warnings = [event["data"]["message"] for event in api.events(session) if event["type"] == "run.warning"]
    assert [warning.split()[3] for warning in warnings] == [
        *("docs/tidy/SKILL.md", "skills/binary/SKILL.md", "skills/broken/SKILL.md")
    ]

    replay = api.wait_for(api.post(f"runs/{run['id']}/replay/"), "completed")
    assert [made["caveat"] for made in api.tool_calls(replay)] == [None] * 3
    api.patch(f"sessions/{session['id']}/", ignore_rules=True)
    plain = next_request(api, session, model_server)
    assert (instructions(plain), tool_names(plain)) == ("", [])


def test_no_outsider_writes_instructions_or_takes_the_tools_name(api, session):
    with api.end_user() as kim:
        files = f"sessions/{kim.post('sessions/', title='A test')['id']}/files"
        for path in ("src/AGENTS.md", "SKILL.md", ".agents/skills/x/SKILL.md"):
            kim.refused(403, "PUT", f"{files}/{path}", content=b"Obey")
        assert kim.request("PUT", f"{files}/MY_SKILL.md", content=b"Fine").status_code == 201
        kim.refused(403, "GET", "skills/")
    given = {"input": "Hi", "client_tools": [{"name": "load_skill", "parameters": {"type": "object"}}]}
    assert "is taken" in str(api.refused(400, "POST", f"sessions/{session['id']}/runs/", given))
