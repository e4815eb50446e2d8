import re
from html import unescape

from django.http import QueryDict

from agentsite.dashboard import listing
from agentsite.dashboard.all_sessions.scope import Scope
from runs_app.actions import sessions
from runs_app.models import ModelCall, Run, ToolCall
from sessions_app.models import Session
from tests.agentsite.rows import IN_PROCESS, client_of, ended, queued, waiting

pytestmark = IN_PROCESS


def parked(user, waiting_for, **about):
    call = waiting(user, waiting_for, **about)
    Run.objects.filter(id=call.run_id).update(status="waiting", ready=False)
    Session.objects.filter(id=call.session_id).update(status="waiting")
    return call


def test_the_lists_filter_is_exact_and_holds_across_pages(owner, other, reviewer):
    hers = {sessions.create(owner, "api", end_user="a&b").id for _ in range(listing.PAGE + 2)}
    for user, name in ((owner, None), (owner, "a"), (owner, "x" * 200), (other, "a&b")):
        sessions.create(user, "api", end_user=name)
    client = client_of(owner)
    first = client.get("/", {"end_user": "a&b"}).context
    second = client.get(f"/?{first['older']}").context
    assert {session.id for page in (first, second) for session, _ in page["sessions"]} == hers
    assert len(client_of(reviewer).get(f"/?{first['older']}&all=1").context["sessions"]) == 3
    assert "look in everyone" in client_of(reviewer).get("/", {"end_user": "a&b"}).text
    assert "look in everyone" not in client.get("/", {"end_user": "b"}).text
    for unknown in ("A&B", "x" * 201, "\0"):
        assert "No sessions of" in client.get("/", {"end_user": unknown}).text


def test_the_overview_narrows_runs_spend_and_latency_to_an_end_user(owner, other, reviewer):
    for user, name, cost in ((owner, "ann", 1), (owner, "", 2), (other, "ann", 4)):
        run = ended(user, cost=cost, model_ms=100 * cost)
        Session.objects.filter(id=run.session_id).update(end_user=name)
        ModelCall.objects.filter(run_id=run.id).update(end_user=name)
    hers, _ = queued(owner, end_user="ann"), queued(owner)
    total = client_of(owner).get("/overview/period/", {"end_user": "ann"}).context["total"]
    assert (total.runs, total.spent, total.call_ms) == (2, 1, 100)
    assert client_of(reviewer).get("/overview/period/", {"end_user": "ann"}).context["total"].spent == 5
    now = client_of(owner).get("/overview/now/", {"end_user": "ann"})
    assert [run.id for run in now.context["page"].rows] == [hers.id]
    assert "?end_user=ann&status=queued" in unescape(now.text)


def test_an_end_users_figures_never_scan_the_whole_period_for_each_of_their_sessions(owner):
    scope = Scope(owner, QueryDict("end_user=ann"))
    for rows in (scope.runs, scope.turns):
        assert not re.search("(run|turn)_by_age", rows(scope.since, scope.now).explain())


def test_a_wait_for_the_client_alone_needs_no_person(owner):
    for_client, for_both = parked(owner, "client"), parked(owner, "approval", end_user="ann")
    ToolCall.objects.create(session=for_both.session, run=for_both.run, index=4, status="waiting", waiting_for="client")
    client = client_of(owner)

    def listed(status):
        return [run.id for run in client.get("/overview/now/", {"status": status}).context["page"].rows]

    assert client.get("/inbox/count/").json() == {"count": 1}
    assert "<bdi>ann</bdi>" in client.get("/inbox/").text
    assert client.get("/overview/now/").context["counts"] == {"running": 0, "waiting": 1, "client": 1}
    assert (listed("waiting"), listed("client")) == ([for_both.run_id], [for_client.run_id])
    assert client.get("/").context["awaiting_client"] == {for_client.session_id}
    assert client.get("/overview/now/").text.count("Waiting for client") == 1
