import base64
import json

import pytest
from websockets.exceptions import InvalidStatus

from sessions_app.text import parse_json
from tests.support.probes import unique
from tests.support.scripts import say, script

JSON = {"Content-Type": "application/json"}
NAN = float("nan")

BAD_FIELDS = {
    "sessions/": {
        "agent": ["nobody", 1, None],
        "model": ["nothing", "nul\0", ["chat"]],
        "title": ["x" * 201, 5, None, "half\ud83e"],
        "metadata": [[], "text", None, {"a": NAN}, {"nul\0": 1}],
        "titel": ["misspelt"],
    },
    "sessions/{id}/runs/": {
        "input": ["", " \n", None, 5, ["Hi"]],
        "model": ["nothing"],
        "agent": ["nobody"],
        "mode": ["plan", ["chat"]],
        "on_busy": ["wait", None],
        "stream": ["yes", 1],
        "budget": [5, {"max_turns": 0}, {"max_turns": 1.5}, {"max_turns": True}, {"max_seconds": NAN}, {"turns": 1}],
    },
    "sessions/{id}/fork/": {"snapshot": ["nothing", 5, "x" * 1000], "model": ["nothing"]},
    "sessions/{id}/rewind/": {"snapshot": ["nothing", None, "nul\0"]},
    "sessions/{id}/cancel/": {"force": [True]},
    "models/": {
        "name": ["chat", "", "a/b", "..", "x" * 101],
        "provider": ["nobody", None],
        "model_id": ["", " "],
        "base_url": ["", "models:80", "ftp://models", "http://user:secret@models", "http://models:port"],
        "api_key": ["two words", "new\nline", "schlüssel", 5],
        "context_window": [0, "5", 10**30, 1.5],
        "input_price": [-1, NAN, float("inf"), 10**400, "1", None],
        "fallback": ["nothing"],
        "settings": [{"temperature": 9}, {"heat": 1}, []],
    },
    "agents/": {
        "name": ["tester"],
        "model": ["nothing", None],
        "tools": [["nothing"], "add", [1], {"add": 1}],
        "approvals": [{"add": "maybe"}, {"nothing": "always"}, {"add": []}],
        "budget": [{"max_cost": -1}],
        "instructions": ["nul\0"],
    },
}


@pytest.mark.parametrize(("route", "field"), [(route, field) for route in BAD_FIELDS for field in BAD_FIELDS[route]])
def test_a_bad_value_is_refused_by_its_fields_name_and_stores_nothing(api, session, model_server, route, field):
    name = unique()
    model = {"name": name, "provider": "openai-compatible", "model_id": "m", "base_url": model_server.base_url()}
    good = {
        "sessions/{id}/runs/": {"input": "Hi"},
        "models/": model | {"input_price": 1, "output_price": 1},
        "agents/": {"name": name, "model": "chat"},
    }.get(route, {})
    for value in BAD_FIELDS[route][field]:
        response = api.request("POST", route.format(**session), good | {field: value})
        assert response.status_code == 400, value
        error = response.json()["error"]
        assert (error["code"], list(error["fields"])) == ("invalid", [field]), value
    assert api.get("sessions/", limit=1)["results"] == [session]
    assert [api.request("GET", f"{kind}/{name}/").status_code for kind in ("models", "agents")] == [404, 404]


@pytest.mark.parametrize(
    "query",
    [
        *("sessions/?status=asleep", "sessions/?agent=nobody", "sessions/?q=%00", "sessions/?all=perhaps"),
        *("sessions/?limit=0", "sessions/?limit=x", "sessions/?cursor=x", "runs/?end_reason=x", "tool-calls/?run=%00"),
        *("sessions/{id}/events/?after=-1", "sessions/{id}/stream/?after=x", "sessions/{id}/messages/?snapshot=x"),
        *("sessions/{id}/events/?after=" + "9" * 30, "sessions/{id}/files/?snapshot=x"),
        *("runs/{run}/?wait=61", "runs/{run}/?wait=x"),
    ],
)
def test_a_bad_query_is_refused_by_its_name(api, session, query):
    path = query.format(id=session["id"], run="{run}" in query and api.ask(session, "Hi")["id"])
    assert list(api.refused(400, "GET", path)["fields"]) == [query.split("?")[1].split("=")[0]]


