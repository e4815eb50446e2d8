"""Projects through the API: who reaches what, where new work lands, and what losing a role ends."""

import json

import pytest

from tests.agentsite.protocols.mcp import clients as mcp
from tests.support.probes import unique
from tests.support.scripts import call, hold, say, script


def ids(rows):
    return {row["id"] for row in rows}


def test_what_each_role_may_do_with_a_colleagues_session(api, team, new_user, share):
    owner = team.join("operator")
    session = owner.new_session(agent=team.agent)
    run, here = owner.ask(session, "Hi"), f"sessions/{session['id']}/"
    people = {role: team.join(role) for role in ("viewer", "operator", "editor")} | {"outsider": new_user()}
    people |= {f"shared {role}": share(owner, session, new_user(), role) for role in ("viewer", "operator")}
    attempts = {
        "read": ("GET", f"{here}messages/", None),
        "cancel": ("POST", f"runs/{run['id']}/cancel/", {}),
        "rewind": ("POST", f"{here}rewind/", {"snapshot": run["snapshot"]}),
        "fork": ("POST", f"{here}fork/", {}),
        "replay": ("POST", f"runs/{run['id']}/replay/", {}),
        "rename": ("PATCH", here, {"title": "Mine"}),
        "share": ("PUT", f"{here}shares/ada/", {"role": "viewer"}),
        "secrets": ("PATCH", here, {"secrets": {"KEY": "mine"}}),
        "context": ("PATCH", here, {"context": {"customer": 1}}),
    }
    got = {
        who: {name: each.request(*how).status_code for name, how in attempts.items()} for who, each in people.items()
    }
    assert set(got.pop("outsider").values()) == {404}
    assert {status for row in got.values() for status in row.values() if status >= 300} == {403}
    assert {who: [name for name, status in row.items() if status < 300] for who, row in got.items()} == {
        "viewer": ["read"],
        "shared viewer": ["read"],
        "shared operator": ["read", "cancel", "rewind"],
        "operator": ["read", "cancel", "rewind", "fork", "replay"],
        "editor": ["read", "cancel", "rewind", "fork", "replay", "rename", "share"],
    }
    assert {fork["project"] for fork in api.rows("sessions/", parent=session["id"])} == {team.name}

    waiting = owner.wait_for(owner.send(session, script(call("ask_always", probe=unique()))), "waiting")
    (asked,) = people["viewer"].rows("tool-calls/", project=team.name, status="waiting")
    people["viewer"].refused(403, "POST", f"tool-calls/{asked['id']}/decide/", {"decision": "approve"})
    people["operator"].decide(asked, "deny")
    assert owner.wait_for(waiting)["status"] == "completed"
    people["operator"].refused(403, "DELETE", here)
    people["editor"].delete(here)
    (entry,) = api.rows("audit/", actor=people["editor"].username, action="session.deleted")
    assert (entry["target"], entry["changes"]) == (session["id"], {"owner": owner.username, "project": team.name})


def test_new_work_lands_in_its_agents_project_by_every_way(site, team):
    operator, viewer = team.join("operator"), team.join("viewer")
    private = operator.new_session()
    operator.ask(operator.new_session(agent=team.agent), "Hi")
    assert operator.post("sessions/", project=team.name)["agent"] == team.agent
    said = [{"role": "user", "content": "Hi"}]
    operator.post(f"{site.url}/openai/v1/chat/completions", model=team.agent, messages=said)
    schedule = operator.post("schedules/", name="Daily", cron="0 0 1 1 *", agent=team.agent, input="Hi")
    operator.wait_for(operator.post(f"schedules/{schedule['id']}/run/"))
    with operator.end_user(None, team.agent) as customer:
        customer.post("sessions/")

    listed = viewer.rows("sessions/", project=team.name)
    assert (schedule["project"], len(listed)) == (team.name, 5)
    assert ids(operator.rows("sessions/")) == ids(listed) | {private["id"]}
    assert len(viewer.rows("runs/", project=team.name)) == 3
    assert viewer.rows("sessions/") == viewer.rows("runs/") == []
    viewer.refused(403, "POST", "sessions/", {"agent": team.agent})
    viewer.refused(403, "POST", "schedules/", {"name": "x", "cron": "0 0 1 1 *", "agent": team.agent, "input": "x"})
    here = f"sessions/{private['id']}/"
    for method, path, body in ("PATCH", "", {}), ("POST", "fork/", {}), ("POST", "runs/", {"input": "Hi"}):
        assert team.name in operator.refused(400, method, here + path, body | {"agent": team.agent})["message"]


