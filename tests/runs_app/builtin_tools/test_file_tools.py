from tests.runs_app.builtin_tools.steps import listed, outcomes, turn, upload, use, workspace
from tests.support.scripts import call, script


def test_an_edit_keeps_every_other_byte_and_the_executable_bit(api, session):
    upload(api, session, "run.bat", b"\xef\xbb\xbfone\r\ntwo \xe9\r\nthree", executable=True)
    upload(api, session, "tool", b"old", executable=True)
    turn(
        api,
        session,
        use("edit_file", path="run.bat", old="one\ntwo", new="1\n2"),
        use("write_file", path="tool", content="a\r\nb\n"),
        use("write_file", path="new", content=""),
    )
    assert workspace(api, session) == {"new": b"", "run.bat": b"\xef\xbb\xbf1\r\n2 \xe9\r\nthree", "tool": b"a\r\nb\n"}
    assert [file["executable"] for file in listed(api, session).values()] == [False, True, True]
    assert upload(api, session, "tool", b"newer")["executable"]
    assert not upload(api, session, "tool", b"newer", executable=False)["executable"]


def test_edits_of_one_file_in_one_turn_all_count_and_an_unclear_one_changes_nothing(api, session):
    upload(api, session, "a", b"x y z z")
    made = turn(
        api,
        session,
        *(use("edit_file", path="a", old=old, new=old.upper()) for old in ("x", "y", "z", "w", "")),
        use("edit_file", path="a", old=" ", new="-", replace_all=True),
    )
    assert [status for status, _ in made] == ["succeeded"] * 2 + ["failed"] * 3 + ["succeeded"]
    assert "occurs 2 times" in made[2][1]
    assert workspace(api, session) == {"a": b"X-Y-z-z"}


def test_a_file_is_read_by_ranges_and_a_long_one_says_where_to_read_on(api, session):
    lines = [f"line {number}\n" for number in range(1, 10_001)]
    upload(api, session, "long", "".join(lines).encode())
    upload(api, session, "binary", b"\0\1")
    some, whole, beyond, binary = turn(
        api,
        session,
        use("read_file", path="long", start_line=2, end_line=3),
        use("read_file", path="long"),
        use("read_file", path="long", start_line=10_001),
        use("read_file", path="binary"),
    )
    assert some == ("succeeded", "line 2\nline 3\n")
    *shown, note = whole[1].splitlines(keepends=True)
    assert shown == lines[: len(shown)]
    assert note.endswith(f"start_line={len(shown) + 1}]")
    assert beyond == ("failed", "That range is empty: long has 10,000 lines.")
    assert "neither UTF-8 text" in binary[1]


def test_files_are_listed_and_searched_by_pattern_or_folder(api, session):
    for path, data in {"a.py": b"x = 1\r\ny = 2\r\n", "src/[id].py": b"y = 3", "src/pic": b"\0\ny = 4"}.items():
        upload(api, session, path, data)
    made = turn(
        api,
        session,
        *(use("list_files", glob=glob) for glob in ("**/*.py", "./src/", "src/[id].py", "sr")),
        use("search_files", pattern=r"^y = \d$"),
        use("search_files", pattern="y", glob="src"),
        use("search_files", pattern="("),
        use("search_files", pattern="(a{1000}){1000}"),
    )
    assert [text for _, text in made[:6]] == [
        "a.py\t14\nsrc/[id].py\t5",
        "src/[id].py\t5\nsrc/pic\t7",
        "src/[id].py\t5",
        "No files.",
        "a.py:2:y = 2\nsrc/[id].py:1:y = 3",
        "src/[id].py:1:y = 3",
    ]
    assert "not a regular expression" in made[6][1]
    assert "too large" in made[7][1]


def test_no_tool_takes_a_path_that_could_not_lie_in_a_folder(api, session):
    upload(api, session, "d/a", b"A")
    made = turn(
        api,
        session,
        use("read_file", path="../d/a"),
        use("edit_file", path="/d/a", old="A", new="B"),
        *(use("write_file", path=path, content="x") for path in ("d", "d/a/b", "..\\a", "a\nb")),
    )
    causes = ["leaves the workspace"] * 2 + ["both a file and a folder"] * 2 + ["control character"] * 2
    assert [(status, cause in text) for (status, text), cause in zip(made, causes, strict=True)] == [
        ("failed", True)
    ] * 6
    assert workspace(api, session) == {"d/a": b"A"}


def test_an_upload_joins_the_open_turn_of_a_run_that_waits(api, session):
    run = api.ask(session, script(call("ask_user", question="Where is it?"), call("read_file", path="it")))
    written = upload(api, session, "it", b"Here.")
    assert (written["snapshot"], workspace(api, session)) == (api.turns(session)[0]["snapshot"], {"it": b"Here."})
    api.decide(api.tool_calls(run)[0], "answer", text="Uploaded.")
    api.wait_for(run, "completed")
    assert outcomes(api, run)[1] == ("succeeded", "Here.")


def test_agents_md_joins_the_instructions_unless_the_session_ignores_it(api, session, model_server):
    upload(api, session, "AGENTS.md", b"\xef\xbb\xbfUse tabs.")
    api.ask(session, first := script(call("write_file", path="AGENTS.md", content="Use spaces.")))
    api.patch(f"sessions/{session['id']}/", ignore_rules=True)
    api.ask(session, second := script(call("list_files")))
    asked = [seen for seen in model_server.requests(first) if seen["script"] in (first.tag, second.tag)]
    told = [seen["body"]["messages"][0]["content"] for seen in asked]
    assert [text.partition("AGENTS.md says:\n\n")[2] for text in told] == ["Use tabs.", "Use spaces.", "", ""]


def test_a_patch_of_the_state_applies_whole_or_not_at_all(api, session):
    add = {"op": "add", "path": "/a", "value": ["x" * 1000]}
    made = turn(
        api,
        session,
        use("update_state", patch=[add]),
        use("update_state", patch=[{"op": "add", "path": "/b", "value": 1}, {"op": "remove", "path": "/missing"}]),
        use("update_state", patch=[{"op": "replace", "path": "", "value": []}]),
        use("update_state", patch=[{"op": "copy", "from": "/a", "path": "/a/-"}] * 15),
        use("update_state", patch=[{"path": "/a"}]),
    )
    assert [status for status, _ in made] == ["succeeded"] + ["failed"] * 4
    assert "larger than" in made[3][1]
    assert api.session(session)["state"] == {"a": add["value"]}
    assert [event["data"] for event in api.events(session) if event["type"] == "state.patched"] == [{"patch": [add]}]
