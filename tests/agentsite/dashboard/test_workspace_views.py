import html
import io
import json
import re
import zipfile

import pytest
from django.contrib.auth.models import User

from runs_app.actions import sessions, workspaces
from sessions_app import blobs, files
from sessions_app.files import Content
from sessions_app.models import Session
from tests.agentsite.dashboard.rows import client_of, first_session, png, queries

pytestmark = [pytest.mark.django_db, pytest.mark.filterwarnings("ignore:No directory at")]

PAGES = ("", "view/?path=a", "download/?path=a", "zip/", "diff/")


@pytest.fixture
def own():
    return first_session()


@pytest.fixture
def client(own):
    return client_of(own.owner)


@pytest.fixture
def base(own):
    return f"/sessions/{own.id}/workspace/"


def test_thousands_of_files_take_as_many_queries_as_one_and_a_bounded_page(client, own, base):
    for data in (b"old", b"new"):
        workspaces.put_files(own.id, {"a": Content(data)})
    urls = [f"/sessions/{own.id}/", base, f"{base}diff/", f"{base}view/?path=a"]
    little = [queries(client, url) for url in urls]
    workspaces.put_files(own.id, {f"f{number}": Content(b"same") for number in range(3000)})
    assert all(queries(client, url) <= few for url, few in zip(urls, little, strict=True))
    assert "Show more (2,801 left)" in client.get(base).text
    assert "2,960 more files" in client.get(f"{base}diff/").text


def test_every_changed_file_can_be_reached_and_a_diff_is_the_shortest(client, own, base):
    lines = [f"line {number % 7}\n" for number in range(1200)]
    for first, last in (("a", "b"), ("c", "d")):
        many = {f"f{number:02}": Content(first.encode()) for number in range(45)}
        workspaces.put_files(own.id, many | {"long": Content("".join([f"{first}\n", *lines, f"{last}\n"]).encode())})
    more = re.search(r'hx-get="([^"]*past=[^"]*)"', client.get(f"{base}diff/").text)[1]
    rest = client.get(html.unescape(more)).text
    assert re.findall(r">(f\d+|long)</a>", rest) == ["f40", "f41", "f42", "f43", "f44", "long"]
    assert re.findall("<del>(.*?)</del>", rest.partition(">long<")[2]) == ["a", "b"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_a_file_as_excel_saves_it_is_shown_and_compared(client, own, base, encoding):
    workspaces.put_files(own.id, {"a.csv": Content("name\r\nZoë\r\n".encode(encoding))})
    assert all("Zoë" in client.get(base + page).text for page in ("view/?path=a.csv", "diff/"))


def test_only_what_is_an_image_by_its_content_is_served_for_showing(client, own, base):
    workspaces.put_files(
        own.id, {"a.txt": Content(png()), "b.png": Content(b"<svg xmlns='http://www.w3.org/2000/svg'/>")}
    )
    shown = client.get(f"{base}image/?path=a.txt")
    assert (shown["Content-Type"], "sandbox" in shown["Content-Security-Policy"]) == ("image/png", True)
    assert client.get(f"{base}image/?path=b.png").status_code == 415
    assert client.get(f"{base}image/?path=a.txt&attached={blobs.digest(png())}").status_code == 404


def test_a_stale_page_does_not_delete_a_folder_that_has_changed(client, own, base):
    workspaces.put_files(own.id, {"d/a": Content(b"a")})
    shown = json.loads(re.search("hx-vals='(.*?)'", client.get(base).text)[1])
    workspaces.put_files(own.id, {"d/new": Content(b"b")})
    response = client.post(f"{base}delete/", shown)
    assert (response.status_code, "d has changed" in response.text) == (409, True)
    assert len(files.listing(Session.objects.get().head.files_id)) == 2


def test_downloads_keep_bytes_and_the_executable_bit_and_are_never_active(client, own, base):
    contents = {"run.sh": Content(b"\xff\0", True), "é/a&b #1.html": Content(b"<script>alert(1)</script>")}
    workspaces.put_files(own.id, contents)
    single, whole = client.get(f"{base}download/", {"path": "é/a&b #1.html"}), client.get(f"{base}zip/")
    for response in (single, whole):
        assert response["Content-Disposition"].startswith("attachment")
        assert "sandbox" in response["Content-Security-Policy"]
    assert (single["Content-Type"], single.getvalue()) == ("application/octet-stream", b"<script>alert(1)</script>")
    assert "<script" not in client.get(f"{base}view/", {"path": "é/a&b #1.html"}).text
    archive = zipfile.ZipFile(io.BytesIO(whole.getvalue()))
    assert {name: archive.read(name) for name in archive.namelist()} == {p: c.data for p, c in contents.items()}
    assert [entry.external_attr >> 16 & 0o777 for entry in archive.infolist()] == [0o755, 0o644]


def test_huge_and_binary_files_are_named_but_not_drawn(client, own, base):
    workspaces.put_files(own.id, {"huge": Content(b"line\n" * 200_000), "binary": Content(b"\0\1", True)})
    diff = client.get(f"{base}diff/").text
    assert all(words in diff for words in ("Too large", "Not text", "Executable"))
    assert "Only the start is shown" in client.get(f"{base}view/?path=huge").text
    assert "not a text file" in client.get(f"{base}view/?path=binary").text


@pytest.mark.parametrize(
    ("manifest", "cause"),
    [([["a", 1], ["../b", 1]], "leaves the workspace"), ([["a", 5]], "incomplete"), ([], "no file"), (7, "readable")],
)
def test_a_bad_upload_names_its_cause_and_stores_nothing(client, base, manifest, cause):
    response = client.post(f"{base}upload/", {"manifest": json.dumps(manifest), "data": io.BytesIO(b"ab")})
    assert (response.status_code, cause in response.text) == (400, True)
    assert files.listing(Session.objects.get().head.files_id) == {}


def test_files_are_read_only_through_a_session_that_holds_them(client, own, base):
    snapshot = workspaces.put_files(own.id, {"a": Content(b"a")})
    assert {client.get(base + page).status_code for page in PAGES} == {200}
    other = User.objects.create(username="other")
    outsider, theirs = client_of(other), sessions.create(other, "web")
    assert {outsider.get(base + page).status_code for page in PAGES} == {404}
    assert outsider.get(f"/sessions/{theirs.id}/workspace/zip/?snapshot={snapshot.id}").status_code == 404
    assert client.get(f"{base}view/?path=%00&snapshot=%00").status_code == 404
