"""The second promise: what was stored with a release opens whole."""

import gzip
import json
import threading

import pytest
from standardwebhooks import Webhook as Verifier

from tests.support.probes import Probe
from tests.support.receiver import Receiver
from tests.support.scripts import script
from tests.support.waiting import wait_until
from tests.upkeep import answers
from tests.upkeep.database import sql
from tests.upkeep.promises import RELEASES, filling, filling_by_pages, names


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture
def desk():
    with Receiver() as desk:
        threading.Thread(target=desk.serve_forever, args=(0.05,)).start()
        yield desk
        desk.shutdown()


@pytest.fixture
def upgraded(release, make_site, desk):
    """Today's code on a release's database, and the facts that were recorded with it."""
    site = make_site(blank=True, serve=False, **filling.ENVIRONMENT)
    engine = "postgresql" if site.postgres else "sqlite"
    site.command("restore", release / f"{engine}.zip", "--resume")
    text = gzip.decompress((release / f"{engine}.json.gz").read_bytes()).decode()
    # Before anything runs, since the recorded ports may be anyone's by now.
    recorded = json.loads(text)
    old, new = recorded["addresses"], {"model_server": site.model_server.url, "desk": desk.url}
    for name in new:
        text = text.replace(old[name], new[name])
        for table, column in (("runs_app_languagemodel", "base_url"), ("runs_app_webhook", "url")):
            sql(site, f"UPDATE {table} SET {column} = replace({column}, '{old[name]}', '{new[name]}')")
    facts = json.loads(text)
    facts["answers"] |= {path: said for path, said in recorded["answers"].items() if path.startswith("audit/")}
    site.tokens = facts["tokens"]
    Probe(facts["gate"]).open()
    site.serve()
    return site, facts


def test_a_released_database_opens_whole_and_its_work_goes_on(release, upgraded, desk):
    site, facts = upgraded
    api, bob, runs = site.api, site.user("bob"), facts["unfinished"]
    now = {path: answers.ask(api, path) for path in facts["answers"]}
    assert list(answers.losses(facts["answers"], now)) == []
    assert "secrets of" not in site.log  # The warning for those that cannot be decrypted.
    with site.new_browser("ada") as http:
        assert {http.get(f"/sessions/{session['id']}/").status_code for session in now["sessions/"]} == {200}

    # Its metadata can be filtered and summed, and its replays are known as such.
    def ids(**query):
        return {session["id"] for session in api.rows("sessions/", **query)}

    def tokens(**query):
        return {row["key"]: row["input_tokens"] for row in api.rows("usage/", by="metadata.ticket", **query)}

    tagged = {session["id"] for session in facts["answers"]["sessions/"] if session["metadata"].get("ticket") == 7}
    (replay,) = [run for run in facts["answers"]["runs/"] if run["replay_of"]]
    assert (ids(**{"metadata.ticket": 7}), ids(purpose="replay")) == (tagged, {replay["session"]})
    assert tokens(purpose="replay") == {"7": replay["usage"]["input_tokens"]}
    assert tokens()["7"] > 0

    # Its inputs name their authors. Before a release recorded them, each was its session's owner, except in
    # the history that Heir has from a deleted session, of which nothing says who sent it.
    def messages(found, session):
        return found[f"sessions/{session['id']}/messages/"]

    authors = [
        (then.get("author", None if session["title"] == "Heir" else session["owner"]), said["author"])
        for session in now["sessions/"]
        if session["source"] != "import"
        for then, said in zip(messages(facts["answers"], session), messages(now, session), strict=True)
        if said["role"] == "user" and not said["automatic"]
    ]
    assert ("ada", "ada") in authors
    assert [pair for pair in authors if pair[0] != pair[1]] == []
    assert {bob.run(run)["author"] for run in runs.values()} == {"bob"}

    # Each agent's live definition is one of its versions.
    for agent in now["agents/"]:
        live = api.get(f"agents/{agent['name']}/versions/{agent['version']}/")["definition"]
        assert (live["instructions"], live["tools"]) == (agent["instructions"], agent["tools"])

    # The models insist on their stored keys.
    decisions = {"approval": "approval", "question": "answer", "in a tool": "unknown_outcome"}
    for name, reason in decisions.items():
        (call,) = bob.tool_calls(bob.wait_for(runs[name], "waiting"))
        assert call["waiting_for"] == reason
        bob.decide(call, "answer", text="This one.")
    for name in (*decisions, "in an answer", "queued"):
        assert bob.wait_for(runs[name])["output"] == "Went on."
    wait_until(lambda: bob.session(bob.run(runs["untitled"])["session"])["title"], "the title")
    if "evaluation" in facts:
        ended = bob.get(f"evaluations/{facts['evaluation']}/", wait=30)
        assert (ended["status"], ended["passed"], ended["failed"], ended["errors"]) == ("completed", 1, 0, 0)
    if "before_upload" in facts:
        waiting, (name, content) = api.run(facts["before_upload"]), filling_by_pages.UPLOAD
        api.decide(api.tool_calls(waiting)[0], "approve")
        api.wait_for(api.rows(f"sessions/{waiting['session']}/runs/")[-1], "completed")
        (file,) = api.rows(files := f"sessions/{waiting['session']}/files/")
        assert (file["path"].endswith(name), api.request("GET", files + file["path"]).content) == (True, content)
    compacted = next(session for session in now["sessions/?q=renamed"] if not session["parent"])
    run = api.ask(compacted, script("Still here."))
    assert run["output"] == "Still here."
    headers, body = wait_until(lambda: next((each for each in desk.requests if run["id"] in each[1]), None))
    assert Verifier(facts["webhook_secret"]).verify(body, headers)["data"] == run

    # Of the first promise, but here to spare a site.
    _, events = filling.cause_every_event(api)
    assert list(names.breaks(json.loads((release / "events.json").read_text()), names.of_events(events))) == []


def test_a_released_export_is_imported_whole(release, api):
    def steps(export):
        """The session is another, with new ids for its calls and new times for its snapshots."""
        header, *lines, footer = map(json.loads, export.splitlines())
        ids = [call["id"] for line in lines for message in line.get("messages", []) for call in message["tool_calls"]]
        text = json.dumps(
            [header["title"], header["metadata"], footer["totals"], *(line | {"at": 0} for line in lines)]
        )
        for number, call_id in enumerate(ids):
            text = text.replace(call_id, f"call {number}")
        return json.loads(text)

    export = (release / "export.jsonl").read_bytes()
    response = api.request("POST", "sessions/import/", content=export)
    assert response.status_code == 201, response.text
    again = api.request("GET", f"sessions/{response.json()['id']}/export/").content
    assert list(answers.losses(steps(export), steps(again))) == []
