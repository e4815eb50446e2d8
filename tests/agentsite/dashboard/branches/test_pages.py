import html
import json
import re

import pytest
from django.contrib.auth.models import Permission, User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from agentsite.dashboard.branches import tree_layout
from runs_app import recall
from runs_app.actions import catalog, comparisons, runs, sessions, workspaces
from runs_app.engine import plan, starting, turns
from runs_app.engine.claims import Claim
from runs_app.models import LanguageModel, Run
from runs_app.worker.model_context import ModelContext
from sessions_app import blobs, files, recording
from sessions_app.changes import changing
from sessions_app.models import Session, Snapshot

pytestmark = [pytest.mark.django_db, pytest.mark.filterwarnings("ignore:No directory at")]


@pytest.fixture
def owner():
    return User.objects.create(username="owner")


@pytest.fixture
def staff():
    return User.objects.create(username="staff", is_staff=True)


@pytest.fixture
def models():
    for name in ("one", "two"):
        catalog.save_model(LanguageModel(name=name, provider="openai", model_id=name, context_window=1000))
    return list(LanguageModel.objects.all())


@pytest.fixture
def own(owner, models):
    return sessions.create(owner, "web")


def client_of(user):
    client = Client(headers={"host": "localhost"})
    client.force_login(user)
    return client


def play(run, answers=1, **ending):
    """Store what a worker would for a queued run."""
    with changing(run.session_id) as change:
        run = Run.objects.get(id=run.id)
        starting.start(change, run, chosen := plan.for_run(run))
        for number in range(answers):
            turn = turns.open_next(change, run, chosen)
            briefing = ModelContext(Claim(run.id, run.session_id, 0, change.session.owner, 0, 0))
            preamble = {
                "instructions": briefing.complete(plan.model_call(chosen, run, turn), run).instructions,
                "tools": [],
            }
            [turn.preamble_id] = blobs.store([json.dumps(preamble).encode()])
            recording.add_message(change, turn.snapshot, 1, role="assistant", text=f"Answer {number}.", turn=turn)
            turns.close(change, run, turn, "completed")
        vars(run).update({"status": "completed", "end_reason": "answered"} | ending)
        run.ready, run.ended_at, change.session.status = False, timezone.now(), "idle"
        run.save_changes()
    return run


def ask(session, text="A question.", answers=1, **ending):
    return play(runs.send(session.id, runs.RunRequest(text)), answers, **ending)


def addresses(session, models, answers=1):
    """Of every page, for one more run with a comparison and a replay."""
    run = ask(session, answers=answers)
    comparison, entrants = comparisons.compare(session.id, session.owner, "web", "Which?", models)
    rival = [play(entrant, answers) for entrant in entrants][-1]
    replay = play(comparisons.replay(run.id, session.owner, "web"), answers)
    return [
        f"/sessions/{session.id}/tree/",
        f"/sessions/{session.id}/tree/?a={rival.snapshot_id}&b={replay.snapshot_id}",
        f"/sessions/{session.id}/compare/",
        f"/comparisons/{comparison.id}/",
        f"/runs/{run.id}/replay/",
        f"/replays/{replay.id}/",
        f"/turns/{run.turn_id}/",
        f"/turns/{run.turn_id}/request.json",
    ]


def queries(client, url):
    with CaptureQueriesContext(connection) as captured:
        assert client.get(url).status_code == 200, url
    return len(captured)


def test_no_page_makes_more_queries_as_the_history_grows(own, models, owner):
    client = client_of(owner)
    few = [queries(client, url) for url in addresses(own, models)]
    assert [queries(client, url) for url in addresses(own, models, answers=8)] == few


def test_a_reviewer_reads_every_page_and_starts_nothing_and_an_outsider_finds_none(own, models):
    urls = addresses(own, models)
    reviewer = User.objects.create(username="reviewer")
    reviewer.user_permissions.add(Permission.objects.get(codename="review_session"))
    entrant = own.comparisons.get().runs.first()
    posts = [f"{urls[0]}rewind/", f"{urls[2]}start/", f"{urls[3]}winner/{entrant.id}/", f"{urls[4]}start/"]
    for user, reads, writes in ((reviewer, 200, 403), (User.objects.create(username="outsider"), 404, 404)):
        client = client_of(user)
        assert {client.get(url).status_code for url in urls} == {reads}
        assert {client.post(url).status_code for url in posts} == {writes}


def test_the_forks_of_staff_stay_out_of_the_owners_sight(own, models, owner, staff):
    ask(own)
    comparison, entrants = comparisons.compare(own.id, staff, "web", "A private doubt.", models)
    hidden = play(entrants[0])
    mine, tree = client_of(owner), f"/sessions/{own.id}/tree/"
    assert "A private doubt." in client_of(staff).get(tree).text
    assert "A private doubt." not in mine.get(tree).text + mine.get(f"/sessions/{own.id}/compare/").text
    for url in (f"{tree}?b={hidden.snapshot_id}", f"/comparisons/{comparison.id}/", f"/turns/{hidden.turn_id}/"):
        assert mine.get(url).status_code == 404


