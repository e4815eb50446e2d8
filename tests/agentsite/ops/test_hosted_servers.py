"""Redis over TLS and PostgreSQL behind PgBouncer, as hosted services offer them."""

import os
import subprocess

import pytest

from tests.support.processes import Process, free_port
from tests.support.requirements import pgbouncer
from tests.support.scripts import call, script
from tests.support.waiting import wait_until

PGBOUNCER = """
[databases]
{database} = host=127.0.0.1 port={server_port} user=postgres
[pgbouncer]
pool_mode = {mode}
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
"""


@pytest.fixture
def tls_redis(tmp_path):
    """The port of a Redis whose certificate is self-signed for localhost, and that certificate."""
    port, key, certificate = free_port(), tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", key, "-out", certificate]
    subprocess.run([*request, "-subj", "/CN=test", "-addext", "subjectAltName=DNS:localhost"], check=True)
    tls = ["--tls-port", port, "--tls-key-file", key, "--tls-cert-file", certificate, "--tls-auth-clients", "no"]
    server = Process(["redis-server", "--bind", "127.0.0.1", "--port", 0, "--save", "", *tls], tmp_path / "redis.log")
    server.wait_ready(lambda: "ready to accept connections" in server.log.lower())
    yield port, certificate
    server.kill()


@pytest.mark.redis
@pytest.mark.parametrize(
    ("address", "state"),
    [
        ("localhost:{port}/0", "unreachable"),
        ("127.0.0.1:{port}/0?ssl_ca_certs={certificate}", "unreachable"),
        ("localhost:{port}/0?ssl_ca_certs={certificate}", "ok"),
    ],
)
def test_the_certificate_of_redis_and_its_name_are_checked(make_site, tls_redis, address, state):
    port, certificate = tls_redis
    url = f"rediss://{address}".format(port=port, certificate=certificate)
    site = make_site("--no-worker", furnish=False, REDIS_URL=url)
    assert site.http.get("/readyz").json()["redis"] == state
    assert "insecure" not in site.log


@pytest.mark.slow
@pytest.mark.pgbouncer
@pytest.mark.postgres
@pytest.mark.parametrize("mode", ["session", "transaction"])
def test_a_site_migrates_and_works_through_pgbouncer(make_site, cluster_template, probe, mode):
    postgres, port = cluster_template.postgres, free_port()
    if not postgres.process.alive:
        postgres.start()
    database, settings = postgres.create_database(), postgres.folder / f"pgbouncer-{mode}.ini"
    settings.write_text(PGBOUNCER.format(database=database, server_port=postgres.port, mode=mode, port=port))
    site = make_site(blank=True, serve=False, DATABASE_URL=f"postgres://postgres@127.0.0.1:{port}/{database}")
    owner = ["--user", "postgres"] if os.geteuid() == 0 else []
    site.processes.append(pooler := Process([pgbouncer(), *owner, settings], site.folder / "pgbouncer.log"))
    wait_until(lambda: "process up" in pooler.log)
    site.serve()
    site.furnish()
    run = site.api.ask(session := site.api.new_session(), script(call("transactional", probe=probe), "Done."))
    assert (run["output"], [made["status"] for made in site.api.tool_calls(run)]) == ("Done.", ["succeeded"])
    assert site.api.request("GET", f"sessions/{session['id']}/export/").text.count("Done.") > 1
    assert "Traceback" not in site.log
