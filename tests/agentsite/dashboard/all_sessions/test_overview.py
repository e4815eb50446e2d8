from datetime import timedelta

from django.core.cache import cache
from django.utils import timezone
from django.utils.html import strip_tags

from agentsite.dashboard.all_sessions import sums
from runs_app.actions import runs
from runs_app.models import Run, Worker
from tests.agentsite.rows import IN_PROCESS, client_of, ended, queries, queued

pytestmark = IN_PROCESS


def test_spend_is_that_of_the_periods_own_turns_in_every_grouping(owner, other, reviewer):
    ended(owner, cost=1, input_tokens=10, model_ms=100)
    ended(other, "failed", "agent_stuck", cost=2, input_tokens=20, model="large", model_ms=300)
    ended(other, cost=None)
    ended(owner, cost=40, run_id="")
    ended(owner, cost=80, at=timezone.now() - timedelta(days=8))

    def shown(user, /, **query):
        return client_of(user).get("/overview/", query).context

    for by in ("day", "model", "agent", "user"):
        total = shown(reviewer, by=by)["total"]
        assert (total.runs, total.spent, total.unpriced, total.tokens_in, total.call_ms) == (4, 3, 1, 30, 200)
    assert [group.spent for group in shown(reviewer)["groups"]] == [0] * 6 + [3]
    assert [(row.name, row.spent) for row in shown(reviewer, by="user")["groups"]] == [("other", 2), ("owner", 1)]
    assert shown(reviewer, days=30)["total"].spent == 83
    assert shown(reviewer, model="large")["failures"] == [("agent_stuck", 1)]
    assert shown(reviewer, model="small")["failures"] == []
    assert shown(reviewer, user="other")["total"].spent == 2
    assert shown(owner, user="other")["total"].spent == 1
    assert len(shown(reviewer, status="failed", reason="agent_stuck")["page"].rows) == 1
    assert shown(owner, status="failed")["page"].rows == []
    assert shown(owner, days="x", by="\0", model="\0", status="?", page="9" * 30)["total"].runs == 0


def test_a_run_that_has_not_ended_counts_whatever_its_age(owner, other):
    worker = Worker.objects.create(host="box", pid=7, concurrency=4, lease_until=timezone.now() + timedelta(hours=1))
    old = timezone.now() - timedelta(days=200)
    Run.objects.filter(id=queued(owner).id).update(status="running", worker=worker, created_at=old)
    queued(owner), queued(other)
    page = client_of(owner).get("/overview/now/", {"model": "small"})
    assert page.context["counts"] == {"running": 1, "queued": 1}
    assert "1 of 4 runs" in page.text
    assert "box:7" not in page.text


def test_a_bulk_action_does_what_it_may_and_says_what_it_left(owner, other, reviewer):
    mine, theirs, over = queued(owner), queued(other), ended(owner)

    def bulk(user, verb, *ticked):
        return client_of(user).post("/overview/bulk/", {"verb": verb, "run": [run.id for run in ticked]})

    assert "Your role in its session" in bulk(reviewer, "cancel", theirs).text
    words = bulk(owner, "cancel", mine, theirs, over).text
    assert all(part in words for part in ("Cancelled 1 run.", "no longer exists", "had ended already"))
    assert Run.objects.get(id=theirs.id).status == "queued"
    words = bulk(owner, "retry", mine, over).text
    assert all(part in words for part in ("Retried 1 run.", "this one is completed"))
    assert Run.objects.get(retry_of=mine).status == "queued"
    assert ">Retried<" in client_of(owner).get("/overview/now/", {"status": "cancelled"}).text
    assert bulk(owner, "cancel").status_code == 400


def test_ticking_a_queued_run_cancels_it_alone_and_the_notice_counts_what_went_with_a_running_one(owner):
    first = queued(owner, title="Chores")
    _, third, _ = (runs.send(first.session_id, runs.RunRequest(text)) for text in ("Wash up", "Sweep", "Dust"))
    client = client_of(owner)
    assert all(text in client.get("/overview/now/").text for text in ("Wash up", "Sweep", "Dust"))

    def cancel(run):
        return strip_tags(client.post("/overview/bulk/", {"verb": "cancel", "run": [run.id]}).text).strip()

    assert cancel(third) == "Cancelled 1 run."
    assert [run.status for run in Run.objects.order_by("seq")] == ["queued", "queued", "cancelled", "queued"]
    assert cancel(third) == "1 left as it was: It had ended already."
    assert "also cancels" not in client.get("/overview/now/").text
    Run.objects.filter(id=first.id).update(status="waiting", ready=False)
    assert client.get("/overview/now/").text.count("also cancels the runs queued behind it") == 1
    assert cancel(first) == "Cancelled 1 run. That also cancelled 2 queued runs behind it."


def test_the_overview_makes_a_fixed_number_of_queries(staff, owner):
    client = client_of(staff)
    queued(owner), ended(owner, "failed", "model_error")
    for _ in range(2):
        assert [queries(client, f"/overview/{part}") for part in ("", "?status=failed", "now/")] == [21, 21, 9]
        for _ in range(3):
            queued(owner), ended(owner, "failed", "model_error")


def test_a_busy_site_sums_its_earlier_days_once_for_each_view_and_today_each_time(owner, other, staff, monkeypatch):
    monkeypatch.setattr(sums, "KEPT_FROM_RUNS", 1)
    yesterday = timezone.now() - timedelta(days=1)
    ended(owner, cost=1, model_ms=100, at=yesterday), ended(other, cost=2, model="large", at=yesterday)

    def total(user, **query):
        return client_of(user).get("/overview/period/", query).context["total"]

    try:
        assert [queries(client_of(staff), "/overview/period/") for _ in range(2)] == [13, 9]
        ended(owner, cost=4, model_ms=300)
        for _ in range(2):
            assert [total(user).spent for user in (staff, owner, other)] == [7, 5, 2]
            assert (total(staff, model="large").spent, total(staff, days=1).spent) == (2, 4)
            assert (total(staff, by="model").runs, total(staff, by="model").call_ms) == (3, 200)
    finally:
        cache.clear()
