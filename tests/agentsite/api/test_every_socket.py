"""Who may open each WebSocket, and that whatever is open closes when its credential no longer holds."""

import json
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from importlib import import_module

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.agentsite.api.people import newcomer, submit
from tests.agentsite.api.routes import IN, SOCKETS, Rule
from tests.support.scripts import hold, say, script
from tests.support.waiting import PATIENCE

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def staff(site):
    with site.new_browser("ada") as browser:
        yield browser


def work_of(api):
    session = api.new_session()
    run = api.ask(session, "Hi")
    comparison = api.post(f"sessions/{session['id']}/compare/", input="Hi", models=["chat", "chat"])
    replay = api.post(f"runs/{run['id']}/replay/")
    return {"session": session["id"], "head": session["head"], "comparison": comparison["id"], "replay": replay["id"]}


@contextmanager
def opened(site, path, headers, **options):
    """The socket once it has sent something, or None if it was refused."""
    with ExitStack() as stack:
        try:
            url = site.url.replace("http", "ws", 1) + path
            socket = stack.enter_context(
                connect(url, additional_headers=headers, proxy=None, max_queue=None, **options)
            )
            socket.recv(PATIENCE)
        except InvalidStatus as refusal:
            socket, code = None, refusal.response.status_code
        except ConnectionClosed as end:
            socket, code = None, end.rcvd.code
        assert socket or code in (403, 4403)
        yield socket


def closing_code(socket):
    try:
        while True:
            socket.recv(PATIENCE)
    except ConnectionClosed as end:
        return end.rcvd.code


@pytest.mark.filterwarnings("ignore:No directory at")
def test_no_socket_is_left_out():
    *routes, _catch_all = import_module("agentsite.server.routing").sockets
    paths = [path.partition("?")[0][1:].replace("{", "").replace("}", "") for path in SOCKETS]
    assert [route for route in routes if not any(route.pattern.match(path) for path in paths)] == []


def test_each_socket_lets_in_just_those_whom_it_should(site, api, outsider, staff):
    with newcomer(site, staff) as owner, newcomer(site, staff, reviewer="on") as reviewer:
        work = work_of(owner.api)
        everyone = Rule({}, outsider.authorization, reviewer.cookie, owner.cookie, api.authorization)
        for template, rule in SOCKETS.items():
            path = template.format(**work)
            for name, headers in everyone._asdict().items():
                with opened(site, path, headers) as socket:
                    assert bool(socket) == (getattr(rule, name) == IN), f"{template} as {name}"
            with opened(site, path, owner.cookie, origin="https://elsewhere.example") as socket:
                assert not socket, template
        with opened(site, "/ws/nothing/", owner.cookie) as socket:
            assert not socket


def test_an_end_user_opens_only_the_api_socket_of_their_own_session(site, api):
    with api.end_user() as kim, api.end_user() as lee:
        work = work_of(api) | {"session": kim.new_session()["id"]}
        for template in SOCKETS:
            for client in (kim, lee):
                with opened(site, template.format(**work), client.authorization) as socket:
                    assert bool(socket) == (client is kim and template.startswith("/ws/v1/")), template


def test_revoking_disabling_and_signing_out_close_all_that_is_open(site, staff, probe):
    with ExitStack() as stack:
        revoked, disabled, signed_out = (stack.enter_context(newcomer(site, staff)) for _ in range(3))
        sockets, streams = [], []
        for person, headers in (
            (revoked, revoked.api.authorization),
            (disabled, disabled.api.authorization),
            (signed_out, signed_out.cookie),
        ):
            work = work_of(person.api)
            sockets += [stack.enter_context(opened(site, path.format(**work), headers)) for path in SOCKETS]
            run = person.api.send(work["session"], script(say("Half ", hold(probe), "and the rest")))
            for path in (f"sessions/{work['session']}/stream/", f"runs/{run['id']}/stream/"):
                streams.append(stack.enter_context(person.api.stream(path, headers={"Authorization": ""} | headers)))
                streams[-1].until("text.delta")
        poll = stack.enter_context(closing(HTTPConnection("127.0.0.1", site.port, PATIENCE)))
        poll.request("GET", f"/api/v1/runs/{run['id']}/?wait=60", headers=signed_out.cookie)

        submit(revoked.browser, revoked.revoking)
        submit(staff, f"/settings/users/{disabled.pk}/", username=disabled.name)
        submit(signed_out.browser, "/accounts/logout/")

        assert {closing_code(socket) for socket in sockets} == {4403}
        ends = {event["data"]["end_reason"] for stream in streams for event in stream if event["type"] == "run.ended"}
        assert ends <= {"disabled"}
        probe.open()
        assert json.load(poll.getresponse()).get("output") is None
        for person in (revoked, disabled):
            person.api.refused(401, "GET", "sessions/")
            assert person.api.token not in site.log
