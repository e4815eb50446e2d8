import json

import pytest
from asgiref.sync import async_to_sync
from django.contrib.auth.models import User
from knox.models import AuthToken
from standardwebhooks import Webhook as Verifier
from standardwebhooks import WebhookVerificationError

from runs_app import encryption
from runs_app.models import Delivery, Webhook
from runs_app.worker import webhook_sender
from tests.agentsite.admin.rows import make_session
from tests.agentsite.rows import client_of
from tests.support.probes import unique
from tests.support.scripts import call, script
from tests.support.waiting import wait_until


@pytest.fixture
def subscribe(lab, receiver):
    made = []

    def subscribe(api, **fields):
        made.append((api, api.post("webhooks/", url=receiver.url, **fields)))
        return made[-1][1]

    yield subscribe
    for api, webhook in made:
        api.delete(f"webhooks/{webhook['id']}/")


def log(api, webhook):
    """The deliveries, oldest first, once none is pending."""
    path = f"webhooks/{webhook['id']}/deliveries/"
    wait_until(lambda: all(delivery["status"] != "pending" for delivery in api.rows(path)))
    return api.rows(path)[::-1]


def test_waiting_and_ending_arrive_signed(lab, subscribe, receiver, probe):
    api, webhook = lab.api, subscribe(lab.api)
    run = api.ask(api.new_session(), script(call("ask_always", probe=probe), "Olá 🌍"))
    log(api, webhook)
    api.decide(api.tool_calls(run)[0], "approve")
    run = api.wait_for(run)
    assert [delivery["status"] for delivery in log(api, webhook)] == ["delivered"] * 2
    waiting, ended = (Verifier(webhook["secret"]).verify(body, headers) for headers, body in receiver.requests)
    assert (waiting["type"], ended["type"], ended["data"]) == ("run.waiting", "run.ended", run)
    [asked] = waiting["data"]["calls"]
    assert (asked["id"], asked["arguments"]) == (api.tool_calls(run)[0]["id"], {"probe": str(probe)})
    assert (asked["waiting_for"], waiting["data"]["url"]) == ("approval", f"{lab.url}/sessions/{run['session']}/")
    assert "secret" not in api.get(f"webhooks/{webhook['id']}/")

    secret = api.post(f"webhooks/{webhook['id']}/rotate/")["secret"]
    api.ask(api.new_session(), "Hi")
    log(api, webhook)
    headers, body = receiver.requests[-1]
    Verifier(secret).verify(body, headers)
    with pytest.raises(WebhookVerificationError):
        Verifier(webhook["secret"]).verify(body, headers)


def test_a_delivery_is_retried_under_one_id_until_it_is_gone_and_then_by_hand(lab, subscribe, receiver):
    statuses = iter([500, 307, 410, 204])
    api, webhook, receiver.answer = lab.api, subscribe(lab.api), lambda body: next(statuses)
    api.ask(api.new_session(), "Hi")
    [delivery] = log(api, webhook)
    assert (delivery["status"], [attempt["status"] for attempt in delivery["attempts"]]) == ("failed", [500, 307, 410])
    retry = f"webhooks/{webhook['id']}/deliveries/{delivery['id']}/retry/"
    lab.user("bob").refused(404, "POST", retry, {})
    api.refused(404, "POST", retry.replace(delivery["id"], "unknown"), {})
    api.post(retry)
    assert log(api, webhook)[0]["status"] == "delivered"
    assert {(headers["webhook-id"], body) for headers, body in receiver.requests} == {
        (delivery["id"], receiver.bodies()[0])
    }


def test_a_webhook_hears_only_what_it_may_and_asked_for(lab, subscribe, receiver):
    ada, bob = lab.api, lab.user("bob")
    bob.refused(400, "POST", "webhooks/", {"url": receiver.url, "all_sessions": True})
    deaf = [subscribe(ada), subscribe(ada, all_sessions=True, active=False)]
    deaf.append(subscribe(ada, all_sessions=True, events=["run.waiting"]))
    everyone, own = subscribe(ada, all_sessions=True), subscribe(bob)
    run = bob.ask(bob.new_session(), "Hi")
    assert [len(log(ada, webhook)) for webhook in (*deaf, everyone)] + [len(log(bob, own))] == [0, 0, 0, 1, 1]
    assert {json.loads(body)["run"] for body in receiver.bodies()} == {run["id"]}


