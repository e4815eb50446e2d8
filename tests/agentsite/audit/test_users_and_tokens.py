from datetime import timedelta
from io import StringIO

import pytest
from django.contrib.auth.models import Group, Permission, User
from django.core.exceptions import PermissionDenied
from django.core.management import call_command
from django.db.models import ProtectedError
from django.test import Client

from agentsite.auth import tokens, users
from agentsite.models import Identity
from runs_app import access
from runs_app.models import Run
from tests.agentsite.audit.trail import Api, recorded, superuser
from tests.agentsite.dashboard.settings_pages.test_settings import submit
from tests.agentsite.rows import IN_PROCESS, client_of, queued

pytestmark = IN_PROCESS


def signs_in(link):
    browser = Client(headers={"host": "localhost"})
    browser.post(link)
    return "_auth_user_id" in browser.session


def test_staff_invite_change_and_disable_a_user():
    api = Api(superuser())
    with recorded("root user.created bob", "root user.invited bob") as entries:
        first = api.ok("POST", "users/", username="bob", email="bob@example.com", reviewer=True)
        second = api.ok("POST", "users/bob/invite/")
    assert entries[0].changes["permissions"]["to"] == ["sessions_app.review_session"]
    assert (signs_in(first["sign_in_link"]), signs_in(second["sign_in_link"])) == (False, True)
    bob = Api(User.objects.get(username="bob"))
    assert bob.ok("GET", "me/")["reviewer"] is True
    with recorded("root user.changed robert"):
        assert api.send("POST", "users/bob/invite/").status_code == 403
        api.ok("PATCH", "users/bob/", username="robert", is_active=False)
        api.ok("PATCH", "users/robert/", is_active=False)
    assert bob.send("GET", "me/").status_code == 401
    assert [(user["username"], user["is_active"]) for user in api.ok("GET", "users/")["results"]] == [
        ("robert", False),
        ("root", True),
    ]


def test_who_may_change_whom():
    root, staff = Api(superuser()), Api(User.objects.create(username="staff", is_staff=True))
    member = Api(User.objects.create(username="member"))
    with recorded():
        for api, path, body in [
            (member, "users/member/", {"reviewer": True}),
            (staff, "users/member/", {"is_staff": True}),
            (staff, "users/root/", {"is_active": False}),
            (staff, "users/root/", {"username": "other"}),
            (staff, "users/root/", {"email": "staff@example.com"}),
            (root, "users/root/", {"is_staff": False}),
            (root, "users/root/", {"is_active": False}),
        ]:
            assert api.send("PATCH", path, **body).status_code == 403, (path, body)
        assert staff.send("POST", "users/", username="new", is_staff=True).status_code == 403
        assert member.send("GET", "users/").status_code == 403
    superuser("second")
    assert root.ok("PATCH", "users/second/", is_staff=False)["may_appoint_staff"] is False


@pytest.mark.parametrize("body", [{"username": "ROOT"}, {"username": "root"}, {"username": "a b"}, {"email": "no"}])
def test_a_bad_field_is_named(body):
    api = Api(superuser())
    with recorded():
        response = api.send("POST", "users/", **{"username": "bob"} | body)
    assert (response.status_code, response.json()["error"]["fields"].keys()) == (400, body.keys())


def test_a_right_that_a_group_gives_is_not_taken_in_silence():
    api, group = Api(superuser()), Group.objects.create(name="Legal")
    group.permissions.set(access.review_permission())
    users.create("bob").groups.add(group)
    with recorded():
        assert "Legal" in api.send("PATCH", "users/bob/", reviewer=False, email="bob@example.com").text
    assert api.ok("GET", "users/bob/")["email"] == ""


def test_an_account_of_single_sign_on_gets_no_link():
    Identity.objects.create(user=users.create("bob"), issuer="https://id.example.com", subject="1")
    assert Api(superuser()).send("POST", "users/bob/invite/").status_code == 403


def test_a_free_name_is_valid_and_differs_by_more_than_case():
    users.create("Ada-Lovelace")
    assert [users.free_name(name) for name in ("ada lovelace", "\0", "x" * 500)] == [
        "ada-lovelace-2",
        "user",
        "x" * 140,
    ]


def test_a_user_lists_makes_and_revokes_their_own_tokens():
    ada, bob = Api(users.create("ada")), Api(users.create("bob"))
    with recorded("ada token.created", "ada token.revoked") as entries:
        made = ada.ok("POST", "tokens/", name="CI")
        assert Api(token=made["token"]).ok("GET", "me/")["token"]["id"] == made["id"]
        assert [token["name"] for token in ada.ok("GET", "tokens/")["results"]] == ["CI", ""]
        tries = [(bob, made["id"]), (ada, made["id"][:1]), (ada, made["id"]), (ada, made["id"])]
        assert [api.send("DELETE", f"tokens/{key}/").status_code for api, key in tries] == [404, 404, 204, 404]
    assert Api(token=made["token"]).send("GET", "me/").status_code == 401
    assert {entry.target for entry in entries} == {made["id"]}
    assert entries[0].changes["made_with"] == ada.ok("GET", "me/")["token"]["id"]


def test_a_token_makes_none_that_outlives_it(agent):
    root = superuser()
    api = Api(token=tokens.create(root, expiry=timedelta(minutes=5))[0])
    end = api.ok("GET", "me/")["token"]["expires_at"]
    assert api.ok("POST", "tokens/")["expires_at"] == end
    assert api.ok("POST", "tokens/", expires_in=60)["expires_at"] < end
    assert "outlives" in api.send("POST", "tokens/", expires_in=301).json()["error"]["fields"]["expires_in"][0]
    assert api.ok("POST", "end-user-tokens/", end_user="c1", agents=[agent.name])["expires_at"] == end


