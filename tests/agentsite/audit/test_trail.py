"""Storing, reading and exporting entries."""

import asyncio
import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.auth.models import User
from django.core.management import call_command
from django.db import IntegrityError, OperationalError, connection, transaction

from agentsite.auth import users
from runs_app import actors, audit
from runs_app.audit import postponed, reading, redaction
from runs_app.models import AuditEntry
from tests.agentsite.audit.trail import Api, superuser
from tests.agentsite.rows import IN_PROCESS, client_of

pytestmark = IN_PROCESS

NOON = datetime(2020, 3, 2, 12, tzinfo=UTC)


def stored(target, **fields):
    return AuditEntry.objects.create(
        **{"at": NOON, "actor": "ada", "action": "agent.changed", "target": target} | fields
    )


def test_the_actor_reaches_neither_a_later_request_nor_another_thread():
    api = Api(root := superuser())
    for path in ("me/", "users/nobody/"):
        api.send("GET", path)
        assert actors.current() is None

    async def in_a_task():
        return actors.current()

    with actors.acting_as(root), ThreadPoolExecutor(1) as other:
        assert actors.current() == root
        assert other.submit(copy_context().run, actors.current).result() is None
        assert other.submit(copy_context().run, asyncio.run, in_a_task()).result() is None


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("https://ada:p@ss@example.com/a.git", "https://[hidden]@example.com/a.git"),
        ("See https://example.com/?key=1 now", "See https://example.com/?[hidden] now"),
        ({"headers": {"X-Key": "1", "Empty": ""}}, {"headers": {"X-Key": "[hidden]", "Empty": ""}}),
        ({"args": {"from": [], "to": ["--key", "1"]}}, {"args": {"from": [], "to": "[hidden]"}}),
        ({"a\0": ["\0\ud800", float("nan"), 10**30]}, {"a\ufffd": ["\ufffd\ufffd", "nan", str(10**30)]}),
    ],
)
def test_what_an_entry_keeps(given, kept):
    audit.record("agent.changed", "x", {"field": given})
    assert AuditEntry.objects.get().changes == {"field": kept}


def test_huge_values_are_cut():
    deep = []
    for _ in range(5000):
        deep = [deep]
    wide = {"from": None, "to": {str(number): ["y" * 1000] * 5 for number in range(1000)}}
    audit.record("agent.changed", "\0" * 10**6, {"text": "x" * 10**7, "wide": wide, "deep": deep})
    entry = AuditEntry.objects.get()
    assert len(entry.target) <= 400
    assert len(json.dumps(entry.changes)) < redaction.LARGEST_FIELD
    assert entry.changes["text"].startswith("xxx")
    assert entry.changes["wide"]["to"].startswith('{"0": ["yyy')


def test_an_entry_cannot_be_edited():
    api, client = Api(root := superuser()), client_of(root)
    entry, before = stored("x"), list(AuditEntry.objects.order_by("id").values())
    table, page = AuditEntry._meta.db_table, f"/admin/runs_app/auditentry/{entry.id}"
    for attempt in (
        entry.save,
        entry.delete,
        AuditEntry.objects.all().delete,
        lambda: AuditEntry.objects.update(actor="bob"),
        lambda: connection.cursor().execute(f"UPDATE {table} SET actor = 'bob'"),
        lambda: connection.cursor().execute(f"DELETE FROM {table} WHERE id = {entry.id}"),
    ):
        with pytest.raises(IntegrityError, match="cannot be changed"), transaction.atomic():
            attempt()
    assert {api.send(method, "audit/").status_code for method in ("POST", "PATCH", "DELETE")} == {405}
    assert {client.post(f"{page}/{verb}/", {"post": "yes"}).status_code for verb in ("change", "delete")} == {403}
    assert "agent.changed" in client.get(f"{page}/change/").text
    assert list(AuditEntry.objects.order_by("id").values()) == before


def test_flush_still_empties_the_table(transactional_db):
    for target in "abc":
        stored(target)
    call_command("flush", "--noinput")
    assert not AuditEntry.objects.exists()


def test_entries_outlive_a_renamed_and_deleted_user():
    api, bob = Api(superuser()), users.create("bob")
    Api(bob).ok("POST", "tokens/")
    users.delete(users.change(bob, username="robert"))
    assert [entry["action"] for entry in api.ok("GET", "audit/", actor="bob")["results"]] == ["token.created"]
    deleted, renamed = api.ok("GET", "audit/", target="robert")["results"]
    assert (deleted["action"], renamed["changes"]) == ("user.deleted", {"username": {"from": "bob", "to": "robert"}})


