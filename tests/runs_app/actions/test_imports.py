import io
import json

import pytest
from django.apps import apps
from django.core.exceptions import ValidationError

from runs_app.actions import imports, sessions
from runs_app.trajectories import exporting
from sessions_app import blobs, files, state, tree

AT = "2026-01-02T03:04:05Z"
DIGEST = blobs.digest(b"hi")
CALL = {"role": "assistant", "text": "", "tool_calls": [{"id": "c1", "name": "add", "arguments": "{"}]}
RESULT = {"role": "tool", "text": "3", "tool_call": "c1", "outcome": "succeeded"}
TURN = {"type": "turn", "at": AT, "status": "completed", "index": 0, "model": "gone", "agent": "gone", "usage": {}}
VERSION_1 = [
    {"type": "header", "format": "agentsite.trajectory", "version": 1, "agent": "gone", "model": "gone"},
    {"type": "content", "digest": DIGEST, "base64": "aGk="},
    {"type": "input", "at": AT, "messages": [{"role": "user", "text": "Olá"}], "files": {"a": {"digest": DIGEST}}},
    TURN | {"messages": [CALL, RESULT], "state": {"k": 1}},
    {"type": "footer", "outcome": "completed", "totals": {"turns": 1, "messages": 3}},
]


def lines(records):
    return "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in records).encode()


def changed(number, **fields):
    return lines(record | fields if place == number else record for place, record in enumerate(VERSION_1, 1))


def stored_rows():
    return sum(table.objects.count() for table in apps.get_app_config("sessions_app").get_models())


GOOD = lines(VERSION_1)
SAVED = {
    "plain": GOOD,
    "bom and crlf": b"\xef\xbb\xbf" + GOOD.replace(b"\n", b"\r\n"),
    "no last newline": GOOD.rstrip(),
    "blank lines": b"\n" + GOOD.replace(b"\n", b" \t\n\n"),
    "later fields": changed(4, mood="good"),
}
BAD = {
    "empty": (b"", 1, "empty"),
    "no footer": (lines(VERSION_1[:-1]), 5, "cut off"),
    "cut in a line": (GOOD[:-20], 5, "not one whole JSON object"),
    "no header": (lines(VERSION_1[1:]), 1, "header"),
    "twice": (GOOD * 2, 6, "follow the footer"),
    "a lost line": (lines([*VERSION_1[:3], VERSION_1[4]]), 4, "footer counts"),
    "latin-1": (GOOD.decode().encode("latin-1"), 3, "UTF-8"),
    "newer": (changed(1, version=3), 1, "version"),
    "altered content": (changed(2, base64="aG8="), 2, "digest"),
    "no content": (changed(3, files={"a": {"digest": "0" * 64}}), 3, "content of a"),
    "outside": (changed(3, files={"../a": {"digest": DIGEST}}), 3, "leaves the workspace"),
    "file and folder": (changed(4, files={"a/b": {"digest": DIGEST}}), 4, "both a file and a folder"),
    "no result": (changed(4, messages=[CALL]), 4, "no result"),
    "no call": (changed(4, messages=[RESULT]), 4, "no open call"),
    "role": (changed(3, messages=[{"role": "system", "text": ""}]), 3, "messages.0.role"),
    "year one": (changed(4, at="0001-01-01T00:00:00+10:00"), 4, "at:"),
    "nan": (changed(4, state={"k": float("nan")}), 4, "not a JSON number"),
    "huge state": (changed(4, state={"k": "x" * 2**20}), 4, "larger than"),
    "deep": (b"[" * 100_000, 1, "nested"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_file_is_taken_as_editors_save_it(owner, name):
    session = imports.restore(owner, io.BytesIO(SAVED[name]))
    assert [message.text for message in tree.messages(session.head_id)] == ["Olá", "", "3"]
    assert (state.of(session.head), list(files.listing(session.head.files_id))) == ({"k": 1}, ["a"])
    assert session.setup.model_in_effect.name == "m"


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_refused_by_its_line_and_nothing_is_stored(owner, name):
    data, line, cause = BAD[name]
    with pytest.raises(ValidationError, match=rf"Error in line {line}: .*{cause}"):
        imports.restore(owner, io.BytesIO(data))
    assert stored_rows() == 0


def test_content_that_no_line_names_does_not_outlive_the_session(owner):
    sessions.delete(imports.restore(owner, io.BytesIO(changed(3, files={}))).id)
    assert stored_rows() == 0


def test_a_file_cannot_put_words_in_a_colleagues_mouth(owner):
    authors = ["ada", "bob", "bob (imported)", None, "x" * 150]
    said = [{"role": "user", "text": "Refund it.", "author": author} for author in authors]
    session = imports.restore(owner, io.BytesIO(changed(3, messages=said).replace(b'"messages": 3', b'"messages": 7')))
    exported = next(record for record in exporting.read(session) if record.type == "input")
    marked = ["ada", "bob (imported)", "bob (imported)", None, "x" * 139 + " (imported)"]
    assert [message.author for message in exported.messages] == marked