def test_a_token_is_revoked_with_those_that_stem_from_it_except_the_asking_one():
    def made_by(api, name):
        return Api(token=api.ok("POST", "tokens/", name=name)["token"])

    def revoke(api, other):
        api.ok("DELETE", f"tokens/{other.ok('GET', 'me/')['token']['id']}/")
        return [token["name"] for token in api.ok("GET", "tokens/")["results"]]

    apart, first = Api(ada := users.create("ada")), Api(token=tokens.create(ada, "first")[0])
    old = made_by(first, "old")
    made_by(made_by(old, "child"), "grandchild")
    new = made_by(old, "new")
    with recorded(*["ada token.revoked"] * 3):
        assert revoke(new, old) == ["new", "first", ""]
    revoked = tokens.of(ada).get(details__name="first")
    assert revoke(apart, first) == [""]
    with pytest.raises(PermissionDenied):
        tokens.create(ada, parent=revoked)


def test_the_admin_keeps_the_limits_of_the_settings_page():
    root, clerk, bob = superuser(), users.create("clerk", is_staff=True), users.create("bob")
    clerk.user_permissions.set(Permission.objects.filter(codename__in=["change_user", "delete_user"]))
    joined = {"date_joined_0": "2026-01-01", "date_joined_1": "0:00"}
    clients = {me: client_of(me) for me in (clerk, root)}
    with recorded():
        for me, user, form in [
            (clerk, bob, {"username": "bob", "is_active": "on", "is_staff": "on", "is_superuser": "on"}),
            (clerk, root, {"username": "other", "email": "clerk@example.com"}),
            (root, root, {"username": "root"}),
        ]:
            assert clients[me].post(f"/admin/auth/user/{user.pk}/change/", form | joined).status_code == 302
        password = dict.fromkeys(["password1", "password2"], "a new one!")
        assert clients[clerk].post(f"/admin/auth/user/{root.pk}/password/", password).status_code == 403
        for client in clients.values():
            chosen = {"action": "delete_selected", "post": "yes", "_selected_action": [root.pk]}
            assert client.post(f"/admin/auth/user/{root.pk}/delete/", {"post": "yes"}).status_code == 403
            assert client.post("/admin/auth/user/", chosen).status_code == 403


def test_the_settings_pages_record_users_caps_and_tokens():
    client = client_of(root := superuser())
    with recorded("root user.created bob", "root allowance.changed bob", "root user.changed bob"):
        submit(client, "/settings/users/new/", username="bob", daily_cost="5")
        for _ in range(2):
            submit(client, f"/settings/users/{User.objects.get(username='bob').pk}/", is_staff="on")
    with recorded("root token.created", "root token.revoked"):
        submit(client, "/settings/tokens/new/", name="Laptop")
        path = f"/settings/tokens/{tokens.of(root).get().pk}/delete/"
        assert [client.post(path).status_code for _ in range(2)] == [204, 404]


def test_the_admin_records_users_groups_and_caps():
    client, review = client_of(superuser()), access.review_permission().get()
    with recorded("root group.created Legal", "root user.created bob") as entries:
        client.post("/admin/auth/group/add/", {"name": "Legal", "permissions": [review.pk]})
        client.post("/admin/auth/user/add/", {"username": "bob", "usable_password": "false"})
    assert entries[0].changes["permissions"]["to"] == ["sessions_app.review_session"]
    bob, group = User.objects.get(username="bob"), Group.objects.get()
    form = {"username": "bob", "is_active": "on", "is_staff": "on", "groups": [group.pk]}
    with recorded("root user.changed bob", "root user.password_changed bob", "root allowance.changed bob") as entries:
        for _ in range(2):
            client.post(
                f"/admin/auth/user/{bob.pk}/change/", form | {"date_joined_0": "2026-01-01", "date_joined_1": "0:00"}
            )
        client.post(f"/admin/auth/user/{bob.pk}/password/", dict.fromkeys(["password1", "password2"], "a new one!"))
        client.post("/admin/runs_app/allowance/add/", {"user": bob.pk, "daily_cost": 2})
    assert entries[0].changes == {"is_staff": {"from": False, "to": True}, "groups": {"from": [], "to": ["Legal"]}}
    first, _ = tokens.create(bob)[1], tokens.create(bob)
    chosen = {"action": "delete_selected", "post": "yes"}
    with recorded("root token.revoked", "root group.deleted Legal", "root token.revoked", "root user.deleted bob"):
        client.post("/admin/knox/authtoken/", chosen | {"_selected_action": [first.pk]})
        client.post(f"/admin/auth/group/{group.pk}/delete/", {"post": "yes"})
        client.post("/admin/auth/user/", chosen | {"_selected_action": [bob.pk]})


def test_the_author_of_an_input_cannot_be_deleted(agent):
    client, bob = client_of(root := superuser()), users.create("bob")
    Run.objects.filter(id=queued(root).id).update(author=bob)
    tokens.create(bob)
    with recorded():
        assert "Cannot delete user" in client.post(f"/admin/auth/user/{bob.pk}/delete/", {"post": "yes"}).text
        with pytest.raises(ProtectedError):
            users.delete(bob)


def test_the_commands_are_recorded_without_an_actor(monkeypatch):
    monkeypatch.setattr("agentsite.ops.schema_updates.migrate", lambda: 0)  # It cannot, inside a test's transaction.
    with recorded(
        "- user.created ada", "- token.created", "- user.changed ada", "- token.created", "- user.invited ada"
    ):
        call_command("token", "ada", stdout=StringIO())
        call_command("token", "ada", "--staff", stdout=StringIO())
        call_command("link", "ada", stdout=StringIO())
    with recorded("- user.created root"):
        call_command("createsuperuser", "--noinput", username="root", email="", stdout=StringIO())
