"""What holds before a request reaches Django, and after its response has left it."""

import json
import socket

import httpx2

from tests.support.probes import unique

MIB = 2**20


def test_a_body_that_is_too_large_is_refused_before_it_is_sent(site):
    with socket.create_connection(("127.0.0.1", site.port), 20) as connection:
        connection.sendall(
            b"POST /api/v1/sessions/ HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999999\r\n\r\n{"
        )
        head, _, body = connection.recv(4096).partition(b"\r\n\r\n")
    assert head.startswith(b"HTTP/1.1 413")
    assert json.loads(body)["error"] == {
        "code": "body_too_large",
        "message": "The body is larger than 10,485,760 bytes.",
    }


def test_a_body_of_unknown_length_is_refused_once_it_passes_the_limit(site):
    reply = site.http.post("/api/v1/sessions/", content=(b" " * MIB for _ in range(12)), timeout=30)
    assert (reply.status_code, reply.json()["error"]["code"]) == (413, "body_too_large")


def test_a_file_may_be_larger_than_a_json_body_and_comes_back_whole(api, session):
    data = bytes(range(256)) * (12 * MIB // 256)
    assert api.http.put(f"sessions/{session['id']}/files/big.bin", content=data).status_code == 201
    assert api.http.get(f"sessions/{session['id']}/files/big.bin").content == data


def test_guessing_a_password_is_stopped(make_site):
    site = make_site(AGENTSITE_MAX_SIGN_IN_ATTEMPTS="2")
    with httpx2.Client(base_url=site.url, trust_env=False) as http:
        form = {"csrfmiddlewaretoken": http.get("/accounts/login/").cookies["csrftoken"], "username": "ada"}
        pages = [http.post("/accounts/login/", data=form | {"password": unique()}).text for _ in range(3)]
    assert ["Too many attempts" in page for page in pages] == [False, False, True]
