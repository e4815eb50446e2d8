import json
import re
import subprocess
import sys
from functools import partial

import pytest
from playwright.sync_api import expect

from tests.support.scripts import call, script


@pytest.fixture(scope="module")
def schema(site):
    logged = len(site.log)
    document = site.http.get("/api/schema/", params={"format": "json"}).json()
    assert not re.search(r"(Warning|Error) \[", site.log[logged:])
    return document


def test_the_schema_describes_the_fields_that_the_lists_answer_with(api, session, schema):
    def resolved(part):
        return schema["components"]["schemas"][part["$ref"].rpartition("/")[2]]

    api.ask(session, script(call("put_file", path="a.txt", text="A")))
    own = [f"sessions/{{id}}/{kind}/" for kind in ("messages", "runs", "turns", "snapshots", "events", "files")]
    for path in ("models/", "agents/", "sessions/", "runs/", "tool-calls/", *own):
        page = schema["paths"][f"/api/v1/{path}"]["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        row = resolved(resolved(page)["properties"]["results"]["items"])
        assert row["properties"].keys() == api.get(path.format(**session))["results"][0].keys(), path


def test_the_schema_describes_sending_an_input(schema):
    send = schema["paths"]["/api/v1/sessions/{id}/runs/"]["post"]
    assert {"200", "202", "400", "409"} <= send["responses"].keys()
    assert "Idempotency-Key" in [parameter["name"] for parameter in send["parameters"]]
    assert {"bearer": []} in send["security"]


def test_the_docs_page_works_with_nothing_from_another_host(site, open_page):
    page, urls = open_page(site, username=None), []
    page.on("request", lambda request: urls.append(request.url))
    page.goto("/api/docs/")
    page.get_by_placeholder("Filter by tag").fill("sessions")  # Of so many routes it draws only those in view.
    page.locator("#operations-sessions-sessions_fork_create .opblock-summary-control").dispatch_event("click")
    expect(page.get_by_text("Nothing is copied.")).to_be_visible()
    assert [url for url in urls if not url.startswith((site.url, "data:"))] == []


USE_THE_CLIENT = """
import sys
from client import AuthenticatedClient
from client.api.models import models_list
from client.api.runs import runs_retrieve
from client.api.sessions import sessions_create, sessions_runs_create
from client.models import RunRequest, SessionRequest

site = AuthenticatedClient(*sys.argv[1:], httpx_args={"trust_env": False})
session = sessions_create.sync(client=site, body=SessionRequest(title="Generated"))
run = sessions_runs_create.sync(session.id, client=site, body=RunRequest(input_="Hello"))
print(models_list.sync(client=site).results[0].name, runs_retrieve.sync(run.id, client=site, wait=30).output)
"""


@pytest.mark.slow
def test_a_generated_client_lacks_nothing_and_works(site, api, schema, tmp_path):
    (tmp_path / "schema.json").write_text(json.dumps(schema))
    (tmp_path / "config.yaml").write_text("post_hooks: []")
    options = ["--path", "schema.json", "--config", "config.yaml", "--meta", "none", "--output-path", "client"]
    run = partial(subprocess.run, cwd=tmp_path, capture_output=True, text=True)
    generated = run([sys.executable, "-m", "openapi_python_client", "generate", *options, "--fail-on-warning"])
    assert generated.returncode == 0, generated.stdout + generated.stderr
    used = run([sys.executable, "-c", USE_THE_CLIENT, site.url, api.token])
    assert used.stdout.split() == ["chat", "ok"], used.stderr
