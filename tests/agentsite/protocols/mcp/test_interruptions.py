"""Cancels, lost connections and crashes."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import MCPError

from tests.agentsite.protocols.mcp.clients import (
    NEWEST,
    begin,
    connect,
    in_event_loop,
    last_message,
    message,
    post,
    stream,
    texts,
)
from tests.support.probes import unique
from tests.support.scripts import call, hold, say, script


def held(probe, request_id=1):
    return message("tools/call", request_id, name="tester", arguments={"input": script(say("a", hold(probe), "b"))})


def cancelled(request_id=1):
    return message("notifications/cancelled", requestId=request_id)


def only_run(api, session):
    (run,) = api.rows(f"sessions/{session}/runs/")
    return run


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@in_event_loop
async def test_the_sdks_cancel_stops_the_run(api, mode, probe):
    async with connect(api, mode) as client:
        task, session = await begin(client, "tester", {"input": script(say("a", hold(probe)))})
        probe.wait_reached()
        task.cancel()
        ended = await asyncio.to_thread(api.wait_for, only_run(api, session))
    assert (ended["status"], ended["end_reason"]) == ("cancelled", "user")


@in_event_loop
async def test_closing_the_stream_stops_nothing_in_the_revision_without_a_handshake(api, probe):
    async with connect(api, NEWEST) as client:
        task, session = await begin(client, "tester", {"input": script(say("a", hold(probe), "b"))})
        probe.wait_reached()
        task.cancel()
    async with connect(api, NEWEST) as client:
        fetched, _ = await begin(client, "tester", {"input": "", "session": session})
        probe.open()
        assert texts(await fetched)[0] == "ab"


def test_a_dropped_connection_and_others_cancels_stop_nothing(api, outsider, probe):
    client = unique()
    with stream(api, held(probe), mcp_session_id=client) as events:
        last = next(events).id
    probe.wait_reached()
    strays = [(outsider, client, 1), (api, unique(), 1), (api, client, "1")]
    with ThreadPoolExecutor() as pool:
        answers = pool.map(lambda stray: post(stray[0], cancelled(stray[2]), mcp_session_id=stray[1]), strays)
        assert [answer.status_code for answer in answers] == [202] * 3
    assert outsider.request("GET", f"{api.url}/mcp/", headers={"Last-Event-ID": last}).status_code == 404
    probe.open()
    with stream(api, last_event_id=last) as events:
        response = last_message(events)
    assert (response["id"], response["result"]["content"][0]["text"]) == (1, "ab")


def test_a_late_cancel_leaves_a_waiting_run_alone(api, probe):
    client, asked = unique(), {"input": script(call("ask_always", probe=probe))}
    with stream(api, message("tools/call", 1, name="tester", arguments=asked), mcp_session_id=client) as events:
        run = last_message(events)["result"]["structuredContent"]["run"]
    post(api, cancelled(), mcp_session_id=client)
    assert api.run(run)["status"] == "waiting"
    api.cancel(run)


@in_event_loop
async def test_a_call_whose_session_is_deleted_ends(api, probe):
    async with connect(api) as client:
        task, session = await begin(client, "tester", {"input": script(say("a", hold(probe)))})
        api.delete(f"sessions/{session}/")
        assert (await task).is_error


@pytest.mark.slow
def test_a_cancel_may_reach_another_process(make_site, redis, probe):
    site = make_site(REDIS_URL=redis.url)
    other = site.another_server()
    with stream(site.api, held(probe), mcp_session_id="one") as events:
        probe.wait_reached()
        assert post(other, cancelled(), mcp_session_id="one").status_code == 202
        assert last_message(events)["result"]["structuredContent"]["status"] == "cancelled"


@pytest.mark.slow
@in_event_loop
async def test_runs_survive_kill_9(make_site, probe):
    """The restart blocks this event loop, so the clients notice it only when the site is back."""
    site = make_site()
    asked = {"input": script(call("repeatable", probe=probe, block=True), "Survived.")}
    async with connect(site.api) as old, connect(site.api, NEWEST) as new:
        resumed, _ = await begin(old, "tester", asked)
        lost, session = await begin(new, "tester", asked)
        probe.wait_reached(2)
        site.crash_and_restart()
        probe.open()
        with pytest.raises(MCPError):
            await lost
        assert texts(await new.call_tool("tester", {"input": "", "session": session}))[0] == "Survived."
        assert texts(await resumed)[0] == "Survived."
