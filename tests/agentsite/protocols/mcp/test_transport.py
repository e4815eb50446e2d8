"""Streamable HTTP itself: revisions, headers and malformed messages."""

import base64
import json
from contextlib import ExitStack

import psutil
import pytest

from tests.agentsite.protocols.mcp.clients import NEWEST, last_message, message, post, stream
from tests.support.scripts import hold, say, script

ENVELOPE = {"io.modelcontextprotocol/protocolVersion": NEWEST, "io.modelcontextprotocol/clientCapabilities": {}}


@pytest.mark.parametrize("asked", ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "1999-01-01"])
def test_each_revision_with_a_handshake_is_spoken(api, asked):
    hello = {"protocolVersion": asked, "capabilities": {}, "clientInfo": {"name": "editor", "version": "1"}}
    answer = post(api, message("initialize", 0, **hello))
    agreed = answer.json()["result"]["protocolVersion"]
    assert agreed == ("2025-11-25" if asked == "1999-01-01" else asked)
    headers = {"mcp_protocol_version": agreed, "mcp_session_id": answer.headers["Mcp-Session-Id"]}
    assert post(api, message("notifications/initialized"), **headers).status_code == 202
    assert post(api, message("ping", 1), **headers).json() == {"jsonrpc": "2.0", "id": 1, "result": {}}
    with stream(api, message("tools/call", "x", name="tester", arguments={"input": "Hi"}), **headers) as events:
        seen = list(events)
    assert [event.data == "" for event in seen] == [True] * (agreed == "2025-11-25") + [False]
    assert last_message(seen)["result"]["content"][0] == {"type": "text", "text": "ok"}


def test_a_token_is_needed(site):
    for headers in ({}, {"Authorization": "Bearer wrong"}):
        answer = site.http.post("/mcp/", json=message("ping", 1), headers=headers)
        assert (answer.status_code, answer.headers["WWW-Authenticate"]) == (401, "Bearer")
        assert answer.json()["error"]["code"] == -32600


def test_only_the_sites_own_origin_is_served(api):
    origins = (api.url, "https://elsewhere.example", "null", "")
    assert [post(api, message("ping", 1), origin=each).status_code for each in origins] == [200, 403, 403, 403]


@pytest.mark.parametrize(
    ("body", "headers", "status", "code"),
    [
        ([message("ping", 1)], {}, 400, -32700),
        ({"id": 1, "method": "ping"}, {}, 400, -32600),
        (message("ping") | {"id": None}, {}, 400, -32600),
        (message("ping", True), {}, 400, -32600),
        (message("ping", "\ud800"), {}, 400, -32600),
        (message("ping", 1) | {"params": []}, {}, 400, -32600),
        (message("\ud800\0", 1), {}, 200, -32601),
        (message("prompts/list", 1), {}, 200, -32601),
        (message("initialize", 1), {}, 200, -32602),
        (message("tools/call", 1, name=5), {}, 200, -32602),
        (message("tools/call", 1, name="\ud800\0"), {}, 200, -32602),
        (message("tools/call", 1, name="tester", arguments=[]), {}, 200, -32602),
        (message("tools/call", 1, name="tester", _meta=5), {}, 200, -32602),
        (message("tools/call", 1, name="tester", _meta={"progressToken": "x" * 999}), {}, 200, -32602),
        (message("tools/call", 1, name="tester"), {"Accept": "application/json"}, 406, -32600),
        (message("ping", 1), {"mcp_protocol_version": "1999-01-01"}, 400, -32022),
        (message("tools/list", 1), {"mcp_protocol_version": NEWEST}, 400, -32602),
        (message("tools/list", 1, _meta=ENVELOPE), {"mcp_protocol_version": NEWEST, "mcp_method": "x"}, 400, -32020),
        (message("ping", 1, _meta=ENVELOPE), {"mcp_protocol_version": NEWEST, "mcp_method": "ping"}, 404, -32601),
    ],
)
def test_a_bad_message_gets_a_json_rpc_error(api, body, headers, status, code):
    answer = post(api, body, **headers)
    assert (answer.status_code, answer.json()["error"]["code"]) == (status, code)


def test_get_only_resumes(api):
    assert [api.request(method, f"{api.url}/mcp/").status_code for method in ("GET", "DELETE")] == [405, 405]
    made_up = [base64.b64encode(json.dumps(each).encode()).decode() for each in (5, ["\0", 1, 1, 1], ["a", 1, 1, "1"])]
    for event_id in ("7", *made_up):
        assert api.request("GET", f"{api.url}/mcp/", headers={"Last-Event-ID": event_id}).status_code == 400


@pytest.mark.slow
def test_a_named_origin_is_served_and_streams_hold_no_thread(make_site, probe):
    site = make_site("--no-worker", AGENTSITE_CORS_ORIGINS="https://shop.example")
    answer = post(site.api, message("ping", 1), origin="https://shop.example")
    assert (answer.status_code, answer.headers["Access-Control-Allow-Origin"]) == (200, "https://shop.example")
    before, asked = psutil.Process(site.server.pid).num_threads(), {"input": script(say(hold(probe)))}
    with ExitStack() as stack:
        for number in range(40):
            next(stack.enter_context(stream(site.api, message("tools/call", number, name="tester", arguments=asked))))
        assert psutil.Process(site.server.pid).num_threads() < before + 20
        assert len(site.api.rows("runs/", status="queued")) == 40
