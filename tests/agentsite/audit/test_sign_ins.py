import pytest
from django.test import Client

from agentsite.auth import sign_in_links, sign_in_records, users
from runs_app.models import AuditEntry
from tests.agentsite.audit.trail import recorded
from tests.agentsite.rows import IN_PROCESS

pytestmark = IN_PROCESS


@pytest.fixture
def ada(settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    return users.create("ada", password="the right one", is_staff=True)


@pytest.fixture
def visitor():
    return Client(headers={"host": "localhost"})


def test_each_way_in_and_out_is_recorded_once(ada, visitor):
    ways = {"link": sign_in_links.path(ada), "password": "/accounts/login/", "admin": "/admin/login/"}
    for method, path in ways.items():
        with recorded("ada user.signed_in ada", "ada user.signed_out ada") as entries:
            for _ in range(2):
                visitor.post(path, {"username": "ada", "password": "the right one"})
            for _ in range(2):
                visitor.post("/accounts/logout/")
        assert entries[0].changes == {"method": method, "address": "127.0.0.1"}


def test_a_new_password_is_recorded_and_a_refused_one_is_not(ada, visitor):
    visitor.force_login(ada)
    for path, old, new in [
        ("/accounts/password/", "the right one", "the second one"),
        ("/admin/password_change/", "the second one", "the third one"),
    ]:
        form = {"old_password": old, "new_password1": new, "new_password2": new}
        with recorded("ada user.password_changed ada") as entries:
            assert [visitor.post(path, form).status_code for _ in range(2)] == [302, 200]
        assert entries[0].changes == {}


def test_a_failure_stores_nothing_that_was_typed_but_an_accounts_name(ada, visitor):
    with recorded("- user.sign_in_failed ada", "- user.sign_in_failed") as entries:
        for name in ("ada", "ada", "MISTYPED-password", "another"):
            visitor.post("/accounts/login/", {"username": name, "password": "MISTYPED"})
    assert entries[1].target == ""
    assert "MISTYPED" not in str(list(AuditEntry.objects.values()))


def test_a_stranger_cannot_flood_the_trail(ada, visitor, monkeypatch):
    monkeypatch.setattr(sign_in_records, "MOST_FAILURES", 3)
    names = [users.create(f"user{number}").username for number in range(5)]
    with recorded(*["- user.sign_in_failed"] * 3):
        for name in names * 2:
            visitor.post("/accounts/login/", {"username": name, "password": "wrong"})
