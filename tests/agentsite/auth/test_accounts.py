import re
from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.test import Client
from knox.models import AuthToken

from agentsite.auth import sign_in_links
from runs_app.models import Memory, Schedule, Webhook
from tests.agentsite.dashboard.settings_pages.test_settings import errors, submit
from tests.agentsite.rows import IN_PROCESS, client_of

pytestmark = IN_PROCESS


def test_after_a_link_a_forgotten_password_is_replaced_once(owner):
    owner.set_password("long forgotten")
    owner.save()
    browser, new = (
        Client(headers={"host": "localhost"}),
        dict.fromkeys(["new_password1", "new_password2"], "a new one!"),
    )
    browser.post(sign_in_links.path(owner))
    assert "set a new one" in browser.get("/inbox/").text
    assert browser.post("/accounts/password/", new).status_code == 302
    assert User.objects.get().check_password("a new one!")
    assert errors(browser.post("/accounts/password/", new)).keys() == {"old_password"}


def test_the_advice_to_make_a_link_names_the_port():
    page = Client(headers={"host": "localhost:8123"}).get("/accounts/login/")
    assert "agentsite link USERNAME --url http://localhost:8123" in page.text


@pytest.mark.parametrize(("taken", "wanted"), [("bob", "Bob"), ("Émile", "émile")])
def test_no_name_differs_from_another_only_in_case(staff, taken, wanted):
    User.objects.filter(pk=staff.pk).update(is_superuser=True)
    client, spare = client_of(staff), User.objects.create(username="spare")
    User.objects.create(username=taken)
    for path in ("/settings/users/new/", f"/settings/users/{spare.pk}/"):
        assert taken in errors(submit(client, path, username=wanted))["username"]
    for path in ("/admin/auth/user/add/", f"/admin/auth/user/{spare.pk}/change/"):
        assert (
            "username"
            in client.post(path, {"username": wanted, "usable_password": "false"}).context["adminform"].form.errors
        )
    with pytest.raises(CommandError, match=taken):
        call_command("token", wanted, stdout=StringIO())


@pytest.mark.parametrize(
    ("slug", "table", "fields"),
    [
        ("tokens", AuthToken, {}),
        ("memories", Memory, {"text": "Likes tea."}),
        ("schedules", Schedule, {"name": "Daily", "cron": "0 9 * * *", "input": "Go"}),
        ("webhooks", Webhook, {"url": "https://example.com/hook", "events": ["run.ended"]}),
    ],
)
def test_a_form_that_is_sent_twice_creates_one_row(owner, agent, slug, table, fields):
    client, path = client_of(owner), f"/settings/{slug}/new/"
    hidden = client.get(path).context["hidden"]
    for _ in range(2):
        submit(client, path, agent=agent.pk, **fields, **hidden)
    assert table.objects.count() == 1
    assert "already created" in client.get(f"/settings/{slug}/").text


def test_a_refused_form_can_be_mended_and_sent(owner, agent):
    client, path, fields = client_of(owner), "/settings/schedules/new/", {"name": "A", "input": "Go", "agent": agent.pk}
    refused = submit(client, path, **fields, cron="never", **client.get(path).context["hidden"])
    assert submit(client, path, **fields, cron="0 9 * * *", **refused.context["hidden"]).status_code == 302
    assert Schedule.objects.count() == 1


def test_a_stale_form_warns_before_it_saves_over_a_change(owner):
    client, memory = client_of(owner), Memory.objects.create(owner=owner, text="Likes tea.")
    path = f"/settings/memories/{memory.pk}/"
    stale = client.get(path).context["hidden"]
    assert submit(client, path, text="Likes coffee.", **stale).status_code == 302
    warned = submit(client, path, text="Likes milk.", **stale)
    assert re.search("changed elsewhere.*: fact", warned.text)
    assert Memory.objects.get().text == "Likes coffee."
    submit(client, path, text="Likes milk.", **warned.context["hidden"])
    assert Memory.objects.get().text == "Likes milk."
