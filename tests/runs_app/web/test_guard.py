"""Only the test's own server is ever the target of a request. Other addresses are just classified."""

import asyncio
import socket
from ipaddress import ip_address

import pytest
from aiohttp.abc import AbstractResolver

from runs_app.web import guard


class FakeResolver(AbstractResolver):
    def __init__(self):
        self.asked = []

    async def resolve(self, host, port=0, family=socket.AF_INET):
        self.asked.append(host)
        return [{"hostname": host, "host": "127.0.0.1", "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}]

    async def close(self):
        pass


def get(url, resolver=None):
    async def request():
        async with guard.session(resolver=resolver or FakeResolver()) as client, client.get(url) as response:
            return await response.text()

    return asyncio.run(request())


@pytest.mark.parametrize(
    "address",
    [
        *("0.0.0.0", "10.1.2.3", "100.64.0.1", "127.0.0.1", "169.254.1.1", "172.16.0.1", "192.168.0.1", "192.0.0.99"),
        *("198.18.0.1", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1%eth0", "fc00::1", "fec0::1", "ff0e::1"),
        *("::ffff:10.0.0.1", "::ffff:8.8.8.8", "::10.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::", "2001::1"),
    ],
)
def test_an_address_is_not_public(address):
    assert not guard.is_public(ip_address(address))


@pytest.mark.parametrize("address", ["8.8.8.8", "172.32.0.1", "2606:4700::1111", "64:ff9b::8.8.8.8"])
def test_an_address_is_public(address):
    assert guard.is_public(ip_address(address))


@pytest.mark.parametrize(
    "url",
    [
        *(
            "",
            "example.com",
            "file:///a",
            "ftp://example.com",
            "http://",
            "http://[::1",
            "http://a:99999",
            "http://a..b",
        ),
        *("http://LOCALHOST.", "http://a.localhost", "http://127.1", "http://0x7f000001", "http://2130706433"),
        *("http://[::ffff:127.0.0.1]", "http://example.com@10.0.0.1", "http://999.1.1.1"),
    ],
)
def test_a_url_is_refused_without_dns(url):
    with pytest.raises(guard.Refused):
        guard.check_url(url)


def test_names_and_exempt_networks_pass_without_dns(settings):
    settings.AGENTSITE_ALLOWED_PRIVATE_HOSTS = ["10.0.0.0/8", "LocalHost", "[::1]"]
    for url in ("https://hooks.invalid/a", "http://10.1.2.3/a", "http://localhost:1/a", "http://[::1]/a"):
        assert str(guard.check_url(url)) == url


@pytest.mark.parametrize("host", ["127.0.0.1", "inside.test"])
def test_a_private_host_is_refused_directly_and_after_a_redirect(server, settings, host):
    settings.AGENTSITE_ALLOWED_PRIVATE_HOSTS = ["allowed.test"]
    private = server.page(b"secret", host=host)
    for url in (private, server.page(status=302, host="allowed.test", Location=private)):
        with pytest.raises(guard.Refused, match=f"{host} is refused"):
            get(url)
    assert [request["Host"].split(":")[0] for request in server.requests] == ["allowed.test"]


def test_the_connection_goes_to_the_one_answer_that_was_checked(server, settings):
    settings.AGENTSITE_ALLOWED_PRIVATE_HOSTS = ["127.0.0.1/32"]
    resolver = FakeResolver()
    assert get(server.page(b"hello", host="named.test"), resolver) == "hello"
    assert resolver.asked == ["named.test"]


def test_the_environment_gives_no_proxy_and_no_credentials(server, settings, monkeypatch, tmp_path):
    settings.AGENTSITE_ALLOWED_PRIVATE_HOSTS = ["named.test"]
    (tmp_path / "netrc").write_text("machine named.test login ada password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{server.server_port}")
    assert get(server.page(b"direct", host="named.test")) == "direct"
    assert "Authorization" not in server.requests[0]
