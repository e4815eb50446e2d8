"""How runs and calls ended stays with the history, in an import and in a fork whose parent is gone."""

import json

import pytest

from tests.support.scripts import call, fail, script


def export(api, session, **query):
    return api.request("GET", f"sessions/{session['id']}/export/", params=query).content


def told(exported):
    steps = [line["outcomes"] for line in map(json.loads, exported.splitlines()) if "outcomes" in line]
    return [(step["ending"], list(step["calls"].values())) for step in steps]


def restore(api, data):
    response = api.request("POST", "sessions/import/", content=data)
    assert response.status_code == 201, response.text
    return response.json()


@pytest.fixture
def story(api, session, probe):
    """A call that a person answered in its place, and then a run that failed."""
    run = api.wait_for(api.send(session, script(call("ask_always", probe=probe), "Done.")), "waiting")
    api.decide(api.tool_calls(run)[0], "answer", text="Refunded by phone.")
    api.wait_for(run, "completed")
    api.wait_for(api.send(session, script(fail(400))), "failed")
    return session


def test_an_import_and_an_orphaned_fork_tell_the_same_endings_and_decisions(api, story):
    original = told(data := export(api, story))
    assert [ending["end_reason"] for ending, _ in original if ending] == ["answered", "model_error"]
    (answered,) = (outcome for _, outcomes in original for outcome in outcomes)
    assert answered["caveat"] == "answered"
    assert [(each["decision"], each["by"]) for each in answered["decisions"]] == [("answer", "ada")]
    imported, fork = restore(api, data), api.fork(story)
    api.delete(f"sessions/{story['id']}/")
    for session in (imported, fork):
        assert told(again := export(api, session)) == original
        assert json.loads(again.splitlines()[-1])["end_reason"] == "model_error"
        assert b"Decision: answer, by ada." in export(api, session, format="markdown")


def test_an_export_without_outcomes_keeps_the_ending_in_its_footer(api, story):
    lines = [json.loads(line) for line in export(api, story).splitlines()]
    assert lines[0]["version"] == 1
    older = "\n".join(json.dumps({name: line[name] for name in line.keys() - {"outcomes"}}) for line in lines)
    assert told(export(api, restore(api, older.encode())))[-1][0]["end_reason"] == "model_error"