def test_a_fork_keeps_its_pages_when_the_session_that_it_came_from_is_deleted(own, owner):
    first, second = ask(own, "Inherited."), ask(own)
    replay = play(comparisons.replay(second.id, owner, "web"))
    sessions.delete(own.id)
    client = client_of(owner)
    assert "Inherited." in client.get(f"/sessions/{replay.session_id}/tree/").text
    assert "Inherited." in client.get(f"/turns/{first.turn_id}/").text
    assert "The original run was deleted" in client.get(f"/replays/{replay.id}/").text


def test_thousands_of_snapshots_fold_and_any_is_three_clicks_away(own, owner):
    line = [own.head]
    for depth in range(1, 3001):
        line.append(Snapshot(session=own, parent=line[-1], depth=depth))
    Snapshot.objects.bulk_create(line[1:])
    with connection.cursor() as cursor:  # As autovacuum would. PostgreSQL still takes the table to be tiny.
        cursor.execute(f"ANALYZE {Snapshot._meta.db_table}")
    Session.objects.filter(id=own.id).update(head=line[-1])
    client, url = client_of(owner), f"/sessions/{own.id}/tree/"
    page = client.get(url).text
    assert "Unfold 2,995 snapshots" in page
    for _ in range(3):
        folds = re.findall(r'class="fold" href="([^"]+)".*?([\d,]+) to ([\d,]+)', page, re.S)
        [query] = [q for q, *ends in folds if int(ends[0].replace(",", "")) <= 1234 <= int(ends[1].replace(",", ""))]
        page = client.get(url + html.unescape(query)).text
        assert page.count('class="node') < 70
    assert f"a={line[1234].id}" in page


def test_very_many_branches_are_drawn_a_part_at_a_time(own, owner, monkeypatch):
    monkeypatch.setattr(tree_layout, "MOST_ROWS", 10)
    Snapshot.objects.bulk_create(Snapshot(session=own, parent=own.head, depth=1) for _ in range(30))
    client, url = client_of(owner), f"/sessions/{own.id}/tree/"
    page = client.get(url).text
    assert (page.count('class="node'), "Earlier rows" in page) == (10, False)
    later = re.search(r'href="([^"]+)">Later rows', page)[1]
    assert "Earlier rows" in client.get(url + html.unescape(later)).text


def test_memories_are_for_the_owner_and_the_traceback_for_staff(own, owner, staff):
    recall.learn(owner.pk, sessions.create(owner, "web").id, ["Is afraid of geese."])
    run = ask(own, status="failed", end_reason="unclassified", detail="It broke.", traceback="File secret.py")
    url = f"/turns/{run.turn_id}/"
    mine, theirs = (
        client_of(user).get(url).text + client_of(user).get(f"{url}request.json").text for user in (owner, staff)
    )
    assert [words in mine for words in ("It broke.", "geese", "secret.py")] == [True, True, False]
    assert [words in theirs for words in ("It broke.", "geese", "secret.py")] == [True, False, True]


def test_a_request_holds_the_summary_and_the_runs_input_but_not_the_turns_own_answer(own, owner):
    ask(own, "Long ago.")
    run = ask(own, "The task.", answers=3)
    with changing(own.id) as change:
        recording.add_summary(change, run.turn.snapshot, "s1", "In short.", run.turn.snapshot.parent.position(0) - 1)
    sent = client_of(owner).get(f"/turns/{run.turn_id}/request.json").json()["messages"]
    texts = [message["parts"][0]["text"] for message in sent]
    assert texts == ["Summary of the conversation so far:\n\nIn short.", "The task.", "Answer 1.", "Go on."]


def test_an_empty_tree_says_so_and_an_unknown_snapshot_is_not_found(own, owner):
    client = client_of(owner)
    assert "No snapshots yet" in client.get(f"/sessions/{own.id}/tree/").text
    for query in ("tree/?a=none", "compare/?snapshot=none", "compare/?snapshot=%00"):
        assert client.get(f"/sessions/{own.id}/{query}").status_code == 404


def test_a_comparison_offers_the_next_messages_attachments_and_sends_them(own, models, owner):
    before = workspaces.put_files(own.id, {"notes.txt": files.Content(b"Notes.")})
    run = play(runs.send(own.id, runs.RunRequest("Read it.", attachments=["notes.txt"])))
    client, url = client_of(owner), f"/sessions/{own.id}/compare/"
    offered = re.findall(r'name="attachments" value="(.+?)" checked', client.get(f"{url}?snapshot={before.id}").text)
    asked = {"snapshot": before.id, "input": "Read it.", "models": ["one", "two"], "attachments": offered}
    client.post(f"{url}start/", asked)
    assert offered == ["notes.txt"]
    assert [entrant.attachments for entrant in own.comparisons.get().runs.all()] == [run.prompt.parts] * 2
