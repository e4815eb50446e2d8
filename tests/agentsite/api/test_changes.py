"""sessions/ID/diff/ and merge/"""

from concurrent.futures import ThreadPoolExecutor

from tests.runs_app.builtin_tools.steps import upload, workspace
from tests.sessions_app.test_patches import applied
from tests.support.scripts import call, script


def text(*words):
    return b"-\n-\n".join(f"{word}\n".encode() for word in words)


def put(api, session, *words):
    return upload(api, session, "f", text(*words))["snapshot"]


def merge(api, session, snapshot, **body):
    return api.post(f"sessions/{session['id']}/merge/", snapshot=snapshot, **body)["head"]


def refused(api, status, session, snapshot, **body):
    response = api.request("POST", f"sessions/{session['id']}/merge/", {"snapshot": snapshot, **body})
    assert response.status_code == status, response.text
    return response.json()["error"]


def test_a_diff_applies_and_leaves_out_what_is_ignored(api, outsider, session):
    route = f"sessions/{session['id']}/diff/"
    upload(api, session, "old/.gitignore", b"*")
    start = put(api, session, "a", "b")
    middle = put(api, session, "a", "B")
    api.delete(f"sessions/{session['id']}/files/old")
    large = b"\0" + bytes(range(256)) * 20_000
    rules = b"*.log\nf"  # The edit to f still shows, since a push would take it.
    for path, data in {".gitignore": rules, "a.log": b"x", ".git/HEAD": b"x", ".GIT/x": b"x", "big": large}.items():
        upload(api, session, path, data)
    before = {"f": (text("a", "b"), "plain")}
    whole, part, none = (
        api.request("GET", route, params={"from": start, **more}) for more in ({}, {"to": middle}, {"to": start})
    )
    assert applied(before, part.content) == (after := {"f": (text("a", "B"), "plain")})
    assert applied(before, whole.content) == after | {".gitignore": (rules, "plain"), "big": (large, "plain")}
    assert (none.content, whole.headers["Content-Disposition"].split(";")[0]) == (b"", "attachment")
    foreign = outsider.new_session()["head"]
    for client, query, status in [(api, {}, 400), (api, {"from": "none"}, 400), (outsider, {"from": foreign}, 404)]:
        assert client.request("GET", route, params=query).status_code == status
    assert outsider.request("GET", f"sessions/{outsider.new_session()['id']}/diff/?from={start}").status_code == 400


def test_a_fork_merges_again_and_again_in_both_directions(api, session):
    put(api, session, "a", "b", "c")
    fork, sibling = api.fork(session), api.fork(session)
    seen, first = put(api, session, "A", "b", "c"), put(api, fork, "a", "b", "C")
    with ThreadPoolExecutor(3) as clicks:
        [head] = set(clicks.map(lambda _: merge(api, session, first, head=seen), range(3)))
    assert [row["parent"] for row in api.snapshots(session) if row["id"] == head] == [seen]
    assert workspace(api, session) == {"f": text("A", "b", "C")}
    second = put(api, fork, "a", "b", "CC")
    assert refused(api, 409, session, second, head=seen)["code"] == "head_moved"
    merge(api, fork, merge(api, session, second))
    assert workspace(api, fork) == workspace(api, session) == {"f": text("A", "b", "CC")}

    upload(api, sibling, "new", b"x")
    head = api.session(session)["head"]
    error = refused(api, 409, session, put(api, sibling, "other", "b", "c"))
    assert (error["code"], error["paths"], api.session(session)["head"]) == ("conflict", ["f"], head)

    api.delete(f"sessions/{fork['id']}/")
    merge(api, session, put(api, sibling, "a", "B", "c"))
    assert workspace(api, session) == {"f": text("A", "B", "CC"), "new": b"x"}
    api.rewind(session, seen)
    merge(api, session, head)
    assert workspace(api, session) == {"f": text("A", "b", "CC")}


def test_an_undone_change_stays_undone_after_both_sides_merged_each_other(api, session):
    put(api, session, "a", "b")
    fork = api.fork(session)
    ours, theirs = put(api, session, "A", "b"), put(api, fork, "a", "B")
    merge(api, session, theirs)
    merge(api, fork, ours)
    put(api, session, "a", "B")
    merge(api, session, put(api, fork, "A", "b"))
    assert workspace(api, session) == {"f": text("a", "b")}


def test_a_merge_is_refused_for_strangers_and_while_the_session_cannot_change(api, outsider, probe):
    session = outsider.new_session(agent="tester")
    own, staffs = (put(client, client.fork(session), "a") for client in (outsider, api))
    assert "no such snapshot" in refused(outsider, 400, session, staffs)["message"]
    assert "shares no history" in refused(outsider, 400, session, outsider.new_session()["head"])["message"]
    refused(api, 403, session, staffs)
    outsider.ask(session, script(call("ask_always", probe=probe)))
    assert refused(outsider, 409, session, own)["code"] == "session_busy"
    outsider.post(f"sessions/{session['id']}/end/")
    assert refused(outsider, 409, session, own)["code"] == "session_ended"