def test_the_api_filters_and_pages():
    api = Api(superuser())
    for target in "abc":
        stored(target)
    stored("d", at=NOON - timedelta(days=1), action="agent.deleted")

    def targets(**query):
        return "".join(entry["target"] for entry in api.ok("GET", "audit/", actor="ada", **query)["results"])

    assert (targets(), targets(action="agent.deleted"), targets(target="b")) == ("cbad", "d", "b")
    assert (targets(created_after="2020-03-02"), targets(created_before="2020-03-02")) == ("cba", "d")
    following = api.ok("GET", "audit/", actor="ada", limit=2)["next"]
    assert [entry["target"] for entry in api.client.get(following).json()["results"]] == ["a", "d"]
    for name, bad in [("actor", "\0"), ("created_after", "soon")]:
        assert api.send("GET", "audit/", **{name: bad}).json()["error"]["fields"].keys() == {name}


def test_only_staff_read_it():
    reviewer = users.create("bob", reviewer=True)
    for path in ("/audit/", "/audit/export/", "/api/v1/audit/", "/api/v1/audit/export/"):
        assert client_of(reviewer).get(path).status_code == 403


def test_an_export_goes_on_while_the_disk_is_full_and_its_entry_follows(transactional_db, monkeypatch, caplog):
    def refuse(*args, **options):
        raise OperationalError("database or disk is full")

    api = Api(superuser())
    stored("bob")
    monkeypatch.setattr(postponed, "PAUSE_SECONDS", 0.01)
    with monkeypatch.context() as full_disk:
        full_disk.setattr(AuditEntry, "save", refuse)
        assert json.loads(api.ok("GET", "audit/export/", target="bob"))["actor"] == "ada"
    assert "'audit.exported site' by 'root'" in caplog.text
    postponed.waiting.join()
    assert reading.entries(action="audit.exported").get().changes == {"format": "jsonl", "target": "bob"}


def test_the_page_filters_by_whole_days_and_goes_back_through_equal_times(monkeypatch):
    monkeypatch.setattr("agentsite.dashboard.audit.views.PAGE", 2)
    client, midnight = client_of(superuser()), NOON.replace(hour=0)
    for target, at in [("a", midnight), ("b", NOON), ("c", NOON), ("<b>d", NOON), ("e", midnight + timedelta(days=1))]:
        stored(target, at=at, changes={"<i>": {"from": "<script>", "to": "<script>" * 50}})
    day = {"since": "2020-03-02", "until": "2020-03-02"}
    first = client.get("/audit/", day)
    second = client.get("/audit/", day | {"before": first.context["older"]})
    assert [entry.target for page in (first, second) for entry, _ in page.context["entries"]] == ["<b>d", "c", "b", "a"]
    assert not any(markup in first.text for markup in ("<b>d", "<i>", "<script>"))
    assert client.get("/audit/", {"since": "0001-01-01", "until": "9999-12-31", "before": 10**30}).status_code == 200
    assert "Enter a valid date" in client.get("/audit/export/", {"since": "soon"}).text


def test_an_export_has_every_entry_and_its_text_stays_text(monkeypatch):
    monkeypatch.setattr(reading, "BATCH", 2)
    cells = {"=1+1": "'=1+1", " @x": "' @x", "a;-2": "a;'-2", "007": "'007", "1e5": "'1e5", 'é,"\nb': 'é,"\nb'}
    for target in cells:
        stored(target)
    api, client = Api(root := superuser()), client_of(User.objects.get())
    table = client.get("/audit/export/", {"actor": "ada"}).getvalue().decode("utf-8-sig")
    assert [row["target"] for row in csv.DictReader(io.StringIO(table))] == list(cells.values())[::-1]
    lines = api.ok("GET", "audit/export/", actor="ada").splitlines()
    assert list(map(json.loads, lines)) == api.ok("GET", "audit/", actor="ada")["results"]
    exports = reading.entries(action="audit.exported", actor=root.username)
    assert [entry.changes for entry in exports] == [{"format": kind, "actor": "ada"} for kind in ("jsonl", "csv")]
