"""Single sign-on against a real provider."""

from urllib.parse import parse_qs, urlsplit

import pytest
from django.contrib import auth
from django.contrib.auth.models import User
from django.test import Client

from agentsite.auth.sso.claims import Person, project_rule
from agentsite.models import Identity
from agentsite.ops import checks
from runs_app.actions import projects
from runs_app.models import AuditEntry
from sessions_app.models import Membership, Project
from tests.agentsite.rows import IN_PROCESS, client_of
from tests.support.issuer import Issuer
from tests.support.processes import free_port

pytestmark = [*IN_PROCESS, pytest.mark.node, pytest.mark.slow]


@pytest.fixture(scope="module")
def provider():
    with Issuer().serving("http://localhost") as issuer:
        yield issuer


@pytest.fixture
def issuer(provider, settings):
    for name, value in provider.settings.items():
        setattr(settings, name, value)
    return provider


def stranger():
    return Client(headers={"host": "localhost"})


def sign_in(issuer, subject, client=None, **query):
    """Return whoever is signed in afterwards, and the last page."""
    client = client or stranger()
    page = client.get(issuer.answer(client.get("/accounts/sso/", query).url, subject), follow=True)
    user = auth.get_user(client)
    return user if user.is_authenticated else None, page


def connect(issuer, subject, client):
    url = client.post("/accounts/sso/connect/").headers["HX-Redirect"]
    return client.get(issuer.answer(url, subject), follow=True).text


def test_a_matching_name_or_address_takes_over_nothing(issuer):
    ada = User.objects.create_superuser("Ada", "ada@example.com", "secret")
    claims = {"preferred_username": "ada", "email": ada.email, "email_verified": True}
    first, second = issuer.person(**claims), issuer.person(**claims)
    (one, _), (other, _) = sign_in(issuer, first), sign_in(issuer, second)
    assert [(user.username, user.is_staff) for user in (one, other)] == [("ada-2", False), ("ada-3", False)]
    issuer.person(first, preferred_username="countess", email="new@example.com")
    again, _ = sign_in(issuer, first)
    assert (again, again.username, again.email) == (one, "ada-2", "new@example.com")
    assert AuditEntry.objects.filter(action="user.signed_in", actor="ada-2", changes__method="sso").exists()


def test_the_same_subject_of_another_issuer_is_another_person(issuer):
    subject, ada = issuer.person(preferred_username="ada"), User.objects.create(username="ada")
    Identity.objects.create(user=ada, issuer="https://old.example.com", subject=subject)
    assert sign_in(issuer, subject)[0].username == "ada-2"


@pytest.mark.parametrize(("target", "reached"), [("/search/?q=a&b=c", "/search/?q=a&b=c"), ("//example.com/", "/")])
def test_it_leads_on_only_to_a_page_of_the_site(issuer, target, reached):
    assert sign_in(issuer, issuer.person(), next=target)[1].redirect_chain[0][0] == reached


def test_the_request_has_a_nonce_and_a_code_challenge(issuer):
    asked = parse_qs(urlsplit(stranger().get("/accounts/sso/").url).query)
    assert (asked["code_challenge_method"], asked["scope"]) == (["S256"], ["openid profile email"])
    assert asked["nonce"] != asked["state"]


def test_an_answer_counts_once_and_only_in_the_browser_that_asked(issuer):
    client, other = stranger(), stranger()
    answer = issuer.answer(client.get("/accounts/sso/").url, issuer.person())
    assert "began in another browser" in other.get(answer, follow=True).text
    assert not User.objects.exists()
    assert [client.get(answer).url for _ in range(2)] == ["/", "/"]
    client.logout()
    assert "used already" in client.get(answer, follow=True).text


def test_refusals_say_why_in_our_own_words(issuer, settings, caplog):
    client = stranger()
    denied = issuer.answer(client.get("/accounts/sso/").url, "")
    assert "cancelled" in client.get(denied, follow=True).text
    forged = client.get("/accounts/sso/callback/?error=x&error_description=Call+us", follow=True).text
    assert "could not be used" in forged
    assert "Call us" not in forged
    settings.AGENTSITE_OIDC_CLIENT_SECRET = "mistyped"
    assert "log says why" in sign_in(issuer, issuer.person())[1].text
    assert "invalid_client" in caplog.text
    settings.AGENTSITE_OIDC_ISSUER = f"http://localhost:{free_port()}"
    assert "could not be reached" in client.get("/accounts/sso/", follow=True).text
    settings.AGENTSITE_OIDC_ISSUER = ""
    assert client.get("/accounts/sso/").status_code == 404
    assert "single sign-on" not in client.get("/accounts/login/").text


