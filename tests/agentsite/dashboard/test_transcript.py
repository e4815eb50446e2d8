import io
import re

import pytest

from agentsite.dashboard import transcript
from runs_app.actions import imports, runs, sessions, workspaces
from runs_app.engine import follow_ups
from runs_app.models import Errand, Run, ToolCall
from runs_app.trajectories.exporting import as_lines
from sessions_app import recording
from sessions_app.changes import changing
from sessions_app.files import Content
from sessions_app.ids import new_id
from sessions_app.models import Message, Session, Snapshot
from tests.agentsite.dashboard.rows import client_of, first_session, talk

pytestmark = [pytest.mark.django_db, pytest.mark.filterwarnings("ignore:No directory at")]


@pytest.fixture
def own():
    return first_session()


@pytest.fixture
def client(own):
    return client_of(own.owner)


def numbers(response):
    return [int(number) for number in re.findall(r">Note (\d+)<", response.text)]


def test_5000_messages_open_on_the_latest_and_a_link_reaches_far_back(client, own):
    line = [own.head]
    for depth in range(1, 5001):
        line.append(Snapshot(id=new_id(), session=own, parent=line[-1], depth=depth))
    Snapshot.objects.bulk_create(line[1:])
    Message.objects.bulk_create(
        Message(snapshot=each, position=each.position(0), role="user", text=f"Note {each.depth}") for each in line[1:]
    )
    Session.objects.update(head=line[-1])
    url, ids = f"/sessions/{own.id}/", dict(Message.objects.values_list("snapshot__depth", "pk"))
    assert numbers(client.get(url)) == list(range(5001 - transcript.WINDOW, 5001))
    recent, far = client.get(url, {"message": ids[4990]}), client.get(url, {"message": ids[100]})
    assert re.search(r'marked"[^>]*>Note 4990<', recent.text)
    assert 'id="composer"' in recent.text
    assert re.search(r'marked"[^>]*>Note 100<', far.text)
    assert numbers(far) == list(range(81, 121))
    assert numbers(client.get(re.search(r'class="later" hx-get="(.*?)"', far.text)[1])) == list(range(121, 161))
    assert numbers(client.get(url, {"snapshot": line[3].id})) == [1, 2, 3]


def test_a_place_of_another_session_is_not_found(client, own):
    talk(other := sessions.create(own.owner, "web"), 1)
    message = Message.objects.filter(snapshot__session=other).first()
    asked = [f"message={message.pk}", f"snapshot={message.snapshot_id}", f"branch={message.snapshot_id}"]
    asked += ["message=x", f"message={'9' * 30}", "snapshot=%00"]
    assert {client.get(f"/sessions/{own.id}/?{query}").status_code for query in asked} == {404}


def test_an_imported_session_shows_its_calls_and_files_and_nothing_to_replay(client, own):
    workspaces.put_files(own.id, {"a.txt": Content(b"a")})
    talk(own, 1)
    export = b"".join(line.encode() if isinstance(line, str) else line for line in as_lines(Session.objects.get()))
    page = client.get(f"/sessions/{imports.restore(own.owner, io.BytesIO(export)).id}/").text
    assert all(words in page for words in ("Uploaded 1 file", "Question 0.", "Answer 0.", "Succeeded", "Inspect"))
    assert "Replay" not in page


def test_a_warning_and_a_withheld_result_show_in_their_turn(client, own):
    run = runs.send(own.id, runs.RunRequest("Look it up."))
    Run.objects.update(status="waiting")
    with changing(own.id) as change:
        turn = recording.open_turn(change, run.id, 0, model="m", agent="default")
        change.emit("run.warning", {"message": "The tool server <x> is down."}, run.id)
        parts = [{"type": "call", "id": turn.id, "name": "look_up", "arguments": "{}"}]
        recording.add_message(change, turn.snapshot, 1, role="assistant", parts=parts)
    held = {"status": "waiting", "waiting_for": "approval", "withheld": "<private>"}
    ToolCall.objects.create(id=turn.id, session=own, run=run, turn=turn, index=0, name="look_up", **held)
    page = client.get(f"/sessions/{own.id}/").text
    assert re.search("&lt;x&gt; is down.*The result of.*&lt;private&gt;.*Approve", page, re.S)


def test_an_errand_can_be_cancelled_while_it_runs_and_fails_quietly(client, own):
    errand, url = Errand.objects.create(session=own, kind="title"), f"/sessions/{own.id}/"
    can_cancel = re.compile(r'id="cancel"[^>]*"\s*>')
    page = client.get(url).text
    assert "Writing a title…" in page
    assert can_cancel.search(page)
    with changing(own.id) as change:
        follow_ups.end(change, errand, "failed", "The model is down.")
    page = client.get(url).text
    assert re.search("Writing a title failed.*The model is down", page)
    assert not can_cancel.search(page)