def test_ag_ui_and_mcp_keep_to_the_project_also_once_the_role_is_gone(site, team):
    operator, viewer = team.join("operator"), team.join("viewer")

    def by_ag_ui(person):
        body = {
            "threadId": "thread",
            "runId": unique(),
            "messages": [{"id": unique(), "role": "user", "content": "Hi"}],
        }
        return person.request("POST", f"{site.url}/agui/{team.agent}/", body).status_code

    def by_mcp(person, **given):
        asked = mcp.message("tools/call", 1, name=team.agent, arguments={"input": "Hi", **given})
        return mcp.post(person, asked).text

    assert (by_ag_ui(operator), by_ag_ui(viewer)) == (200, 404)
    assert ("completed" in by_mcp(operator), "completed" in by_mcp(viewer)) == (True, False)
    newest, _ = viewer.rows("sessions/", project=team.name)
    assert "completed" in by_mcp(operator, session=newest["id"])

    team.remove(operator)
    assert by_ag_ui(operator) == 404
    assert "completed" not in by_mcp(operator, session=newest["id"])
    assert len(viewer.rows("runs/", project=team.name)) == 3


def test_an_import_joins_a_project_only_for_its_operators(team, new_user):
    operator, viewer, outsider = team.join("operator"), team.join("viewer"), new_user()
    export = viewer.request("GET", f"sessions/{operator.new_session(agent=team.agent)['id']}/export/").content
    private = outsider.request("GET", f"sessions/{outsider.new_session()['id']}/export/").content

    def imported(person, content, **query):
        answer = person.request("POST", "sessions/import/", content=content, params=query)
        return (
            (answer.json()["project"], answer.json()["agent"] == team.agent)
            if answer.is_success
            else answer.status_code
        )

    assert [imported(each, export) for each in (operator, viewer)] == [(team.name, True), (None, False)]
    named = [imported(each, private, project=team.name) for each in (operator, viewer, outsider)]
    assert named == [(team.name, False), 403, 404]


def test_a_project_is_404_to_others_wherever_they_name_it(api, team, new_user):
    outsider = new_user()
    for name in ("sessions", "runs", "tool-calls", "usage"):
        outsider.refused(404, "GET", f"{name}/", params={"project": team.name})
    outsider.refused(404, "POST", "sessions/", {"agent": team.agent, "project": team.name})
    assert list(api.refused(400, "POST", "sessions/", {"project": "nothing"})["fields"]) == ["project"]


def test_what_is_a_projects_does_not_exist_for_others(site, api, team, new_user, model_server):
    stranger, repository = new_user(), unique("repository")
    api.post("repositories/", name=repository, url="https://git.example/a.git", project=team.name)
    session = stranger.new_session(agent=api.new_agent(tools=["task"]))
    here = f"sessions/{session['id']}/"
    attempts = [
        ("POST", "sessions/", lambda name: {"agent": name}, team.agent),
        ("POST", "sessions/", lambda name: {"project": name}, team.name),
        ("PATCH", here, lambda name: {"agent": name}, team.agent),
        ("POST", f"{here}runs/", lambda name: {"input": "Hi", "agent": name}, team.agent),
        ("POST", f"{here}clone/", lambda name: {"repository": name}, repository),
        ("POST", "end-user-tokens/", lambda name: {"end_user": "x", "agents": [name]}, team.agent),
        ("POST", f"{site.url}/openai/v1/responses", lambda name: {"model": name, "input": "Hi"}, team.agent),
    ]
    for method, path, body, name in attempts:
        hidden, missing = (stranger.request(method, path, body(each)) for each in (name, "nothing"))
        assert hidden.is_client_error
        assert hidden.text.replace(name, "nothing") == missing.text
    assert team.agent not in stranger.request("GET", f"{site.url}/openai/v1/models").text
    assert stranger.rows("projects/") == []
    stranger.refused(404, "GET", f"projects/{team.name}/members/")

    text = script(call("task", agent=team.agent, prompt="Hi"))
    (refused,) = stranger.tool_calls(stranger.ask(session, text))
    assert refused["result"].startswith("There is no such agent.")
    assert team.agent not in refused["result"] + json.dumps(model_server.requests(text)[0]["body"]["messages"][0])

    member = team.join("operator", stranger)
    assert repository in [row["name"] for row in member.rows("repositories/")]
    assert "in this session" in member.refused(400, "POST", f"{here}clone/", {"repository": repository})["message"]


