"""The services of compose.yaml as plain processes: its commands, variables and health checks, on loopback ports."""

import json
import re
import signal
import subprocess
import tomllib

import pytest
import yaml
from django.conf import settings

from tests.agentsite.ops.deployed import METRICS_TOKEN, log_lines, scrape
from tests.support.processes import CHECKOUT, Process, free_port
from tests.support.scripts import call, script
from tests.support.site import Site
from tests.support.waiting import wait_until

DOT_ENV = {
    "AGENTSITE_SECRET_KEY": "0a1b2c3d" * 8,
    "POSTGRES_PASSWORD": "for-postgres",
    "REDIS_PASSWORD": "for-redis",
    "AGENTSITE_METRICS_TOKEN": METRICS_TOKEN,
}


def services(changes):
    text = (CHECKOUT / "compose.yaml").read_text()
    text = re.sub(r"\$\{(\w+):(?:-(.*?)|\?.*?)\}", lambda found: found[2] or DOT_ENV[found[1]], text)
    for old, new in changes.items():
        text = text.replace(old, str(new))
    return yaml.safe_load(text)["services"]


def is_healthy(port):
    check = re.search(r"HEALTHCHECK .*\n +CMD (.*)", (CHECKOUT / "Dockerfile").read_text())[1]
    return subprocess.run(json.loads(check.replace("8000", str(port))), capture_output=True).returncode == 0


@pytest.mark.postgres
@pytest.mark.redis
def test_the_services_make_a_site_that_reports_outages_and_drains(tmp_path, cluster_template, model_server, probe):
    postgres, redis_port, worker_port = cluster_template.postgres, free_port(), free_port()
    if not postgres.process.alive:
        postgres.start()
    with Site(tmp_path, model_server, postgres, cluster_template) as site:
        postgres.sql(f"CREATE ROLE {site.database} LOGIN SUPERUSER")
        places = {
            "postgres://agentsite": f"postgres://{site.database}",
            "postgres:5432/agentsite": f"127.0.0.1:{postgres.port}/{site.database}",
            "@redis:": "@127.0.0.1:",
            "6379": redis_port,
            "0.0.0.0": "127.0.0.1",
        }
        redis = services(places)["redis"]
        command = [*redis["command"], "--bind", "127.0.0.1"]
        site.processes.append(broker := Process(command, tmp_path / "redis.log", cwd=tmp_path))
        options = {"env": site.env | redis["environment"], "capture_output": True}
        broker.wait_ready(lambda: subprocess.run(redis["healthcheck"]["test"][1:], **options).returncode == 0)

        def start(name, port):
            service = services(places | {"8000": port})[name]
            home = {"AGENTSITE_HOME": str(tmp_path / name), "AGENTSITE_LEASE_SECONDS": ""}
            return site.spawn(*service["command"][1:], **DOT_ENV | home | service["environment"])

        def readiness(port):
            response = site.http.get(f"http://127.0.0.1:{port}/readyz")
            return response.status_code, response.json()

        web, worker = start("web", site.port), start("worker", worker_port)
        web.wait_ready(lambda: is_healthy(site.port))
        worker.wait_ready(lambda: is_healthy(worker_port) and "worker is ready" in worker.log)
        whole = {"status": "ok", "database": "ok", "redis": "ok"}
        assert (readiness(site.port), readiness(worker_port)) == ((200, whole), (200, whole | {"worker": "ok"}))
        assert scrape(site.http, f"http://127.0.0.1:{worker_port}/metrics")["workers",] == 1
        assert log_lines(web) == log_lines(worker) == []

        postgres.stop()
        down = whole | {"status": "unavailable", "database": "unreachable"}
        for port in (site.port, worker_port):
            wait_until(lambda port=port: readiness(port) == (503, down))
            assert site.http.get(f"http://127.0.0.1:{port}/healthz").is_success
        assert site.http.get("/metrics", headers={"Authorization": f"Bearer {METRICS_TOKEN}"}).status_code == 503
        postgres.start()
        wait_until(lambda: is_healthy(site.port) and site.api.request("GET", "models/").is_success)

        site.api.new_agent(name="tester", model=site.new_model(locked=True), tools=["unsafe"])
        run = site.api.send(site.api.new_session(), script(call("unsafe", probe=probe, block=True)))
        probe.wait_reached()
        broker.kill()
        wait_until(lambda: readiness(site.port) == (200, whole | {"status": "degraded", "redis": "unreachable"}))

        worker.signal(signal.SIGTERM)
        wait_until(lambda: readiness(worker_port)[1].get("worker") == "stopping")
        assert not is_healthy(worker_port)
        probe.open()
        assert worker.wait() == 0
        assert [made["status"] for made in site.api.tool_calls(run)] == ["succeeded"]
        assert web.terminate() == 0
        assert run["id"] in [line.get("run_id") for line in log_lines(web) + log_lines(worker)]
        assert [secret for secret in DOT_ENV.values() if secret in web.log + worker.log] == []


def test_a_stopping_container_is_given_time_to_drain():
    assert int(services({})["worker"]["stop_grace_period"].removesuffix("s")) >= settings.AGENTSITE_GRACE_SECONDS + 15


def test_the_image_is_built_from_all_that_the_wheel_holds():
    wheel = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    let_in = re.findall(r"^!(.+)", (CHECKOUT / ".dockerignore").read_text(), re.MULTILINE)
    assert set(wheel["packages"]) <= set(let_in)
