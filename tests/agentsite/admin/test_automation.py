from runs_app import encryption
from runs_app.models import Delivery, Memory, Schedule, Webhook
from tests.agentsite.admin.rows import fill_every_table, make_session
from tests.agentsite.admin.test_actions import act

SCHEDULES, WEBHOOKS = "/admin/runs_app/schedule/", "/admin/runs_app/webhook/"


def errors(response):
    return response.context["adminform"].form.errors


def test_a_schedule_is_checked_added_paused_run_and_resumed(staff):
    form = {"name": "Daily", "time_zone": "UTC", "agent": make_session().setup.agent_id, "input": "Go", "mode": "chat"}
    assert "Bad minute" in errors(staff.post(f"{SCHEDULES}add/", form | {"cron": "61 9 * * *"}))["cron"][0]
    assert "agent" in errors(staff.post(f"{SCHEDULES}add/", {"cron": "0 9 * * *", "budget": '{"max_cost": 1}'}))
    staff.post(f"{SCHEDULES}add/", form | {"cron": "0 9 * * *"}, follow=True)
    schedule = Schedule.objects.get()
    assert (schedule.owner.username, schedule.next_at.hour) == ("staff", 9)
    assert act(staff, SCHEDULES, "pause", schedule) == ["Paused 1 schedule."]
    assert act(staff, SCHEDULES, "run_now", schedule) == ["Started 1 schedule."]
    schedule.refresh_from_db()
    assert (schedule.next_at, schedule.last_session.runs.get().input) == (None, "Go")
    act(staff, SCHEDULES, "resume", schedule)
    assert Schedule.objects.get().next_at.hour == 9


def test_a_webhook_is_guarded_and_shows_its_secret_once(staff):
    form = {"events": ["run.ended"], "active": "on"}
    assert "private" in errors(staff.post(f"{WEBHOOKS}add/", form | {"url": "http://localhost/"}))["url"][0]
    added = staff.post(f"{WEBHOOKS}add/", form | {"url": "https://example.com/"}, follow=True)
    webhook = Webhook.objects.get()
    secret = encryption.decrypt(webhook.encrypted_secret)
    assert secret in added.text
    assert secret not in staff.get(f"{WEBHOOKS}{webhook.id}/change/").text


def test_a_delivery_is_retried_and_goes_with_its_webhook(staff):
    fill_every_table()
    delivery, path = Delivery.objects.get(), "/admin/runs_app/delivery/"
    assert staff.get(path, {"webhook": delivery.webhook_id}).context["cl"].result_count == 1
    assert act(staff, path, "retry", delivery) == ["Retrying 1 delivery."]
    assert act(staff, path, "retry", delivery) == [f"{delivery.id}: The delivery is still being tried."]
    act(staff, WEBHOOKS, "delete_selected", delivery.webhook, post="yes")
    assert not Delivery.objects.exists()


def test_an_edited_memory_keeps_its_owner(staff):
    fill_every_table()
    memory = Memory.objects.get()
    staff.post(f"/admin/runs_app/memory/{memory.id}/change/", {"text": "Likes   coffee.", "owner": 1})
    assert list(Memory.objects.values_list("owner", "text")) == [(memory.owner_id, "Likes coffee.")]
