from knox.models import AuthToken

from runs_app.actions import runs, sessions, workspaces
from runs_app.models import Run, ToolCall
from sessions_app.files import Content
from sessions_app.models import Blob, Session, Snapshot
from tests.agentsite.admin.rows import make_session

RUNS, SESSIONS = "/admin/runs_app/run/", "/admin/sessions_app/session/"


def act(client, path, action, *rows, **fields):
    body = {"action": action, "_selected_action": [row.pk for row in rows], **fields}
    return [str(message) for message in client.post(path, body, follow=True).context["messages"]]


def test_cancel_and_retry_go_through_the_ordinary_actions(staff):
    session = make_session()
    run = runs.send(session.id, runs.RunRequest("Hello"))
    assert act(staff, RUNS, "cancel", run) == ["Cancelled 1 run."]
    assert session.events.latest("seq").type == "run.ended"
    assert act(staff, RUNS, "retry", run) == ["Retried 1 run."]
    assert [(run.status, run.input) for run in session.runs.order_by("seq")] == [
        ("cancelled", "Hello"),
        ("queued", "Hello"),
    ]


def test_a_refusal_is_shown_and_holds_up_no_other_row(staff):
    queued, cancelled = (runs.send(make_session().id, runs.RunRequest("Hello")) for _ in range(2))
    runs.cancel(cancelled.id)
    assert act(staff, RUNS, "retry", queued, cancelled) == [
        f"{queued.id}: Only a failed or cancelled run can be retried; this one is queued.",
        "Retried 1 run.",
    ]


def test_cancelling_one_of_three_queued_runs_leaves_the_others(staff):
    session = make_session()
    first, *_ = (runs.send(session.id, runs.RunRequest(text)) for text in ("One", "Two", "Three"))
    assert act(staff, RUNS, "cancel", first) == ["Cancelled 1 run."]
    assert [run.status for run in session.runs.order_by("seq")] == ["cancelled", "queued", "queued"]


def test_runs_are_listed_and_found_by_title_input_and_error(staff):
    session, _ = make_session(), runs.send(make_session().id, runs.RunRequest("Another"))
    sessions.update(session.id, title="Invoices")
    run = runs.cancel(runs.send(session.id, runs.RunRequest("Refund <him>")).id)
    Run.objects.filter(id=run.id).update(detail="Quota exceeded")
    for word in ("invoices", "refund", "quota"):
        page = staff.get(RUNS, {"q": word})
        assert list(page.context["cl"].result_list) == [run]
    assert all(text in page.text for text in ("Invoices", "Refund &lt;him&gt;", "Quota exceeded"))


def test_sessions_can_be_cancelled_and_ended(staff):
    session = make_session()
    runs.send(session.id, runs.RunRequest("Hello"))
    act(staff, SESSIONS, "cancel", session)
    assert session.runs.get().status == "cancelled"
    assert act(staff, SESSIONS, "end", session) == ["Ended 1 session."]
    assert Session.objects.get().status == "ended"


def test_deleting_sessions_frees_their_history_once_no_fork_needs_it(staff):
    session = make_session()
    workspaces.put_files(session.id, {"notes.txt": Content(b"kept")})
    fork = sessions.fork(session.id, session.owner, "api")
    assert staff.get(f"{SESSIONS}{session.id}/delete/").status_code == 200
    staff.post(f"{SESSIONS}{session.id}/delete/", {"post": "yes"})
    assert (Session.objects.get(), Blob.objects.count()) == (fork, 1)
    act(staff, SESSIONS, "delete_selected", fork, post="yes")
    assert (Session.objects.count(), Snapshot.objects.count(), Blob.objects.count()) == (0, 0, 0)


def test_a_subagent_that_is_waited_for_goes_only_with_its_parent(staff):
    parent, child = make_session(), make_session()
    asking, working = (runs.send(session.id, runs.RunRequest("Hello")) for session in (parent, child))
    call = ToolCall.objects.create(session=parent, run=asking, index=0, status="waiting", waiting_for="subagent")
    Run.objects.filter(id=working.id).update(parent_call=call)
    Session.objects.filter(id=child.id).update(parent=parent, source="subagent")
    why = "Its parent waits for this subagent. Cancel it first."
    assert why in staff.post(f"{SESSIONS}{child.id}/delete/", {"post": "yes"}, follow=True).text
    assert act(staff, SESSIONS, "delete_selected", child, post="yes") == [f"Not all were deleted. {why}"]
    assert Session.objects.count() == 2
    act(staff, SESSIONS, "delete_selected", child, parent, post="yes")
    assert Session.objects.count() == 0


def test_deleting_a_token_revokes_it(staff):
    row, token = AuthToken.objects.create(make_session().owner)
    headers = {"Authorization": f"Bearer {token}"}
    assert staff.get("/api/v1/sessions/", headers=headers).status_code == 200
    act(staff, "/admin/knox/authtoken/", "delete_selected", row, post="yes")
    assert staff.get("/api/v1/sessions/", headers=headers).status_code == 401
