"""Finding sessions, and summing what they cost, by end user and metadata."""

import pytest

from tests.support.probes import unique
from tests.support.scripts import call, script


def ids(api, **query):
    return [session["id"] for session in api.rows("sessions/", **query)]


def test_sessions_are_filtered_by_end_user_metadata_and_age(api, outsider):
    kim, key = unique("kim"), unique("key")
    first = api.new_session(end_user=kim, metadata={key: 7, "a.b": True})
    second = api.new_session(end_user=kim, metadata={key: "7"})
    theirs = outsider.new_session(end_user=kim, metadata={key: 7})
    by_key = {f"metadata.{key}": "7"}
    assert ids(api, end_user=kim) == ids(api, **by_key) == [second["id"], first["id"]]
    assert ids(api, all=True, **by_key) == [theirs["id"], second["id"], first["id"]]
    assert ids(api, **by_key, **{"metadata.a.b": "true"}) == [first["id"]]
    assert ids(api, end_user=kim, created_after=first["created_at"]) == [second["id"]]
    assert ids(api, end_user=kim, created_before=second["created_at"]) == [first["id"]]
    api.patch(f"sessions/{first['id']}/", metadata={key: 8})
    fork = api.fork(first)
    assert (ids(api, **by_key), ids(api, **{f"metadata.{key}": 8})) == ([second["id"]], [fork["id"], first["id"]])


@pytest.mark.parametrize("query", ["metadata.a=%00", "metadata.%00=a", f"metadata.a={'x' * 201}", "purpose=other"])
def test_a_bad_filter_is_refused(api, query):
    api.refused(400, "GET", f"sessions/?{query}")


def test_usage_counts_subagents_and_deleted_sessions_and_no_replays(api):
    kim, key, agent = unique("kim"), unique("key"), api.new_agent(tools=["task"])
    session = api.new_session(agent=agent, end_user=kim, metadata={key: "acme"})
    run = api.wait_for(api.send(session, script(call("task", agent=agent, prompt="Hi"))))
    replay = api.wait_for(api.post(f"runs/{run['id']}/replay/"))
    assert ids(api, end_user=kim, purpose="live") == [session["id"]]
    api.delete(f"sessions/{session['id']}/")

    def spent(name, **query):
        (row,) = [row for row in api.rows("usage/", **query) if row["key"] == name]
        return row["input_tokens"]

    assert spent(kim, by="end_user") == spent("acme", by=f"metadata.{key}") == run["usage"]["input_tokens"]
    assert spent(kim, by="end_user", purpose="replay") == replay["usage"]["input_tokens"]
    assert [row["key"] for row in api.rows("usage/", by="agent", end_user=kim)] == [agent]
    api.refused(400, "GET", "usage/?by=metadata.")