@pytest.mark.parametrize(
    ("claims", "admitted"),
    [
        ({"email": "a@EXAMPLE.com", "email_verified": True, "groups": ["agents"]}, True),
        ({"email": "a@example.com", "groups": ["agents"]}, False),
        ({"email": "a@notexample.com", "email_verified": True, "groups": ["agents"]}, False),
        ({"email": "a@example.com", "email_verified": True, "groups": "agents-2"}, False),
    ],
)
def test_settings_limit_who_may_join(issuer, settings, claims, admitted):
    settings.AGENTSITE_OIDC_ALLOWED_DOMAINS, settings.AGENTSITE_OIDC_ALLOWED_GROUPS = ["example.com"], ["agents"]
    user, page = sign_in(issuer, issuer.person(**claims))
    assert (bool(user), User.objects.exists(), "not among those" not in page.text) == (admitted,) * 3


def test_a_disabled_account_stays_out(issuer):
    sign_in(issuer, subject := issuer.person())
    User.objects.update(is_active=False)
    user, page = sign_in(issuer, subject)
    assert (user, User.objects.count()) == (None, 1)
    assert "disabled" in page.text


def test_groups_give_and_take_rights_at_each_sign_in_but_leave_what_staff_gave(issuer, settings):
    settings.AGENTSITE_OIDC_STAFF_GROUPS = ["admins"]
    settings.AGENTSITE_OIDC_PROJECT_GROUPS = [
        "leads=shop:editor",
        "all=shop:viewer",
        "all=lab:viewer",
        "all=gone:editor",
    ]
    Project.objects.create(name="shop")
    lab, subject = Project.objects.create(name="lab"), issuer.person()

    def rights(*groups):
        user, _ = sign_in(issuer, issuer.person(subject, groups=groups))
        return user.is_staff, dict(Membership.objects.values_list("project__name", "role"))

    assert rights("all", "leads", "admins") == (True, {"shop": "editor", "lab": "viewer"})
    projects.set_member(lab, User.objects.get(), "operator")
    assert rights("all") == (False, {"shop": "viewer", "lab": "operator"})
    assert rights() == (False, {"lab": "operator"})
    User.objects.update(is_staff=True, is_superuser=True)
    assert rights()[0]


def test_an_existing_account_is_connected_by_its_owner(issuer):
    ada, bob, subject = User.objects.create(username="ada"), User.objects.create(username="bob"), issuer.person()
    assert "signs you in to this account" in connect(issuer, subject, client_of(ada))
    assert sign_in(issuer, subject)[0] == ada
    assert "already signs in as ada" in connect(issuer, subject, client_of(bob))
    assert "another person" in connect(issuer, issuer.person(), client_of(ada))
    assert sign_in(issuer, issuer.person(), client_of(bob))[0] not in (ada, bob)
    assert not Identity.objects.filter(user=bob).exists()


def test_who_came_by_the_issuer_sets_no_password(issuer):
    _, page = sign_in(issuer, issuer.person(), client := stranger())
    assert "Set a password" not in page.text
    form = {"new_password1": "a long one 77", "new_password2": "a long one 77"}
    assert client.post("/accounts/password/", form).status_code == 403


@pytest.mark.parametrize("path", ["/accounts/login/", "/admin/login/"])
def test_passwords_can_be_switched_off(issuer, settings, path):
    settings.AGENTSITE_DISABLE_PASSWORDS, client = True, stranger()
    User.objects.create_superuser("ada", password="secret")
    assert "switched off" in client.post(path, {"username": "ada", "password": "secret"}).text
    assert not auth.get_user(client).is_authenticated
    assert 'name="password"' not in client.get("/accounts/login/").text


def test_claims_as_issuers_write_them(settings):
    settings.AGENTSITE_OIDC_GROUPS_CLAIM = "realm_access.roles"
    claims = {
        "iss": "i",
        "sub": 7,
        "email": "a@example.com",
        "email_verified": "true",
        "realm_access": {"roles": ["x"]},
    }
    assert Person.of(claims) == Person("i", "7", "a", "a@example.com", True, frozenset("x"))
    assert Person.of(claims | {"email_verified": False, "realm_access": 3}) == Person("i", "7", "a", "", False, set())
    assert Person.of(claims | {"email": "a@example.com\nBcc: b@example.com"}).email == ""
    assert project_rule("cn=ops=eu:shop:editor") == ("cn=ops", "eu:shop", "editor")


def test_settings_that_cannot_work_are_named(settings):
    settings.AGENTSITE_OIDC_ISSUER, settings.AGENTSITE_OIDC_PROJECT_GROUPS = "http://id.example.com", ["ops=shop:boss"]
    lacking, unsafe, rule = checks.signing_in()
    assert ("CLIENT_ID" in lacking, "https://" in unsafe, "ops=shop:boss" in rule) == (True, True, True)
