import asyncio
import gzip

import pytest

from runs_app.builtin_tools.web import fetch_url
from runs_app.tools import ToolError
from tests.runs_app.tools import samples
from tests.support.scripts import call, script


@pytest.fixture(autouse=True)
def _allow_the_server(settings):
    settings.AGENTSITE_ALLOWED_PRIVATE_HOSTS = ["127.0.0.1"]


def fetch(url):
    return asyncio.run(fetch_url(url))


def test_a_page_becomes_markdown_with_whole_links(server):
    html = b"<!doctype html><head><title>T</title><script>x()</script><h1>Hi</h1><p>See <a href='/a_b'>a_b</a>.</p>"
    expected = f"Title: T\n\n# Hi\n\nSee [a_b](http://127.0.0.1:{server.server_port}/a_b)."
    assert fetch(server.page(html, Content_Type="text/html")) == expected


@pytest.mark.parametrize(
    ("body", "kind", "text"),
    [
        ('{"a":  "<b>é</b>"}'.encode(), "application/json", '{"a":  "<b>é</b>"}'),
        ("привет".encode("koi8-r"), "text/plain; charset=koi8-r", "привет"),
        ("<meta charset=shift_jis><p>日本語".encode("shift_jis"), "text/html", "日本語"),
        ("Zoë;5 €".encode("cp1252"), "text/csv", "Zoë;5 €"),
        ("wide".encode("utf-16"), "text/plain", "wide"),
        ("é".encode(), "text/plain; charset=nonsense", "é"),
        (b"<div>" * 1500 + b"deep", "text/html", "deep"),
        (b"", "text/plain", "The response holds no text."),
    ],
    ids=range(8),
)
def test_text_is_decoded(server, body, kind, text):
    assert fetch(server.page(body, Content_Type=kind)) == text


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        ({"body": b"ID3", "Content_Type": "audio/mpeg"}, r"binary data \(audio/mpeg\)"),
        ({"body": b"%PDF-1.7", "Content_Type": "application/pdf"}, "cannot be read as a PDF file"),
        ({"body": bytes(range(256))}, "binary data"),
        ({"body": b"No such thing", "status": 404}, "404 Not Found.\n\nNo such thing"),
        ({"body": b"a" * 2000}, "limit of 1,000 bytes"),
        ({"body": gzip.compress(b"a" * 500_000), "Content_Encoding": "gzip"}, "limit of 1,000 bytes"),
        ({"body": b"not gzip", "Content_Encoding": "gzip"}, "could not be fetched"),
        ({"status": 302, "Location": "/0"}, "more than 5 times"),
        ({"status": 302, "Location": "file:///nothing"}, "something other than an http"),
    ],
)
def test_a_failure_names_its_cause(server, settings, page, reason):
    settings.AGENTSITE_FETCH_BYTES = 1000
    with pytest.raises(ToolError, match=reason):
        fetch(server.page(**page))


def test_images_and_pdfs_come_as_files_and_office_files_as_text_whatever_their_stated_type(server):
    for data in (samples.picture(), samples.pdf("Total 42")):
        assert fetch(server.page(data, Content_Type="application/octet-stream")).data == data
    assert fetch(server.page(samples.word("Grüße"), Content_Type="application/zip")) == "Grüße\n"


def test_five_redirects_are_followed(server):
    url = server.page(b"there")
    for _ in range(5):
        url = server.page(status=302, Location=url)
    assert fetch(url) == "there"


def test_a_response_that_never_ends_is_given_up(server, settings):
    settings.AGENTSITE_FETCH_SECONDS = 0.2
    with pytest.raises(ToolError, match=r"limit of 0\.2 s"):
        fetch(server.page(None))


def test_an_agent_is_refused_a_private_address_by_default(api, server):
    session = api.new_session(agent=api.new_agent(tools=["fetch_url"]))
    api.ask(session, script(call("fetch_url", url=server.page(b"secret"))))
    assert "127.0.0.1 is refused" in api.texts(session, "tool")[0]
    assert server.requests == []
