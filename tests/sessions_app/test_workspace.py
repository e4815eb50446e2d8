import pytest

from tests.support.scripts import call, calls, invocation, say, script


def put(api, session, path, data):
    return api.request("PUT", f"sessions/{session['id']}/files/{path}", content=data)


def read(api, session, path, **query):
    response = api.request("GET", f"sessions/{session['id']}/files/{path}", params=query)
    return None if response.status_code == 404 else response.content


def results(api, run):
    return [(made["status"], made["result"]) for made in api.tool_calls(run)]


@pytest.fixture
def writer(api):
    return api.new_session(agent=api.new_agent(tools=["write_file", "read_file"]))


def test_a_file_is_read_after_it_was_written_in_the_same_turn(api, writer):
    write = invocation("write_file", {"path": "src/ä.txt", "content": "Hello 🙂"})
    run = api.ask(writer, script(calls(write, invocation("read_file", {"path": "./src/ä.txt"}))))
    assert results(api, run)[1] == ("succeeded", "Hello 🙂")
    assert read(api, writer, "src/ä.txt") == "Hello 🙂".encode()
    changes = [event["data"] for event in api.events(writer) if event["type"] == "file.changed"]
    assert changes == [{"path": "src/ä.txt", "size": 10}]


def test_a_path_that_leaves_the_workspace_or_names_no_file_fails_the_call(api, writer):
    writes = [
        invocation("write_file", {"path": path, "content": "x"}) for path in ("../a", "/a", "a/../../b", "", "a/")
    ]
    run = api.ask(writer, script(calls(*writes, invocation("read_file", {"path": "missing"}))))
    assert {status for status, _ in results(api, run)} == {"failed"}
    assert api.rows(f"sessions/{writer['id']}/files/") == []


def test_files_and_state_follow_rewind_and_fork(api, session):
    def change(text):
        file, state = {"path": "a.txt", "text": text}, {"key": "k", "value": text}
        return api.ask(session, script(calls(invocation("put_file", file), invocation("set_state", state))))

    def seen(session):
        return read(api, session, "a.txt"), api.session(session)["state"]

    first, second, _ = change("one"), change("two"), change(None)
    assert seen(session) == (None, {"k": None})
    assert read(api, session, "a.txt", snapshot=second["snapshot"]) == b"two"
    assert api.get(f"snapshots/{second['snapshot']}/")["state"] == {"k": "two"}
    fork = api.fork(session, snapshot=second["snapshot"])
    api.rewind(session, first["snapshot"])
    assert (seen(session), seen(fork)) == ((b"one", {"k": "one"}), (b"two", {"k": "two"}))
    run = api.ask(fork, script(call("get_file", path="a.txt"), call("get_state")))
    assert results(api, run) == [("succeeded", "two"), ("succeeded", '{"k": "two"}')]


def test_calls_side_by_side_keep_each_others_changes_to_the_state(api, session):
    api.ask(session, script(calls(*(invocation("set_state", {"key": key, "value": 1}) for key in ("a", "b/~", "-")))))
    assert api.session(session)["state"] == {"a": 1, "b/~": 1, "-": 1}
    assert [event["type"] for event in api.events(session)].count("state.patched") == 3


def test_a_change_of_type_alone_is_a_change_of_state(api, session):
    api.ask(session, script(call("set_state", key="k", value=[1]), call("set_state", key="k", value=[True])))
    assert api.session(session)["state"]["k"][0] is True


@pytest.mark.parametrize("data", [b"", bytes(range(256)), b"<script>alert(1)</script>"], ids=["empty", "bytes", "html"])
def test_an_upload_makes_a_snapshot_and_comes_back_as_a_download(api, session, data):
    response = put(api, session, "in/a b.html", data)
    assert (response.status_code, response.json()["snapshot"]) == (201, api.session(session)["head"])
    listed = api.rows(f"sessions/{session['id']}/files/")
    assert [(file["path"], file["size"]) for file in listed] == [("in/a b.html", len(data))]
    download = api.request("GET", f"sessions/{session['id']}/files/in/a b.html")
    assert download.content == data
    assert download.headers["Content-Disposition"].startswith("attachment")


def test_a_refused_upload_stores_nothing(api, session, probe):
    head = put(api, session, "a", b"A").json()["snapshot"]
    for path in ("%2E%2E/b", "b%00", "a/b", "x" * 300):
        assert "path" in put(api, session, path, b"B").json()["error"]["fields"]
    assert api.snapshots(session)[-1]["id"] == head
    api.send(session, script(say("Hi", wait=probe)))
    assert (put(api, session, "b", b"B").status_code, read(api, session, "b")) == (409, None)


def test_a_file_or_a_folder_is_deleted_in_a_new_snapshot(api, session, probe):
    route = f"sessions/{session['id']}/files/"
    for path in ("a", "src/b", "src/deep/c", "src2"):
        before = put(api, session, path, b"X").json()["snapshot"]
    for path in ("a", "src"):
        assert api.request("DELETE", route + path).json() == {"snapshot": api.session(session)["head"]}
    assert [file["path"] for file in api.rows(route)] == ["src2"]
    assert read(api, session, "src/b", snapshot=before) == b"X"
    head = api.session(session)["head"]
    api.refused(404, "DELETE", f"{route}a")
    assert "path" in api.refused(400, "DELETE", f"{route}%2E%2E/a")["fields"]
    assert api.session(session)["head"] == head
    api.send(session, script(say("Hi", wait=probe)))
    api.refused(409, "DELETE", f"{route}src2")
