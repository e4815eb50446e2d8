"""What holds before a request reaches Django, and after its response has left it."""

import json
import socket

import httpx2
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from agentsite.conf import app_settings
from tests.support.probes import unique

MIB = 2**20
ARCHIVE = app_settings.max_archive_bytes
LARGE = {
    "PUT /api/v1/sessions/any/files/a.bin": 500 * MIB,
    "POST /api/v1/sessions/any/files/": ARCHIVE,
    "POST /api/v1/sessions/import/": 4096 * MIB,
    "POST /import/": 4096 * MIB,
    "POST /sessions/any/workspace/upload/": ARCHIVE + 8 * MIB,
}
ORDINARY = ("POST /api/v1/sessions/", "POST /anything/import/", "POST /upload/", "GET /import/")


def announce(site, line, length, headers):
    """The status and the error that answer a request's head alone."""
    fields = "".join(f"{name}: {value}\r\n" for name, value in (headers | {"Content-Length": length}).items())
    with socket.create_connection(("127.0.0.1", site.port), 20) as connection:
        connection.sendall(f"{line} HTTP/1.1\r\nHost: localhost\r\n{fields}\r\n".encode())
        head, _, body = connection.recv(4096).partition(b"\r\n\r\n")
    return int(head.split()[1]), json.loads(body)["error"]


def test_a_body_that_is_too_large_is_refused_before_it_is_sent(site, api):
    for line, limit in (LARGE | dict.fromkeys(ORDINARY, 10 * MIB)).items():
        error = {"code": "body_too_large", "message": f"The body is larger than {limit:,} bytes."}
        assert announce(site, line, limit + 1, api.authorization) == (413, error), line
    assert announce(site, "POST /import/", MIB, api.authorization | {"Upgrade": "websocket"})[0] == 413


@pytest.mark.parametrize("headers", [{}, {"Authorization": "Bearer wrong"}, {"Cookie": "agentsite_session=wrongwrong"}])
def test_a_stranger_may_send_no_more_than_an_ordinary_body(site, headers):
    for line in LARGE:
        assert announce(site, line, 10 * MIB + 1, headers)[0] == 401, line
    with socket.create_connection(("127.0.0.1", site.port), 20) as connection:
        connection.sendall(b"POST /import/ HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n")
        connection.sendall(b"%x\r\n%b" % (100 * MIB, bytes(11 * MIB)))
        assert connection.recv(4096).startswith(b"HTTP/1.1 401")


def test_a_body_in_chunks_is_read_like_any_other(api, session):
    pieces = iter([b'{"title": ', b'"In pieces"}'])
    made = api.request("POST", "sessions/", content=pieces, headers={"Content-Type": "application/json"})
    assert made.json()["title"] == "In pieces"
    stored = api.request("PUT", f"sessions/{session['id']}/files/big.bin", content=(bytes(MIB) for _ in range(12)))
    assert stored.json()["size"] == 12 * MIB


def test_a_browser_may_upload_more_than_an_ordinary_body(site, api, session):
    with site.new_browser("ada") as browser:
        browser.post(
            f"/sessions/{session['id']}/workspace/upload/",
            data={"manifest": json.dumps([["big.bin", 12 * MIB]]), "csrfmiddlewaretoken": browser.cookies["csrftoken"]},
            files={"data": bytes(12 * MIB)},
            timeout=30,
        ).raise_for_status()
    assert [file["size"] for file in api.rows(f"sessions/{session['id']}/files/")] == [12 * MIB]


def test_a_websocket_message_of_over_a_mebibyte_closes_the_socket(site, api, session):
    url = f"ws://127.0.0.1:{site.port}/ws/v1/sessions/{session['id']}/"
    with connect(url, additional_headers=api.authorization, proxy=None) as client:
        client.recv(20)
        with pytest.raises(ConnectionClosed):  # noqa: PT012 - either line may be the first to notice
            client.send(bytes(MIB + 1))
            client.recv(20)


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