def test_losing_a_role_closes_streams_and_stops_work(api, team, probe, share):
    owner, editor = team.join("operator"), team.join("editor")
    session, shared = owner.new_session(agent=team.agent), editor.new_session(agent=team.agent)
    share(editor, shared, owner)
    schedule = owner.post("schedules/", name="Daily", cron="0 0 1 1 *", agent=team.agent, input="Hi")
    running = owner.send(session, script(say("Half ", hold(probe), "never sent")))
    with owner.end_user(None, team.agent) as customer, owner.stream(f"sessions/{session['id']}/stream/") as events:
        theirs = customer.post("sessions/")
        events.until("text.delta")
        team.remove(owner)
        list(events)  # It returns once the server has closed the stream.
        customer.refused(404, "GET", f"sessions/{theirs['id']}/")
        assert not customer.request("POST", "sessions/", {"agent": team.agent}).is_success
    stopped = editor.wait_for(running)
    assert (stopped["status"], stopped["end_reason"]) == ("cancelled", "revoked")
    owner.refused(404, "GET", f"sessions/{session['id']}/")
    owner.refused(404, "GET", f"sessions/{shared['id']}/")
    assert owner.rows("sessions/") == owner.rows("runs/") == []
    assert owner.refused(409, "POST", f"schedules/{schedule['id']}/run/", {})["code"] == "sender_revoked"
    assert owner.patch(f"schedules/{schedule['id']}/", paused=True)["paused"]
    probe.open()
    assert editor.wait_for(editor.retry(stopped))["status"] == "completed"


def test_a_projects_daily_cost_holds_in_mid_run_and_at_sending(api, team):
    api.patch(f"projects/{team.name}/", daily_cost=0.5)
    first, second = team.join("operator"), team.join("operator")
    costly = call("add", a=1, b=2)
    costly.usage = [1_000_000, 0]
    run = first.ask(first.new_session(agent=team.agent), script(costly, "Never said."))
    assert (run["end_reason"], run["turns"]) == ("budget_exhausted", 1)
    path = f"sessions/{second.new_session(agent=team.agent)['id']}/runs/"
    assert team.name in second.refused(429, "POST", path, {"input": "Hi"})["message"]
    assert second.get(f"projects/{team.name}/")["spent_today"] == pytest.approx(1, abs=0.001)
    assert second.ask(second.new_session(), "Hi")["status"] == "completed"


def test_staff_change_projects_and_one_in_use_says_by_what(api, team):
    editor, here = team.join("editor"), f"projects/{team.name}/"
    session = editor.new_session(agent=team.agent)
    editor.refused(403, "PATCH", here, {"retention_days": 1})
    editor.refused(403, "PUT", f"{here}members/{editor.username}/", {"role": "editor"})
    editor.refused(403, "POST", "projects/", {"name": unique()})
    for bad in {"name": "a/b"}, {"name": team.name}, {"name": unique(), "retention_days": 0}:
        assert list(api.refused(400, "POST", "projects/", bad)["fields"]) == [[*bad][-1]]
    assert "nobody" in api.refused(404, "PUT", f"{here}members/nobody/", {"role": "viewer"})["message"]
    assert api.patch(here, retention_days=30)["sessions_to_delete"] == 0
    assert api.get(f"{here}retention/", days=1) == {"sessions": 0, "cases": 0}
    assert [row["user"] for row in editor.rows(f"{here}members/")] == [editor.username]

    message = api.refused(409, "DELETE", here)["message"]
    assert "1 session" in message
    assert f"1 agent ({team.agent})" in message
    api.delete(f"sessions/{session['id']}/")
    api.delete(f"agents/{team.agent}/")
    api.delete(here)
    trail = [row["action"] for row in api.get("audit/", actor="ada")["results"] if row["target"].startswith(team.name)]
    assert trail == ["project.deleted", "project.changed", "member.added", "project.created"]
