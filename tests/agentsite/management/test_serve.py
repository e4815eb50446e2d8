import re
import socket

import httpx2
import pytest

from tests.support.waiting import wait_until


def test_the_first_start_prints_a_link_that_signs_the_admin_in_once(make_site):
    site = make_site(blank=True)
    link = wait_until(lambda: re.search(r"http://\S+/accounts/link/\S+", site.log))[0]
    for expected in (200, 401):
        with httpx2.Client(base_url=site.url, trust_env=False) as browser:
            assert browser.get(link).is_redirect
            assert browser.get("/api/v1/sessions/?all=true").status_code == expected
    assert (site.home / "secret_key").stat().st_mode & 0o077 == 0
    assert site.http.get("/static/admin/css/base.css").status_code == 200
    assert "DEBUG" not in site.http.get("/no/such/page/").text
    assert site.server.terminate() == 0
    assert "Traceback" not in site.log


def test_a_port_in_use_is_named(make_site):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        server = make_site(serve=False).spawn("serve", "--port", port)
        assert server.wait() == 1
    assert str(port) in server.log
    assert "--port" in server.log
    assert "Traceback" not in server.log
    assert "is running at" not in server.log


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("AGENTSITE_LEASE_SECONDS", "soon"),
        ("AGENTSITE_MAX_STREAMS", "0"),
        ("DATABASE_URL", "mysql://user:hunter2@db/site"),
        ("DATABASE_URL", "postgres://user:hunter2@db:port/site"),
        ("REDIS_URL", "redis:6379"),
        ("REDIS_URL", "redis://cache:port"),
        ("AGENTSITE_URL", "agents.example"),
        ("AGENTSITE_MODULES", "no_such_module"),
    ],
)
def test_a_bad_variable_is_named_without_a_traceback(make_site, variable, value):
    command = make_site(serve=False, **{variable: value}).spawn("check")
    assert command.wait() == 1
    assert variable in command.log
    assert "Traceback" not in command.log
    assert "hunter2" not in command.log


def test_a_worker_without_redis_says_what_it_needs(make_site):
    worker = make_site(serve=False).worker()
    assert worker.wait() == 1
    assert "REDIS_URL" in worker.log
