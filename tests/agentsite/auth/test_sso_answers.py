"""Single sign-on with issuers that offer little, or answer wrongly."""

import httpx2
import pytest
from django.contrib import auth
from django.contrib.auth.models import User
from django.test import Client
from joserfc.jwk import OctKey, RSAKey

from tests.agentsite.audit.trail import recorded
from tests.agentsite.rows import IN_PROCESS
from tests.support.small_issuer import small_issuer

pytestmark = IN_PROCESS


@pytest.fixture
def issuer(settings):
    with small_issuer() as issuer:
        settings.AGENTSITE_OIDC_ISSUER, settings.AGENTSITE_OIDC_CLIENT_ID = issuer.url, "agentsite"
        settings.AGENTSITE_OIDC_CLIENT_SECRET = "client-secret"
        issuer.claims = {"preferred_username": "ada", "email": "ada@example.com"}
        yield issuer


def sign_in():
    """Return the name of whoever is signed in afterwards, and the last page's text."""
    client = Client(headers={"host": "localhost"})
    url = client.get("/accounts/sso/").url
    if url.startswith("http"):
        url = httpx2.get(url, trust_env=False).headers["location"]
    text = client.get(url, follow=True).text
    return auth.get_user(client).username, text


@pytest.mark.parametrize(("ours", "theirs"), [("", ""), ("/", ""), ("", "/"), ("/", "/")])
def test_the_issuer_may_end_with_a_slash(issuer, settings, ours, theirs):
    settings.AGENTSITE_OIDC_ISSUER, issuer.name = issuer.url + ours, issuer.url + theirs
    assert sign_in()[0] == "ada"


@pytest.mark.parametrize(
    "userinfo", [(404, {}), (500, {}), (200, b"<html>"), (200, [1]), (200, {"sub": "2", "groups": ["admins"]})]
)
def test_the_id_token_is_enough_when_userinfo_fails(issuer, userinfo):
    issuer.userinfo = userinfo
    assert (sign_in()[0], User.objects.get().email) == ("ada", "ada@example.com")


def test_no_right_is_lost_because_userinfo_fails(issuer, settings):
    settings.AGENTSITE_OIDC_STAFF_GROUPS, issuer.userinfo = ["admins"], (200, {"sub": "1", "groups": ["admins"]})
    with recorded("- user.created ada", "- identity.added ada", "- user.changed ada", "ada user.signed_in ada"):
        sign_in()
    issuer.userinfo = (503, {})
    assert (sign_in()[0], User.objects.get().is_staff) == ("", True)
    issuer.claims["groups"] = []
    assert (sign_in()[0], User.objects.get().is_staff) == ("ada", False)


def test_only_the_address_that_was_verified_counts_as_verified(issuer, settings):
    settings.AGENTSITE_OIDC_ALLOWED_DOMAINS = ["example.com"]
    issuer.userinfo = (200, {"sub": "1", "email": "ada@example.org", "email_verified": True})
    assert sign_in()[0] == ""
    issuer.userinfo = (200, {"sub": "1", "email": "ada@example.com", "email_verified": True})
    assert sign_in()[0] == "ada"


def test_the_secret_goes_in_the_form_if_the_issuer_takes_it_only_there(issuer):
    issuer.metadata = {"token_endpoint_auth_methods_supported": ["client_secret_post"]}
    assert (sign_in()[0], issuer.token_form.get("client_secret")) == ("ada", "client-secret")


@pytest.mark.parametrize(
    "claims",
    [{"aud": "another"}, {"iss": "http://localhost"}, {"exp": 1}, {"nonce": "old"}, {"nonce": None}, {"sub": None}]
    + [{"sub": subject} for subject in ("", "a\0", "x" * 256)],
)
def test_a_wrong_id_token_signs_nobody_in(issuer, claims):
    issuer.claims |= claims
    name, text = sign_in()
    assert (name, "could not be used" in text, User.objects.exists()) == ("", True, False)


@pytest.mark.parametrize(("offered", "name"), [(["HS256"], "ada"), (["RS256"], "")])
def test_the_secret_is_the_key_only_of_an_issuer_that_signs_so(issuer, settings, offered, name):
    settings.AGENTSITE_OIDC_CLIENT_SECRET = secret = "s" * 32
    issuer.header, issuer.key = {"alg": "HS256"}, OctKey.import_key(secret)
    issuer.metadata = {"id_token_signing_alg_values_supported": offered}
    assert sign_in()[0] == name


def test_an_id_token_that_another_key_signed_is_refused(issuer):
    issuer.key = RSAKey.generate_key(2048)
    assert sign_in()[0] == ""


@pytest.mark.parametrize(
    ("claims", "name"),
    [({"preferred_username": "Zoë O'Neil\0"}, "Zoë-O-Neil"), ({"preferred_username": None, "email": None}, "1")],
)
def test_any_claims_give_a_name(issuer, claims, name):
    issuer.claims |= claims
    assert sign_in()[0] == name
