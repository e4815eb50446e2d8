"""After every kind of key has been used, and quoted back by those who got it, none is to be found anywhere."""

import re

import pytest

from tests.runs_app.mcp.servers import ROGUE, Registered, stdio
from tests.support.probes import unique
from tests.support.scripts import fail, script
from tests.support.site import MODELS, PASSWORD
from tests.support.waiting import wait_until


@pytest.mark.slow
def test_no_key_is_in_an_answer_a_page_an_export_the_log_or_the_home(showroom, receiver):
    site, api, session = showroom, showroom.api, showroom.api.new_session()
    key, variable, header = (unique(f"sk-{kind}-") for kind in ("model", "variable", "header"))
    webhook = api.post("webhooks/", url=receiver.url)
    receiver.answer = lambda body: 410
    keys = [key, variable, header, webhook["secret"].removeprefix("whsec_"), api.token, PASSWORD]

    for provider in MODELS.values():
        text = script(fail(401, message="Incorrect API key: {key}."))
        assert "[key]" in api.ask(session, text, model=site.new_model(provider, api_key=key))["detail"]
    run, leak = Registered(api, **stdio(ROGUE), env={"TOKEN": variable}).use("leak")
    assert "[secret]" in leak["result"]
    remote = Registered(api, transport="http", url=receiver.url, headers={"Authorization": f"Bearer {header}"})
    found = {"error": api.refused(409, "GET", f"{remote.path}tools/")["message"]}
    assert header in str(receiver.requests)
    deliveries = f"webhooks/{webhook['id']}/deliveries/"
    wait_until(lambda: {row["status"] for row in api.rows(deliveries)} == {"failed"})

    paths = [
        f"/api/v1/{tail}" for tail in ("models/", "tool-servers/", "webhooks/", "runs/", "tool-calls/", deliveries)
    ]
    paths += ["/overview/now/", "/inbox/", "/settings/tokens/", "/audit/", "/audit/export/?format=csv"]
    paths += [f"/api/v1/{tail}" for tail in ("audit/export/", "definitions/", "tokens/", "users/", "me/")]
    for each in (session["id"], run["session"]):
        tails = ("messages/", "turns/", "snapshots/", "events/", "export/", "export/?format=markdown")
        paths += [f"/sessions/{each}/", *(f"/api/v1/sessions/{each}/{tail}" for tail in tails)]
        paths += [f"/turns/{turn['id']}/{tail}" for turn in api.turns(each) for tail in ("", "request.json")]
    with site.new_browser("ada") as browser:
        keys.append(browser.cookies["agentsite_session"])
        for listing in (
            *(f"/settings/{section}/" for section in ("models", "tool-servers", "webhooks")),
            *(f"/admin/runs_app/{table}/" for table in ("languagemodel", "toolserver", "webhook")),
        ):
            rows = re.findall(rf'href="({listing}(?!new|add)\w+/(?:change/)?)"', browser.get(listing).text)
            assert rows, listing
            paths += [listing, *set(rows)]
        found |= {path: browser.get(path).raise_for_status().text for path in paths}
    found["log"] = site.log
    assert [(where, key) for where, text in found.items() for key in keys if key in text] == []

    stored = b"".join(path.read_bytes() for path in site.home.rglob("*") if path.is_file())
    assert [key for key in keys[:-1] if key.encode() in stored] == []  # Django keeps a browser session's id as it is.
