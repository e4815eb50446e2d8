from tests.runs_app.builtin_tools.steps import upload
from tests.support.client import Api
from tests.support.probes import unique
from tests.support.scripts import call, script

MAKE_REVIEWER = """
from django.contrib.auth.models import Permission, User
from django.core.management import call_command
user = User.objects.create(username={name!r})
user.user_permissions.add(Permission.objects.get(codename="review_session"))
call_command("token", user.username)
"""


def test_a_reviewer_reads_and_decides_and_changes_nothing_else(site, api, outsider, session, probe):
    name = unique("reviewer")
    token = site.command("shell", "-c", MAKE_REVIEWER.format(name=name)).split()[-1]
    reviewer = site.clients[name] = Api(site.url, name, token)
    upload(api, session, "a", b"A")
    run = api.ask(session, text := script(call("ask_always", probe=probe)))
    route, (asked,) = f"sessions/{session['id']}/", api.tool_calls(run)

    assert reviewer.rows("sessions/") == []
    assert [row["id"] for row in reviewer.rows("sessions/", all=True, q=text.tag)] == [session["id"]]
    assert asked in reviewer.rows("tool-calls/", all=True, status="waiting")
    for path in (route, f"{route}messages/", f"{route}files/a", f"{route}export/", f"runs/{run['id']}/"):
        assert [user.request("GET", path).status_code for user in (reviewer, outsider)] == [200, 404]

    for action in ("runs", "cancel", "rewind", "fork", "end", "compact", "compare"):
        reviewer.refused(403, "POST", f"{route}{action}/", {})
    for action in ("cancel", "retry", "replay"):
        reviewer.refused(403, "POST", f"runs/{run['id']}/{action}/", {})
    for method, path in (("PATCH", route), ("DELETE", route), ("PUT", f"{route}files/a"), ("POST", "agents/")):
        reviewer.refused(403, method, path, {})

    outsider.refused(404, "POST", f"tool-calls/{asked['id']}/decide/", {"decision": "approve"})
    assert reviewer.decide(asked, "approve")["decided_by"] == name
    assert (api.wait_for(run)["status"], len(probe.trace)) == ("completed", 1)
