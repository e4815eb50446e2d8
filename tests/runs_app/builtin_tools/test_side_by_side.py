import pytest

from sessions_app import state
from tests.runs_app.builtin_tools.steps import turn, use, workspace


def test_of_calls_that_race_for_one_file_those_that_would_undo_another_fail(small):
    api, session = small.api, small.api.new_session()
    kept = ""
    for lines in ("abc", "def"):  # First the file is new, then it exists.
        made = turn(api, session, *(use("append_line", path="log", line=line) for line in lines))
        (winner,) = [line for line, (status, _) in zip(lines, made, strict=True) if status == "succeeded"]
        assert sum("Another call changed log" in text for _, text in made) == 2
        kept += f"{winner}\n"
    turn(api, session, use("put_file", path="a", text="A"), use("put_file", path="b", text="B"))
    assert workspace(api, session) == {"a": b"A", "b": b"B", "log": kept.encode()}


def test_every_change_to_the_state_that_is_reported_as_made_is_there(small):
    api, session = small.api, small.api.new_session()
    first = turn(api, session, use("count"), use("count"), use("log", entry="a"))
    second = turn(api, session, use("log", entry="b"), use("log", entry="c"))
    assert sorted(status for status, _ in first + second) == ["failed"] + ["succeeded"] * 4
    now = api.session(session)["state"]
    assert (now["count"], sorted(now["log"])) == (1, ["a", "b", "c"])


def test_a_call_that_fails_changes_nothing(small):
    api, session = small.api, small.api.new_session()
    assert turn(api, session, use("scribble_and_fail")) == [("failed", "RuntimeError: Too late.")]
    assert (workspace(api, session), api.session(session)["state"]) == ({}, {})


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ({"l": [2], "n": 1}, {"op": "remove", "path": "/l/0"}),
        ({"l": [1, 2], "n": True}, {"op": "replace", "path": "/n", "value": 2}),
        ({"l": [1, 2], "n": 5}, {"op": "move", "from": "/n", "path": "/m"}),
        ({"n": 1}, {"op": "add", "path": "/l/2", "value": 3}),
    ],
)
def test_a_patch_is_refused_where_what_it_was_made_for_has_changed(db, theirs, ours):
    with pytest.raises(ValueError, match="Another call changed"):
        state.merged(state.store({"l": [1, 2], "n": 1}), state.store(theirs), [ours])
