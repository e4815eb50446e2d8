import pytest

from tests.support.scripts import call, script


@pytest.fixture(scope="module")
def routes(api):
    """Every route to a session of ada's and to what it holds."""
    session = api.new_session()
    run = api.ask(session, script(call("put_file", path="a.txt", text="A")))
    own, made = f"sessions/{session['id']}/", api.tool_calls(run)[0]
    reads = ("", "messages/", "runs/", "turns/", "snapshots/", "events/", "stream/", "files/", "files/a.txt")
    return [
        *(("GET", own + tail, None) for tail in reads),
        *(("POST", own + tail, {}) for tail in ("cancel/", "fork/", "end/")),
        *(("GET", f"runs/{run['id']}/{tail}", None) for tail in ("", "stream/")),
        *(("POST", f"runs/{run['id']}/{tail}", {}) for tail in ("cancel/", "retry/")),
        ("POST", f"{own}runs/", {"input": "Hi"}),
        ("POST", f"{own}rewind/", {"snapshot": session["head"]}),
        ("PUT", f"{own}files/b.txt", "B"),
        ("PATCH", own, {"title": "Mine"}),
        ("DELETE", own, None),
        ("GET", f"snapshots/{run['snapshot']}/", None),
        ("GET", f"tool-calls/{made['id']}/", None),
        ("POST", f"tool-calls/{made['id']}/decide/", {"decision": "deny"}),
    ]


def test_another_users_objects_are_not_found(outsider, routes):
    for route in routes:
        assert outsider.refused(404, *route)["code"] == "not_found"


@pytest.mark.parametrize("credentials", ["", "Bearer", "Bearer wrong", "Bearer two words", b"Bearer \xff"])
def test_every_route_needs_a_valid_token(api, routes, credentials):
    for route in [*routes, ("GET", "models/", None)]:
        assert api.refused(401, *route, headers={"Authorization": credentials})["message"]


def test_the_health_check_needs_no_token(site):
    assert site.http.get("/healthz").status_code == 200


def test_lists_hold_only_the_callers_own(api, outsider, session):
    run = api.ask(session, script(call("add", a=1, b=2)))
    assert session["id"] not in [row["id"] for row in outsider.rows("sessions/")]
    assert run["id"] not in [row["id"] for row in outsider.rows("runs/")]
    assert outsider.tool_calls(run) == outsider.rows("tool-calls/", session=session["id"]) == []
    for path in ("sessions/", "runs/", "tool-calls/"):
        outsider.refused(403, "GET", f"{path}?all=true")


def test_staff_may_read_any_session_but_not_speak_in_it(api, outsider):
    theirs = outsider.new_session()
    assert api.session(theirs)["owner"] == "bob"
    assert theirs in api.get("sessions/", all="true")["results"]
    assert theirs not in api.get("sessions/")["results"]
    api.refused(403, "POST", f"sessions/{theirs['id']}/runs/", {"input": "Hi"})


def test_only_staff_change_models_and_agents(outsider):
    for kind, name in (("models", "chat"), ("agents", "tester")):
        assert outsider.get(f"{kind}/{name}/")["name"] == name
        for method, path in (("POST", f"{kind}/"), ("PATCH", f"{kind}/{name}/"), ("DELETE", f"{kind}/{name}/")):
            outsider.refused(403, method, path, {})


def test_a_browser_session_works_and_its_writes_need_the_csrf_token(site):
    with site.new_browser("ada") as browser:
        assert browser.get("/api/v1/sessions/").status_code == 200
        assert browser.post("/api/v1/sessions/", json={}).status_code == 403
        token = {"X-CSRFToken": browser.cookies["csrftoken"]}
        assert browser.post("/api/v1/sessions/", json={}, headers=token).status_code == 201
