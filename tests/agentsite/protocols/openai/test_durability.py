import json
import socket
import subprocess
import sys
from contextlib import ExitStack

import openai
import psutil
import pytest

from tests.agentsite.protocols.openai.clients import TOOLS, connect, read_events, respond, result, user
from tests.support.client import Api
from tests.support.processes import free_port
from tests.support.scripts import call, fail, hold, say, script
from tests.support.waiting import wait_until


@pytest.mark.slow
def test_a_result_may_come_after_a_crash_and_the_run_can_be_forked_and_replayed(make_site, probe):
    site = make_site()
    said = [user(script(call("unsafe", probe=probe), call("weather", city="Oslo"), "cold"))]
    with connect(site.api) as sdk:
        first = respond(sdk, said, tools=TOOLS)
    site.crash_and_restart()
    with connect(site.api) as sdk:
        second = respond(sdk, [*said, first.output[0].to_dict(), result(first.output[0], "-3")], tools=TOOLS)
    assert (second.output_text, second.run) == ("cold", first.run)
    assert site.api.texts(site.api.fork(first.session))[-2:] == ["-3", "cold"]
    assert site.api.wait_for(site.api.post(f"runs/{first.run}/replay/"), "completed")["output"] == "cold"
    assert len(probe.trace) == 1


@pytest.mark.slow
def test_waiting_requests_hold_no_thread_and_count_as_streams(make_site, probe):
    many = 60
    site = make_site(AGENTSITE_MAX_STREAMS=str(many))
    said = script(say("Half ", hold(probe), "whole"))
    with connect(site.api) as sdk, ExitStack() as stack:
        run = respond(sdk, said, background=True, extra_headers={"Idempotency-Key": "k"}).run
        probe.wait_reached()
        before = psutil.Process(site.server.pid).num_threads()
        for number in range(many):
            body = json.dumps({"model": "tester", "input": said, "stream": number % 2 == 0})
            head = (
                f"POST /openai/v1/responses HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {site.api.token}\r\n"
            )
            head += f"Idempotency-Key: k\r\nContent-Type: application/json\r\nContent-Length: {len(body)}\r\n\r\n"
            stack.enter_context(socket.create_connection(("127.0.0.1", site.port))).sendall((head + body).encode())

        def refusal():
            try:
                respond(sdk, "", stream=True)
            except openai.APIStatusError as error:
                return error.status_code == 429 and error

        assert wait_until(refusal).type == "rate_limit_error"
        assert psutil.Process(site.server.pid).num_threads() < before + 20
        stack.close()
        wait_until(lambda: not refusal(), "the dropped requests to be let go")
        probe.open()
        assert site.api.wait_for(run, "completed")["output"] == "Half whole"


def test_a_stream_ends_with_an_error_when_its_session_is_deleted(sdk, api, probe):
    said = script(say("Half ", hold(probe)))
    with sdk.responses.with_streaming_response.create(model="tester", input=said, stream=True) as raw:
        probe.wait_reached()
        api.delete(f"sessions/{raw.headers['Agentsite-Session']}/")
        last = read_events(raw)[-1]
    assert (last.type, last.code) == ("error", "not_found")


@pytest.mark.slow
def test_a_failure_has_its_status_under_djangos_own_handler(site):
    port = free_port()
    command = [sys.executable, "-m", "daphne", "-p", str(port), f"{__package__}.django_asgi:application"]
    api = Api(f"http://127.0.0.1:{port}", "ada", site.api.token)
    env = site.env | {"DJANGO_SETTINGS_MODULE": "agentsite.settings"}
    with api.http, connect(api) as sdk, subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: api.get("agents/"))
            with pytest.raises(openai.InternalServerError, match="The script asked"):
                respond(sdk, script(fail(400)))
        finally:
            server.kill()
