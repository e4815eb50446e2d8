"""Agentsite is configured, extended and mounted as Django apps are."""

import re
import sys
from pathlib import Path

import pytest
from django.core import checks
from django.db import connection
from playwright.sync_api import expect

from agentsite.auth import accounts
from tests.agentsite import projects
from tests.agentsite.dashboard.pages import answers, button, send
from tests.support.client import Api
from tests.support.model_server import KEY
from tests.support.processes import CHECKOUT, Process
from tests.support.scripts import call, script
from tests.support.site import PASSWORD


@pytest.mark.parametrize("how", ["variable", "flag"])
def test_a_tool_writes_to_a_table_of_its_own_app(make_site, how):
    site = make_site(serve=False)
    projects.write(site.folder, projects.SHOP | {"my_settings.py": projects.OWN_SETTINGS})
    flags = ["--settings", "my_settings", "--pythonpath", site.folder] if how == "flag" else []
    if how == "variable":
        site.env["DJANGO_SETTINGS_MODULE"] = "my_settings"
        site.env["PYTHONPATH"] += f":{site.folder}"
    site.command("makemigrations", "shop", *flags)
    site.serve(*flags)
    site.furnish()
    run = site.api.ask(site.api.new_session(agent=site.api.new_agent(tools=["order"])), script(call("order")))
    assert [made["result"] for made in site.api.tool_calls(run)] == ["1"]


def test_settings_that_are_not_there_are_named(make_site):
    process = make_site(serve=False).spawn("serve", DJANGO_SETTINGS_MODULE="nowhere.settings")
    assert process.wait() == 1
    assert process.log.startswith("agentsite: The settings cannot be imported: No module named 'nowhere'.")


@pytest.mark.slow
@pytest.mark.redis
@pytest.mark.parametrize("server", ["serve", "daphne"])
def test_the_apps_work_under_a_prefix_in_another_project(make_site, open_page, model_server, request, server):
    site = make_site(blank=True, serve=False)
    projects.mount(site)
    token = site.command("token", "ada", "--staff", "--password", PASSWORD).split()[-1]
    if server == "serve":
        site.serve()
    else:
        site.env["REDIS_URL"] = request.getfixturevalue("redis").url
        daphne = [Path(sys.executable).with_name("daphne"), "--port", site.port, "host.asgi:application"]
        site.processes.append(process := Process(daphne, site.folder / "daphne.log", env=site.env))
        site.worker()
        process.wait_ready(lambda: site.http.get("/admin/login/").is_success)
    api = site.clients["ada"] = Api(f"{site.url}/agents", "ada", token)
    fields = {"model_id": "scripted", "base_url": model_server.base_url("openai-compatible"), "api_key": KEY}
    api.post("models/", name="chat", provider="openai-compatible", **fields)
    session = api.post("sessions/", title="Mounted")
    assert api.ask(session, script(call("write_file", path="a.txt", content="A"), "Written."))["output"] == "Written."
    assert site.http.get("/agents/api/v1/sessions/").json()["error"]["code"] == "not_authenticated"
    assert "/agents/api/v1/sessions/" in site.http.get("/agents/api/schema/?format=json").json()["paths"]
    if server == "serve":
        large = [site.http.post(path, content=b"x" * 11 * 2**20) for path in ("/admin/login/", "/agents/inbox/")]
        assert [answer.status_code for answer in large] == [403, 413]
    assert "Content-Security-Policy" not in site.http.get("/admin/login/").headers

    page, requested = open_page(site, None), []
    page.on("request", lambda made: requested.append(made.url.removeprefix(site.url)))
    page.goto("/agents/")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    button(page, "Sign in").click()
    page.get_by_role("link", name="Mounted").click()
    expect(page.get_by_role("link", name="Download zip")).to_be_visible()  # Its scripts have loaded.
    send(page, script("Live."))
    expect(answers(page).last).to_have_text("Live.")
    links = set()
    for path in ("", "inbox/", "overview/", "settings/users/", "models/", "api/docs/", f"sessions/{session['id']}/"):
        assert page.goto(f"/agents/{path}").ok
        links.update(page.eval_on_selector_all("a[href^='/']", "links => links.map(link => link.pathname)"))
    assert [path for path in {*requested, *links} if not re.match("/(agents|static|admin)/|data:", path)] == []
    assert "Traceback" not in site.log


def test_no_admin_is_made_in_a_project_that_mounts_the_apps(db, settings, django_user_model):
    settings.AGENTSITE_STANDALONE = False
    assert (accounts.admin_without_password(), django_user_model.objects.count()) == (None, 0)


def test_a_project_is_told_what_it_lacks(settings, monkeypatch):
    monkeypatch.setitem(connection.settings_dict, "OPTIONS", {})
    settings.USE_TZ = False
    found = {each.id for each in checks.run_checks(tags=["agentsite"]) if each.is_serious()}
    assert found == {"agentsite.E004", *["agentsite.E003"] * (connection.vendor == "sqlite")}


def test_only_the_access_policy_reads_a_users_rights():
    sources = [
        path
        for package in ("agentsite", "runs_app", "sessions_app")
        for pattern in ("*.py", "*.html")
        for path in (CHECKOUT / package).rglob(pattern)
    ]
    reading = re.compile(r"(\.|__|\bfilter\()(is_staff|is_superuser|has_perm)\b(?! = )|\bIsAdminUser\b")
    readers = {str(path.relative_to(CHECKOUT)) for path in sources if reading.search(path.read_text())}
    assert {path.rpartition("/")[0] for path in readers} == {"runs_app/access"}, readers
