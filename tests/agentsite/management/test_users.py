from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.test import Client

pytestmark = pytest.mark.django_db


def last_line(*arguments):
    call_command(*arguments, stdout=(printed := StringIO()))
    return printed.getvalue().splitlines()[-1]


def status(client, token, path="/api/v1/sessions/"):
    return client.get(path, headers={"Authorization": f"Bearer {token}"}).status_code


def test_token_makes_an_ordinary_user_without_a_password(client):
    token = last_line("token", "carol")
    assert (status(client, token), status(client, token, "/api/v1/sessions/?all=true")) == (200, 403)
    assert not User.objects.get().has_usable_password()


def test_a_second_token_leaves_the_first_and_the_user_as_they_were(client):
    tokens = {last_line("token", "carol", "--staff", "--password", "her own password"), last_line("token", "carol")}
    assert [status(client, token, "/api/v1/sessions/?all=true") for token in tokens] == [200, 200]
    assert User.objects.get().check_password("her own password")


def test_a_disabled_users_token_stops_working_and_no_new_one_is_made(client):
    token = last_line("token", "carol")
    User.objects.update(is_active=False)
    assert status(client, token) == 401
    with pytest.raises(CommandError, match="disabled"):
        last_line("token", "carol")


@pytest.mark.parametrize("name", ["", "two words", "x" * 200])
def test_a_bad_username_is_refused(name):
    with pytest.raises(CommandError, match="username"):
        last_line("token", name)


def test_a_link_signs_its_user_in_once():
    User.objects.create(username="carol")
    link, first, second = last_line("link", "carol", "--url", "http://testserver"), Client(), Client()
    assert "Sign in as carol" in second.get(link).text  # As a chat does for its preview.
    assert second.head(link).status_code == 200
    first.post(link)
    second.post(link)
    assert [client.get("/api/v1/sessions/").status_code for client in (first, second)] == [200, 401]
    with pytest.raises(CommandError, match="no active user"):
        last_line("link", "nobody")
