from playwright.sync_api import expect

from tests.support.browser import double_click, slow_network
from tests.support.scripts import call, script
from tests.support.site import PASSWORD


def test_the_admin_works_under_the_content_security_policy(site, api, session, open_page):
    run = api.ask(session, script(call("add", a=20, b=22), "Done."))
    page = open_page(site, username=None)
    assert "script-src 'self'" in page.goto("/admin/").headers["content-security-policy"]
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Log in").click()
    expect(page).to_have_title("Administration | Agentsite")
    for form in ("runs_app/languagemodel/add", "runs_app/agent/add", f"runs_app/run/{run['id']}/change"):
        assert page.goto(f"/admin/{form}/").ok
    page.goto(f"/admin/sessions_app/session/{session['id']}/change/")
    page.locator(".field-history").get_by_role("link", name="Tool calls").click()
    page.get_by_role("link", name=api.tool_calls(run)[0]["id"]).click()
    expect(page.locator(".field-result_text")).to_contain_text("42")
    page.goto(f"/admin/sessions_app/session/?q={session['id']}")
    page.locator("#action-toggle").check()
    page.locator("[name=action]").select_option("end")
    page.get_by_role("button", name="Go").click()
    expect(page.get_by_text("Ended 1 session.")).to_be_visible()
    assert api.session(session)["status"] == "ended"


def test_a_run_is_cancelled_and_retried_once_on_its_own_page(page, api, session, probe):
    run = api.ask(session, script(call("ask_always", probe=probe)))
    page.goto(f"/admin/runs_app/run/{run['id']}/change/")
    double_click(page.get_by_role("button", name="Cancel this run"), 400)
    expect(page.locator(".messagelist li")).to_have_text(["Cancelled 1 run."])
    assert len(api.rows(f"sessions/{session['id']}/runs/")) == 1
    slow_network(page)
    double_click(page.get_by_role("button", name="Retry this run"))
    expect(page.locator(".messagelist li")).to_have_text(["Retried 1 run."])
    _, retried = api.rows(f"sessions/{session['id']}/runs/")
    api.cancel(retried)
