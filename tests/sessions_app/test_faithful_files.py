"""Links, empty folders, large files and large changes, through tools, forks, exports and deletion."""

import io
import json
import random
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.db import connection

from runs_app.actions import imports, sessions, workspaces
from runs_app.loop.types import Result, WorkspaceRef
from runs_app.tools import staging, storage
from runs_app.tools.context import Files
from runs_app.trajectories.exporting import as_lines
from sessions_app import archives, blobs, files
from sessions_app.db import threads
from sessions_app.files import Content, editing, listings
from sessions_app.models import Blob, FileSet, Hold, Piece, Session
from tests.sessions_app.test_large_writes import prune, tables_with_rows

PIECE = 2**16


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(blobs, "PIECE_BYTES", PIECE)
    monkeypatch.setattr(blobs, "BATCH_BYTES", 2 * PIECE)


def exported(session):
    return [json.loads(line) for line in b"".join(as_lines(Session.objects.get(id=session.id))).splitlines()]


def imported(owner, lines):
    return imports.restore(owner, io.BytesIO("\n".join(map(json.dumps, lines)).encode()))


def stored(snapshot):
    """What the database holds, and not the cache."""
    cached = files.entries(snapshot.files_id)
    listings._cache.clear()
    assert files.entries(snapshot.files_id) == cached
    return cached


def many(count=600):
    return {f"many/{number}": Content(b"%d" % number) for number in range(count)}


def test_they_last_through_a_fork_an_export_and_an_import_and_go_with_the_last_session(owner):
    session, large = sessions.create(owner, "api"), random.randbytes(3 * PIECE) * 2 + b"end"
    workspaces.put_files(session.id, {"plain": Content(b"")})
    assert exported(session)[0]["version"] == 1
    odd = {"link": Content(b"../x", link=True), "a/b/": Content(b""), "c/": Content(b""), "large": Content(large)}
    workspaces.put_files(session.id, odd | many())
    workspaces.put_files(session.id, {"c/file": Content(b"c"), "many/": Content(b"")})
    entries = stored(workspaces.delete_files(session.id, ["many"]))
    assert list(entries) == ["a/b/", "c/file", "large", "link", "plain"]
    fork = sessions.fork(session.id, owner, "api")
    sessions.delete(session.id)
    lines = exported(fork)
    assert (lines[0]["version"], sum(line["type"] == "piece" for line in lines)) == (2, 6)
    sessions.delete(fork.id)
    assert tables_with_rows() == []

    copy = imported(owner, lines)
    assert (stored(copy.head), blobs.read(entries["large"].digest), Hold.objects.count()) == (entries, large, 0)
    assert list(stored(workspaces.delete_files(copy.id, ["a", "link"]))) == ["c/file", "large", "plain"]
    sessions.delete(copy.id)

    piece = next(place for place, line in enumerate(lines) if line["type"] == "piece")
    step = next(place for place, line in enumerate(lines) if "link" in line.get("files", {}))
    big = {"digest": entries["large"].digest}
    for cause, bad in {
        "does not match its digest": lines[:piece] + lines[piece + 1 :],
        "not followed by their content": [*lines[:-1], lines[piece], lines[-1]],
        "no possible target": [*lines[:step], lines[step] | {"files": {"x": big | {"link": True}}}],
        "names no file": [*lines[:step], lines[step] | {"files": {"x/": big}}],
    }.items():
        with pytest.raises(ValidationError, match=cause):
            imported(owner, bad)
    assert tables_with_rows() == []


def test_a_large_file_is_never_whole_in_memory(owner, tmp_path):
    session, size = sessions.create(owner, "api"), 80 * PIECE
    (tmp_path / "large").write_bytes(random.randbytes(size))

    def saved(chunks):
        with (tmp_path / "saved").open("wb") as file:
            file.writelines(chunks)
        return (tmp_path / "saved").open("rb")

    tracemalloc.start()
    try:
        with (tmp_path / "large").open("rb") as file:
            head = workspaces.put_stream(session.id, "large", file, size, None)
        entries = files.entries(head.files_id)
        for write in (archives.tarred, archives.zipped):
            with saved(write(entries, head.created_at)) as file:
                assert files.entries(workspaces.unpack(session.id, file).snapshot.files_id) == entries
        with saved(as_lines(Session.objects.get(id=session.id))) as file:
            assert files.entries(imports.restore(owner, file).head.files_id) == entries
        assert tracemalloc.get_traced_memory()[1] < size / 2
    finally:
        tracemalloc.stop()