def test_a_projects_webhook_hears_of_its_sessions_while_its_owner_is_a_member(lab, subscribe, receiver):
    ada, bob = lab.api, lab.user("bob")
    ada.post("projects/", name=(project := unique()))
    bob.refused(404, "POST", "webhooks/", {"url": receiver.url, "project": project})
    member = f"projects/{project}/members/bob/"
    assert ada.request("PUT", member, {"role": "viewer"}).is_success
    webhook = subscribe(bob, project=project)
    bob.ask(bob.new_session(), "Not in it")
    run = ada.ask(ada.new_session(project=project), "In it")
    assert len(log(bob, webhook)) == 1
    ada.delete(member)
    ada.ask(run["session"], "Later")
    assert (log(bob, webhook), [json.loads(body)["run"] for body in receiver.bodies()]) == ([], [run["id"]])


def test_an_isolated_replay_is_not_told(lab, subscribe, receiver):
    api = lab.api
    run = api.ask(api.new_session(), "Hi")
    webhook = subscribe(api)
    _, plain = (api.wait_for(api.post(f"runs/{run['id']}/replay/", isolated=each)) for each in (True, False))
    assert (len(log(api, webhook)), [json.loads(body)["run"] for body in receiver.bodies()]) == (1, [plain["id"]])


def test_a_private_address_is_refused_when_saved(api, receiver):
    assert "private" in api.refused(400, "POST", "webhooks/", {"url": receiver.url})["fields"]["url"][0]


def test_the_guard_holds_at_each_attempt_and_the_pauses_grow_until_the_eighth(transactional_db, receiver):
    session = make_session()
    secret = encryption.encrypt("whsec_c2VjcmV0")
    webhook = Webhook.objects.create(owner=session.owner, url=receiver.url, encrypted_secret=secret)
    delivery = Delivery.objects.create(webhook=webhook, session=session, seq=1, type="run.ended")
    pauses = []
    while delivery.due_at:
        Delivery.objects.update(due_at=delivery.created_at)
        async_to_sync(webhook_sender.attempt)(delivery.id)
        delivery.refresh_from_db()
        if delivery.due_at:
            last = delivery.due_at.fromisoformat(delivery.attempts[-1]["at"])
            pauses.append(round((delivery.due_at - last).total_seconds()))
    assert (delivery.status, pauses) == ("failed", [5, 20, 80, 320, 1280, 5120, 20480])
    assert "private" in delivery.attempts[-1]["error"]
    assert receiver.requests == []


def test_a_delivery_made_while_its_webhook_was_deleted_is_dropped(transactional_db):
    delivery = Delivery.objects.create(webhook_id="deleted", session=make_session(), seq=1, type="run.ended")
    async_to_sync(webhook_sender.attempt)(delivery.id)
    assert not Delivery.objects.exists()


@pytest.mark.filterwarnings("ignore:No directory at")
def test_a_demoted_owner_neither_gets_nor_sees_nor_retries_what_is_anothers(transactional_db, receiver, settings):
    settings.AGENTSITE_ALLOWED_PRIVATE_HOSTS = ["127.0.0.1"]
    own, foreign = make_session(), make_session()
    fields = {"url": receiver.url, "all_sessions": True, "encrypted_secret": encryption.encrypt("whsec_c2VjcmV0")}
    webhook = Webhook.objects.create(owner=own.owner, **fields)
    mine, theirs = (webhook.deliveries.create(session=session, seq=1, type="run.ended") for session in (own, foreign))
    for delivery in (mine, theirs):
        async_to_sync(webhook_sender.attempt)(delivery.id)
        delivery.refresh_from_db()
    assert (mine.status, theirs.status, len(receiver.requests)) == ("delivered", "failed", 1)
    assert "other people's sessions" in theirs.attempts[0]["error"]

    client, page, log = (
        client_of(own.owner),
        f"/settings/webhooks/{webhook.id}/",
        f"/api/v1/webhooks/{webhook.id}/deliveries/",
    )
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {AuthToken.objects.create(own.owner)[1]}"
    assert client.post(f"{page}redeliver/", {"delivery": theirs.id}).status_code == 404
    assert client.post(f"{log}{theirs.id}/retry/", {}, "application/json").status_code == 404
    for is_staff in (False, True):
        User.objects.filter(pk=own.owner_id).update(is_staff=is_staff)
        for shown in (client.get(page).text, client.get(log).text):
            assert (mine.id in shown, theirs.id in shown) == (True, is_staff)
