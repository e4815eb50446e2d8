"""Who may open each WebSocket, and that whatever is open closes when its credential no longer holds."""

import json
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from importlib import import_module

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.agentsite.api.people import newcomer, submit
from tests.agentsite.api.rights import IN, IN_PROJECT, OWNER_AS, WITHOUT_PROJECT
from tests.agentsite.api.routes import SOCKETS
from tests.support.probes import unique
from tests.support.scripts import hold, say, script
from tests.support.waiting import PATIENCE

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def staff(site):
    with site.new_browser("ada") as browser:
        yield browser


@pytest.fixture
def project(api):
    """A project's name, and its agent's."""
    name = api.post("projects/", name=unique("project"))["name"]
    return name, api.new_agent(project=name)


def set_role(api, path, role):
    api.request("PUT" if role else "DELETE", path, {"role": role} if role else None).raise_for_status()


def work_of(api, **fields):
    session = api.new_session(**fields)
    run = api.ask(session, "Hi")
    comparison = api.post(f"sessions/{session['id']}/compare/", input="Hi", models=["chat", "chat"])
    replay = api.post(f"runs/{run['id']}/replay/")
    work = {"session": session["id"], "head": session["head"], "comparison": comparison["id"], "replay": replay["id"]}
    return work | {"replayed_in": replay["session"]}


def share(api, work, name, role):
    for session in (work["session"], work["replayed_in"]):
        set_role(api, f"sessions/{session}/shares/{name}/", role)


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
        everyone = ({}, outsider.authorization, reviewer.cookie, owner.cookie, api.authorization)
        for template, rule in SOCKETS.items():
            path = template.format(**work)
            for (name, standings), headers in zip(WITHOUT_PROJECT.items(), everyone, strict=True):
                with opened(site, path, headers) as socket:
                    assert bool(socket) == (rule.expects(standings) == IN), f"{template} as {name}"
            with opened(site, path, owner.cookie, origin="https://elsewhere.example") as socket:
                assert not socket, template
        with opened(site, "/ws/nothing/", owner.cookie) as socket:
            assert not socket


def test_each_socket_and_protocol_keeps_to_roles_and_shares(site, api, staff, project):
    """One colleague has each role and each share in turn, and ends as a former member."""
    name, agent = project

    def wrongly_answered(person, standings):
        for template, rule in SOCKETS.items():
            with opened(site, template.format(**work), person.cookie) as socket:
                if bool(socket) != (rule.expects(standings, in_project=True) == IN):
                    yield template
        said = [{"id": "1", "role": "user", "content": "Hi"}]
        for path, body in {  # The other protocols answer from other threads, so they too need a real site.
            "/openai/v1/responses": {"model": agent, "input": "Hi", "background": True},
            f"/agui/{agent}/": {"threadId": unique(), "runId": "run", "messages": said},
        }.items():
            status = person.api.request("POST", site.url + path, body).status_code
            if status not in ((200,) if "operator" in standings.split() else (403, 404)):
                yield f"{path}: {status}"

    with newcomer(site, staff) as owner, newcomer(site, staff) as colleague:
        owners, colleagues = (f"projects/{name}/members/{person.name}/" for person in (owner, colleague))
        set_role(api, owners, "operator")
        work = work_of(owner.api, agent=agent)
        assert list(wrongly_answered(colleague, IN_PROJECT["outsider"])) == []
        for role in ("viewer", "operator"):
            share(api, work, colleague.name, role)
            assert list(wrongly_answered(colleague, IN_PROJECT[f"shared_{role}"])) == [], role
        for role in ("viewer", "operator", "editor", None):
            set_role(api, colleagues, role)
            assert list(wrongly_answered(colleague, IN_PROJECT[role or "former"])) == [], role
        with owner.api.end_user(None, agent) as kim:
            hers = f"/ws/v1/sessions/{kim.new_session(agent=agent)['id']}/"
            for role, standings in OWNER_AS.items():
                set_role(api, owners, role)
                assert list(wrongly_answered(owner, standings)) == [], role
            with opened(site, hers, kim.authorization) as socket:
                assert not socket


def test_losing_a_role_or_a_share_closes_all_that_it_opened(site, api, staff, project):
    name, agent = project
    with ExitStack() as stack:
        owner, viewer, guest = (stack.enter_context(newcomer(site, staff)) for _ in range(3))
        roles = {
            f"projects/{name}/members/{owner.name}/": "operator",
            f"projects/{name}/members/{viewer.name}/": "viewer",
        }
        for path, role in roles.items():
            set_role(api, path, role)
        work, kim = work_of(owner.api, agent=agent), stack.enter_context(owner.api.end_user(None, agent))
        share(api, work, guest.name, "operator")
        paths = [path.format(**work) for path in SOCKETS if "{" in path]
        asked = [
            (path, person.cookie)
            for person in (owner, viewer)
            for path in (*paths, f"/ws/pages/sessions/?project={name}")
        ]
        asked += [(path, guest.cookie) for path in paths if "comparisons" not in path]
        asked.append((f"/ws/v1/sessions/{kim.new_session(agent=agent)['id']}/", kim.authorization))
        sockets = [stack.enter_context(opened(site, path, headers)) for path, headers in asked]
        stream = f"sessions/{work['session']}/stream/"
        streams = [stack.enter_context(person.api.stream(stream)) for person in (owner, viewer, guest)]

        for path in roles:
            set_role(api, path, None)
        share(api, work, guest.name, None)

        assert {closing_code(socket) for socket in sockets} == {4403}
        for each in streams:
            assert "run.ended" in [event["type"] for event in each]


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
