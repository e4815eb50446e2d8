"""Filling the tables that only a browser reaches."""

import html
import json
import re
from pathlib import Path
from uuid import uuid4

import httpx2

from tests.agentsite.api.people import submit
from tests.runs_app.mcp import servers
from tests.support.probes import Probe
from tests.support.scripts import call, script
from tests.upkeep.database import sql

UPLOAD = ("later.txt", b"Sent while the session was busy.")


def add_a_group(site, browser):
    """Through the admin, which also leaves a line in its log."""
    (review,) = sql(site, "SELECT id FROM auth_permission WHERE codename = 'review_session'")
    assert submit(browser, "/admin/auth/group/add/", name="Reviewers", permissions=review).is_redirect
    for table, column, value in (("groups", "group_id", 1), ("user_permissions", "permission_id", review)):
        bob = f"SELECT id, {value} FROM auth_user WHERE username = 'bob'"
        sql(site, f"INSERT INTO auth_user_{table} (user_id, {column}) {bob}")


def send_forms(browser):
    assert submit(browser, "/settings/memories/new/", text="Drinks tea.", submission=str(uuid4())).is_redirect
    assert submit(browser, "/accounts/profile/", email="ada@example.com", waiting="on").is_redirect


def sign_in_to_a_tool_server(site, browser):
    with servers.HttpServer(Path(servers.__file__).with_name("oauth_server.py"), site.folder) as server:
        site.api.post("tool-servers/", name="guarded", oauth=True, **server.fields)
        (key,) = sql(site, "SELECT id FROM runs_app_toolserver WHERE name = 'guarded'")
        offer = submit(browser, f"/settings/tool-servers/{key}/sign-in/").text
        link = html.unescape(re.search(rf'href="({re.escape(server.root)}/[^"]+)"', offer)[1])
        assert "Signed in to guarded." in browser.get(link, follow_redirects=True).text


def sign_on(site, issuer):
    with issuer.serving(site.url), httpx2.Client(base_url=site.url, trust_env=False) as browser:
        subject = issuer.person("a-subject", preferred_username="cleo")
        browser.get(issuer.answer(browser.get("/accounts/sso/").headers["location"], subject))
    assert site.api.get("users/cleo/")["signed_in_at"]


def queue_an_upload(api, browser):
    """Return a run that waits for approval. The input behind it has a file that is in no workspace yet."""
    run = api.ask(session := api.new_session(), script(call("ask_always", probe=Probe()), "Approved."))
    form = {"input": "Read this.", "on_busy": "queue", "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
    name, content = UPLOAD
    form |= {"head": api.session(session)["head"], "manifest": json.dumps([[name, len(content)]])}
    browser.post(f"/sessions/{session['id']}/send/", data=form, files={"data": UPLOAD}).raise_for_status()
    return run["id"]
