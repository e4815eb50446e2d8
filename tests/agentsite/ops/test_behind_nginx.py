import json

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.client import Events, read_events
from tests.support.scripts import hold, say, script
from tests.support.site import PASSWORD
from tests.support.waiting import PATIENCE


@pytest.fixture
def program(nginx, deployed):
    with nginx.client(headers=deployed.api.authorization) as http:
        yield http


def sign_in(browser, name, password, **headers):
    form = {"csrfmiddlewaretoken": browser.get("/accounts/login/").cookies["csrftoken"]}
    headers = {"Origin": str(browser.base_url).rstrip("/")} | headers
    return browser.post("/accounts/login/", data=form | {"username": name, "password": password}, headers=headers)


def test_a_person_signs_in_and_watches_a_run_over_a_websocket(nginx, deployed):
    with nginx.client() as browser:
        assert sign_in(browser, "ada", PASSWORD, Origin="https://elsewhere.example").status_code == 403
        answer = sign_in(browser, "ada", PASSWORD)
        assert answer.headers["Location"] == "/"
        assert {cookie.name: cookie.secure for cookie in browser.cookies.jar} == {
            "csrftoken": True,
            "agentsite_session": True,
        }
        assert browser.get("/").headers["Strict-Transport-Security"] == "max-age=31536000"
        cookie = {"Cookie": f"agentsite_session={browser.cookies['agentsite_session']}"}

    session = deployed.api.new_session()
    url = f"{nginx.url.replace('https', 'wss')}/ws/v1/sessions/{session['id']}/"
    options = {"ssl": nginx.tls, "additional_headers": cookie, "proxy": None}
    with connect(url, origin=nginx.url, **options) as socket:
        deployed.api.send(session, script("Hello"))
        events = Events(map(json.loads, iter(lambda: socket.recv(PATIENCE), None)))
        assert events.until("run.ended")["data"]["output"] == "Hello"
    with pytest.raises(InvalidStatus, match="403"), connect(url, origin="https://elsewhere.example", **options):
        pass


def test_a_delta_arrives_while_the_model_is_still_talking(program, deployed, probe):
    body = {"input": script(say("Half ", hold(probe), "and half")), "stream": True}
    with program.stream("POST", f"/api/v1/sessions/{deployed.api.new_session()['id']}/runs/", json=body) as response:
        events = Events(read_events(response))
        assert events.until("text.delta")["data"]["text"] == "Half "
        probe.open()
        assert events.until("run.ended")["data"]["output"] == "Half and half"


def test_one_client_s_wrong_passwords_do_not_lock_another_out(nginx):
    with nginx.client("127.0.0.2") as forgetful, nginx.client("127.0.0.3") as other:
        assert "Too many attempts" not in sign_in(forgetful, "bob", "wrong").text
        assert "Too many attempts" in sign_in(forgetful, "bob", PASSWORD).text
        assert "Too many attempts" in sign_in(forgetful, "bob", PASSWORD, **{"X-Forwarded-For": "127.0.0.4"}).text
        assert sign_in(other, "bob", PASSWORD).is_redirect


@pytest.mark.parametrize("wrap", [bytes, lambda body: iter([body])], ids=["sized", "chunked"])
def test_the_limits_on_bodies_are_agentsite_s_own(program, deployed, wrap):
    session, large = f"/api/v1/sessions/{deployed.api.new_session()['id']}", b"x" * 11 * 2**20
    assert program.put(f"{session}/files/large", content=wrap(large)).is_success
    assert program.get(f"{session}/files/large").content == large
    refusal = program.post(f"{session}/runs/", content=wrap(large), headers={"Content-Type": "application/json"})
    assert (refusal.status_code, refusal.json()["error"]["code"]) == (413, "body_too_large")


def test_links_and_redirects_lead_to_https(program, nginx, deployed):
    for _ in range(2):
        deployed.api.new_session()
    assert program.get("/api/v1/sessions/?limit=1").json()["next"].startswith(f"{nginx.url}/api/v1/")
    plain = program.get(f"http://127.0.0.1:{nginx.port}/inbox/?a=b")
    assert plain.headers["Location"] == "https://agents.example.com/inbox/?a=b"
    assert deployed.http.get("/inbox/").headers["Location"] == f"{nginx.url}/inbox/"