def test_each_file_gets_an_event_unless_they_are_too_many(owner, monkeypatch):
    session = sessions.create(owner, "api")
    workspaces.put_files(session.id, many())
    assert session.events.filter(type="file.changed").count() == 600
    monkeypatch.setattr(editing, "MOST_EVENTS", 599)
    workspaces.delete_files(session.id, ["many"])
    assert session.events.filter(type="file.changed").count() == 600
    assert session.events.get(type="files.changed").data == {"count": 600}


def test_a_prepared_change_outlasts_prune_for_a_day_and_is_not_used_on_other_files(owner, monkeypatch):
    session = sessions.create(owner, "api")
    with workspaces.preparing(session.id, None, many()) as prepared:
        prune()
        assert FileSet.objects.filter(id=prepared).exists()
        workspaces.put_files(session.id, {"meanwhile": Content(b"")})
        with workspaces.editing(session.id) as (change, snapshot):
            files.edit(change, snapshot, many(), prepared=prepared)
    assert (len(stored(snapshot)), FileSet.objects.count()) == (601, 2)
    files.prepare(session.id, snapshot.files_id, dict.fromkeys(many()))
    monkeypatch.setattr(blobs, "HOLD_FOR", timedelta(seconds=-1))
    prune()
    assert FileSet.objects.count() == 2
    files.prepare(session.id, snapshot.files_id, dict.fromkeys(many()))
    sessions.delete(session.id)
    assert tables_with_rows() == []


def test_a_content_that_an_earlier_release_stored_whole_gets_no_pieces(owner):
    session, data = sessions.create(owner, "api"), random.randbytes(3 * PIECE)
    Blob.objects.create(digest=blobs.digest(data), data=data)
    held = blobs.hold_stream(session.id, io.BytesIO(data))
    assert (blobs.read(held.digest), Blob.objects.count(), Piece.objects.count()) == (data, 1, 0)


@pytest.mark.django_db(transaction=True)
def test_a_tool_reads_and_writes_links_folders_and_large_files(owner):
    session, large = sessions.create(owner, "api"), random.randbytes(2 * PIECE + 1)
    before = {"link": Content(b"target", link=True), "empty/": Content(b""), "old/": Content(b"")}
    base_id = workspaces.put_files(session.id, before).files_id
    seen = Files(base_id)
    assert (dict(seen), list(seen.entries)) == ({"link": b"target"}, ["empty/", "link", "old/"])
    seen["link"] = b"text"
    seen.write_link("new", "link")
    seen.make_folder("made")
    seen.remove_folder("old/")
    seen.write_stored("large", staging.hold_file(session.id, io.BytesIO(large), threading.Event(), executable=True))
    assert (list(seen), list(map(len, seen.stream("large")))) == (["large", "link", "new"], [PIECE, PIECE, 1])
    assert [seen.describe(path).link for path in seen] == [False, False, True]
    seen.update({path: content.data for path, content in many().items()})

    result = Result("call", "succeeded", "", seen.edits, based_on=WorkspaceRef(base_id, None))
    result = staging.stage_result(session.id, result, threading.Event())
    with workspaces.editing(session.id) as (change, snapshot):
        edits = {path: storage.as_content(edit) for path, edit in result.files.items()}
        files.edit(change, snapshot, edits, prepared=result.prepared)
    assert (snapshot.files_id, Hold.objects.count()) == (result.prepared, 0)
    assert stored(snapshot) == {"empty/": files.FOLDER, "made/": files.FOLDER} | {p: seen.describe(p) for p in seen}


@pytest.mark.database
@pytest.mark.django_db(transaction=True)
def test_sessions_that_store_and_free_the_same_pieces_at_once_keep_them(owner):
    if connection.vendor == "sqlite":
        pytest.skip("SQLite has one writer.")
    pieces = [bytes([number]) * PIECE for number in range(3)]

    def churn(seed):
        chance = random.Random(seed)
        for _ in range(8):
            session, data = sessions.create(owner, "api"), b"".join(chance.sample(pieces, chance.choice([2, 3])))
            if seed % 2:
                [digest] = blobs.hold(session.id, [data])
            else:
                digest = blobs.hold_stream(session.id, io.BytesIO(data)).digest
            workspaces.put_files(session.id, {"a": Content(b"", digest=digest, size=len(data))})
            assert blobs.read(digest) == data
            sessions.delete(session.id)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda seed: threads.closing_connections(lambda: churn(seed)), range(4)))
    prune()
    assert tables_with_rows() == []