@pytest.mark.parametrize("position", [b"p=x", b"p=%00", b"o=-1"])
def test_a_cursor_that_was_tampered_with_is_refused(api, session, position):
    for path in ("sessions/", "models/", f"sessions/{session['id']}/events/"):
        assert (
            "cursor" in api.refused(400, "GET", path, params={"cursor": base64.b64encode(position).decode()})["fields"]
        )


@pytest.mark.parametrize(
    "body",
    [b"{", b"[]", b"null", b"\xff", b'{"metadata":' + b'{"a":' * 101 + b"1" + b"}" * 102, b"[" * 100_000],
    ids=lambda body: ascii(body[:12]),
)
def test_a_body_that_is_no_json_object_or_too_deep_is_refused(api, body):
    assert "The body" in api.refused(400, "POST", "sessions/", content=body, headers=JSON)["message"]


def test_a_list_that_is_too_long_is_refused_without_a_look_at_its_items(api, session):
    body = {"input": "Hi", "models": ["nothing"] * 100_000}
    error = api.refused(400, "POST", f"sessions/{session['id']}/compare/", body)
    assert error["fields"] == {"models": ["Ensure this field has no more than 6 elements."]}
    error = api.refused(400, "PATCH", "agents/tester/", {"tools": ["add", *[1] * 100]})
    assert error["fields"] == {"tools": ["1: Not a valid string."]}


def test_millions_of_small_values_are_refused_before_they_are_built_or_described(api, session):
    send = f"sessions/{session['id']}/runs/"
    assert api.refused(413, "POST", "sessions/", {"metadata": {"a": [{}] * 10**6}})["code"] == "too_many_values"
    error = api.refused(400, "POST", send, {"input": "Hi", "budget": dict.fromkeys(range(20_000), 1)})
    assert error["fields"] == {"budget": ["As JSON it may be 100,000 characters long."]}
    assert len(api.refused(400, "POST", send, {"input": "Hi", "mode": "x" * 10**5})["message"]) < 2000


def test_what_stands_in_a_string_is_not_counted_as_values():
    value = {"text": '\\", [{' * 10**6}
    assert parse_json(json.dumps(value)) == value


def test_other_mistakes_have_the_same_shape(api):
    big = json.dumps({"title": "x" * 10 * 2**20})
    assert api.refused(413, "POST", "sessions/", content=big, headers=JSON)["code"] == "body_too_large"
    assert api.refused(415, "POST", "sessions/", data={"title": "x"})["code"] == "unsupported_media_type"
    assert api.refused(405, "PUT", "sessions/", {})["code"] == "method_not_allowed"
    for path in ("nothing/", "sessions/nothing/", "sessions/%00/", "models/%00/", "runs/" + "9" * 99 + "/"):
        assert api.refused(404, "GET", path)["code"] == "not_found"


def test_a_post_without_the_final_slash_is_not_turned_into_a_get(api):
    response = api.request("POST", "sessions", {})
    assert (response.status_code, response.headers["Location"]) == (308, "/api/v1/sessions/")


def test_the_limits_are_settings(make_site, probe):
    limits = {"QUEUED_RUNS": "1", "STREAMS": "1", "FILE_BYTES": "4"}
    site = make_site(**{f"AGENTSITE_MAX_{name}": value for name, value in limits.items()})
    api, session = site.api, site.api.new_session()
    api.refused(413, "PUT", f"sessions/{session['id']}/files/a", content=b"12345")
    api.send(session, script(say("Hi", wait=probe)))
    probe.wait_reached()
    api.send(session, "Second")
    assert api.refused(429, "POST", f"sessions/{session['id']}/runs/", {"input": "Third"})["code"] == "queue_full"
    with api.stream(f"sessions/{session['id']}/stream/") as events:
        events.until("session.created")
        assert api.refused(429, "GET", f"sessions/{session['id']}/stream/")["code"] == "too_many_streams"
        with pytest.raises(InvalidStatus, match="403"), api.websocket(session):
            pass


def test_one_users_flood_of_requests_does_not_hold_up_another(make_site):
    site = make_site(furnish=False, AGENTSITE_MAX_REQUESTS_PER_SECOND="1")
    responses = (site.api.request("GET", "models/") for _ in range(100))
    assert next(response for response in responses if response.status_code == 429).headers["Retry-After"] == "1"
    assert site.user("bob").rows("sessions/") == []
