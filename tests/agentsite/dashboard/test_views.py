import pytest
from django.contrib.auth.models import Permission, User
from django.template.loader import render_to_string
from django.test import Client

from agentsite.dashboard.live.page_state import PageState
from agentsite.dashboard.live.rendering import View, render
from runs_app.actions import catalog, sessions
from runs_app.local import catalog as local
from runs_app.models import LanguageModel, Run
from sessions_app.models import Session
from tests.agentsite.dashboard.rows import client_of, first_session, queries, talk

pytestmark = [pytest.mark.django_db, pytest.mark.filterwarnings("ignore:No directory at")]

WRITES = ("send", "resend", "rename", "setup", "rewind", "branch", "rules", "compact", "workspace/upload")
MANAGES = ("fork", "cancel", "end", "delete")


@pytest.fixture
def owner():
    return User.objects.create(username="owner")


@pytest.fixture
def own(owner):
    return first_session()


def test_pages_make_as_many_queries_for_much_as_for_little(owner, own):
    client, urls = client_of(owner), ("/", f"/sessions/{own.id}/", "/models/")
    talk(own, 1)
    little = [queries(client, url) for url in urls]
    talk(own, 60)
    for number in range(10):
        model = catalog.save_model(LanguageModel(name=f"m{number}", provider="openai", model_id="m"))
        sessions.fork(own.id, owner, "web", model=model)
    assert [queries(client, url) for url in urls] == little


def test_an_event_sends_only_what_it_changed(owner, own):
    talk(own, 3)
    view = View(own.id, Session.objects.get().head_id, 0)
    state = PageState(owner, owner.pk, view)
    state.show(render(owner, view))
    sessions.update(own.id, title="Renamed")
    content = state.show(render(owner, view))["content"]
    assert content.count("<hx-partial") == 1
    assert "Renamed" in content


def test_an_outsider_finds_nothing_and_a_reviewer_only_reads(own):
    user, base = User.objects.create(username="other"), f"/sessions/{own.id}/"
    client = client_of(user)
    assert {client.get(url).status_code for url in (base, f"{base}earlier/{own.head_id}/")} == {404}
    assert {client.post(f"{base}{name}/").status_code for name in WRITES + MANAGES} == {404}
    assert own.id not in client.get("/?all=1").text
    user.user_permissions.add(Permission.objects.get(codename="review_session"))
    assert client.get(base).status_code == 200
    assert own.id in client.get("/?all=1").text
    assert {client.post(f"{base}{name}/").status_code for name in WRITES + MANAGES} == {403}


def test_staff_manage_anothers_session_but_do_not_speak_in_it(own):
    client, base = client_of(User.objects.create(username="staff", is_staff=True)), f"/sessions/{own.id}/"
    assert {client.post(f"{base}{name}/").status_code for name in WRITES} == {403}
    assert {client.post(f"{base}{name}/", {"snapshot": own.head_id}).status_code for name in MANAGES} == {204}


def test_without_a_model_a_user_is_sent_to_an_admin_and_can_add_none(owner):
    client = client_of(owner)
    assert "Ask an admin" in client.get("/").text
    routes = ("try", "connect", "1/key", "download", "download/progress", "download/cancel")
    assert {client.post(f"/models/{route}/").status_code for route in routes} == {403}


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr(local, "available", lambda: False)
    assert "agentsite[local]" in client_of(User.objects.create(username="staff", is_staff=True)).get("/").text


def test_a_first_message_starts_one_session_and_a_blank_one_none(owner, own):
    client = client_of(owner)
    assert client.post("/start/", {"input": " "}).text == "Write a message first."
    assert len({client.post("/start/", {"input": "a\0b", "key": "k"})["HX-Redirect"] for _ in range(2)}) == 1
    assert (Session.objects.count(), Run.objects.get().input) == (2, "a\ufffdb")


@pytest.mark.parametrize("query", ["page=-1", "page=²", f"page={'9' * 30}", "q=%00"])
def test_an_odd_query_still_gives_the_list(owner, own, query):
    assert client_of(owner).get(f"/?{query}").status_code == 200


def test_errors_have_pages_of_their_own():
    client = Client(enforce_csrf_checks=True, headers={"host": "localhost"})
    assert client.get("/").url == "/accounts/login/?next=/"
    assert "Nothing is here" in client.get("/nowhere/").text
    assert "That form has expired" in client.post("/accounts/login/").text
    assert "Something went wrong" in render_to_string("agentsite/errors/500.html")


def test_the_list_is_in_order_of_activity_also_when_searched(owner, own):
    newer = sessions.create(owner, "web", title="plan two")
    sessions.update(own.id, title="plan one")
    for query in ("", "?q=plan"):
        page = client_of(owner).get(f"/{query}").text
        assert page.index(own.id) < page.index(newer.id)
