import json

import pytest

from tests.runs_app.builtin_tools.steps import PNG, listed, upload, use, workspace
from tests.support.scripts import call, calls, fail, invocation, say, script

AWKWARD = 'três 🙂 \u2028 \x85 \r\n "quoted" \\ ``` <b>\n# Heading'


def export(api, session, **query):
    response = api.request("GET", f"sessions/{session['id']}/export/", params=query)
    assert response.status_code == 200, response.text
    return response


def restore(api, data):
    response = api.request("POST", "sessions/import/", content=data)
    assert response.status_code == 201, response.text
    return response.json()


def essence(api, session):
    """The export, without the ids and times that a copy gets anew, or the mark on its authors."""
    anew = {"session", "at", "id", "tool_call"}
    lines = export(api, session).text.replace(' (imported)"', '"').splitlines()[:-1]
    return [json.loads(line, object_pairs_hook=lambda pairs: [p for p in pairs if p[0] not in anew]) for line in lines]


@pytest.fixture(scope="module")
def original(api, agent):
    session = api.new_session(agent=agent, model="responses", title="A *story*", metadata={"team": "ü"})
    upload(api, session, "cat.png", PNG)
    upload(api, session, "run.sh", b"#!/bin/sh\r\n\xff", executable=True)
    api.ask(session, AWKWARD, attachments=["cat.png"])
    work = calls(
        use("write_file", path="cat.png", content=AWKWARD),
        use("update_state", patch=[{"op": "add", "path": "/k", "value": [AWKWARD, 1.5, None]}]),
        use("read_file", path="cat.png"),
        invocation("explode", '{"unknown": 1}'),
        think="Let me see.",
    )
    api.ask(session, script(work, *[call("whoami")] * 3, say(AWKWARD)))
    api.wait_for(api.post(f"sessions/{session['id']}/compact/"), "completed")
    api.ask(session, script(fail(400, message="Out of order.")))
    return api.session(session)


def test_an_export_runs_from_its_header_to_a_footer_with_outcome_and_totals(api, outsider, original):
    header, *middle, footer = map(json.loads, export(api, original).text.splitlines())
    assert (header["type"], header["version"], header["title"]) == ("header", 1, "A *story*")
    assert {record["type"] for record in middle} == {"content", "input", "turn"}
    assert (footer["type"], footer["outcome"], footer["end_reason"]) == ("footer", "failed", "model_error")
    assert "Out of order." in footer["error"]
    counts = {"turns": len(api.turns(original)), "messages": len(api.messages(original))}
    assert footer["totals"] == pytest.approx(original["usage"] | counts)
    outsider.refused(404, "GET", f"sessions/{original['id']}/export/")


def test_an_import_restores_messages_state_files_and_summaries_and_can_go_on(api, outsider, original, model_server):
    copy = restore(outsider, export(api, original).content)
    assert (copy["owner"], copy["source"], copy["usage"]["input_tokens"]) == ("bob", "import", 0)
    assert all(copy[name] == original[name] for name in ("title", "metadata", "agent", "model", "state"))
    assert outsider.texts(copy) == api.texts(original)
    assert (workspace(outsider, copy), listed(outsider, copy)) == (workspace(api, original), listed(api, original))
    assert essence(outsider, copy) == essence(api, original)
    assert copy["id"] in [row["id"] for row in outsider.rows("sessions/", q="tres heading")]

    assert outsider.ask(copy, text := script("Going on."))["output"] == "Going on."
    assert "Summary of the conversation" in json.dumps(model_server.requests(text)[0]["body"])
    after_the_calls = next(message for message in outsider.messages(copy) if message["role"] == "tool")
    outsider.rewind(copy, after_the_calls["snapshot"])
    for model in ("chat", "responses", "claude", "gemini"):
        assert outsider.ask(copy, text := script("Still."), model=model)["output"] == "Still."
        assert "image/png" in json.dumps(model_server.requests(text)[0]["body"])


def test_an_empty_session_and_one_that_waits_export_what_is_finished(api, session):
    assert api.messages(restore(api, export(api, session).content)) == []
    api.ask(session, text := script(call("ask_user", question="Well?")))
    data = export(api, session).content
    assert (json.loads(data.splitlines()[-1])["outcome"], api.texts(restore(api, data))) == ("waiting", [text])


def test_the_markdown_export_keeps_each_message_inside_its_own_block(api, original):
    response = export(api, original, format="markdown")
    assert response.headers["Content-Disposition"].endswith('.md"')
    text = response.text
    assert text.startswith("# A \\*story\\*\n")
    assert "\n> # Heading\n" in text
    assert f"````\n{AWKWARD}\n````" in text
    assert all(words in text for words in ("Attached: cat.png", "## Summary of", "Let me see.", "Out of order."))
