"""Changes, merges, and the settings that they need, called in this process."""

import html
import io
import json
import re
import zipfile

import pytest
from django.contrib.auth.models import User

from agentsite.templatetags.agentsite import fields
from runs_app.actions import repositories, sessions, workspaces
from runs_app.models import Agent, Commit, Environment, Repository, Run, Schedule
from sessions_app import blobs, files
from sessions_app.files import Content
from sessions_app.models import Session
from tests.agentsite.dashboard.rows import client_of, first_session

pytestmark = [pytest.mark.django_db, pytest.mark.filterwarnings("ignore:No directory at")]

LINES = "".join(f"line {number}\n" for number in range(20))


@pytest.fixture
def own():
    return first_session()


@pytest.fixture
def client(own):
    return client_of(own.owner)


def put(session, contents):
    return workspaces.put_files(session.id, {path: Content(text.encode()) for path, text in contents.items()})


def stored(session):
    return files.entries(Session.objects.get(id=session.id).head.files_id)


def address(page, pattern):
    return html.unescape(re.search(rf'(?:href|hx-get)="([^"]*{pattern}[^"]*)"', page)[1])


def hidden(page):
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page))


def test_git_and_ignored_files_are_counted_and_shown_only_when_asked_for(client, own):
    first = put(own, {".gitignore": "build/\n", "a.py": "old\n"})
    last = put(own, {"a.py": "new\n", ".git/HEAD": "x", "build/out.py": "y"})
    base = f"/sessions/{own.id}/"
    step = client.get(base).text
    assert ("Uploaded 1 file<" in step, "2 left out" in step, "build/out" in step) == (True, True, False)
    for url in (f"{base}workspace/diff/", f"{base}changes/", f"{base}tree/?a={first.id}&b={last.id}"):
        page = client.get(url).text
        assert ("<ins>new</ins>" in page, "Left out: 2 files" in page, "build/out" in page) == (True, True, False)
        asked = address(page, "hidden=1")
        assert "build/out.py" in client.get(f"{base}tree/{asked}" if asked[0] == "?" else asked).text
    download = address(client.get(f"{base}changes/").text, "patch")
    put(own, {"later.py": ""})
    assert re.findall(rb"diff --git a/(\S+)", client.get(download).getvalue()) == [b"a.py"]
    assert re.findall('data-path="(.*?)"', client.get(f"{base}workspace/?q=.py").text)[-1] == "build/out.py"
    outsider = client_of(User.objects.create(username="other"))
    assert {outsider.get(url).status_code for url in (download, f"{base}changes/")} == {404}


def test_a_review_shows_what_a_browser_would_hide(client, own):
    put(own, {"ends": "a\nb", "long": "x" * 600 + "old\n"})
    put(own, {"ends": "a\r\nb\r\n", "long": "x" * 600 + "new\n", "a\u202etxt.sh": "# \u2067 ok\n"})
    page = client.get(f"/sessions/{own.id}/changes/").text
    assert "Line ends changed from LF to CRLF. The newline at the end was added." in page
    assert "Lines are cut after 500 characters." in page
    assert re.findall(r"[\u202e\u2067]|&lt;U\+\w+&gt;", page) == ["&lt;U+202E&gt;", "&lt;U+2067&gt;"]
    assert fields({"command": "rm \u202ea"}) == [("command", "rm <U+202E>a")]


def test_a_push_takes_only_what_the_page_showed_and_is_queued_once(client, own):
    repository = repositories.save(Repository(name="shop", url="https://git.invalid/shop"), users=[own.owner])
    Commit.objects.create(snapshot=put(own, {"a": "1"}), repository=repository, kind="cloned", sha="a" * 40, ref="main")
    url, typed = f"/sessions/{own.id}/changes/", {"branch": "agent/x", "message": "Mend"}
    assert "nothing to push" in client.get(url).text
    Commit.objects.create(snapshot=put(own, {"a": "2"}), repository=repository, kind="pushed", sha="b" * 40, ref="x")
    assert "No file has changed since that push" in client.get(url).text
    assert 'name="branch"' not in client.get(f"{url}?since=start").text
    stale = hidden(client.get(url).text)
    put(own, {"a": "3", ".gitignore": "a"})
    page = client.get(url).text
    assert ("<ins>3</ins>" in page, "since that push" in page) == (True, False)
    refused = client.post(f"{url}push/", stale | typed)
    assert (refused.status_code, "have changed since" in refused.text) == (409, True)
    fresh = hidden(client.get(url).text) | typed
    assert "agent/" in client.post(f"{url}push/", fresh | {"branch": "main"}).text
    assert [client.post(f"{url}push/", fresh).status_code for _ in range(2)] == [204, 204]
    assert [run.options["arguments"] for run in Run.objects.all()] == [typed]


def test_the_tree_offers_a_merge_which_names_its_conflicts(client, own):
    put(own, {"a": LINES})
    forks = [sessions.fork(own.id, own.owner, "web") for _ in range(2)]
    good = put(forks[0], {"a": LINES.replace("line 18", "theirs")})
    bad = put(forks[1], {"a": LINES.replace("line 0", "clash")})
    head = put(own, {"a": LINES.replace("line 0", "ours")})
    base = f"/sessions/{own.id}/"
    assert "1 file changed since the fork" in client.get(f"/sessions/{forks[0].id}/changes/").text
    assert "merge/" not in client.get(f"{base}tree/").text
    page = client.get(f"{base}merge/?snapshot={bad.id}").text
    assert ("<li><code>a</code>" in page, "merge/start/" in page) == (True, False)
    refused = client.post(f"{base}merge/start/", {"snapshot": bad.id, "head": head.id})
    assert (refused.status_code, "conflict in" in refused.text) == (409, True)
    url = address(client.get(f"{base}tree/?a={good.id}").text, "merge/")
    assert client.post(f"{base}merge/start/", hidden(client.get(url).text)).status_code == 204
    assert blobs.read(stored(own)["a"].digest).decode() == LINES.replace("line 0", "ours").replace("line 18", "theirs")
    assert "Merged 1 file" in client.get(base).text
    assert "Files merged" in client.get(f"{base}tree/").text
    assert "Nothing to merge" in client.get(url).text


def test_links_and_empty_folders_are_shown_and_a_large_file_is_read_in_pieces(client, own, monkeypatch):
    large = ("a" + "é" * 2_500_000).encode()
    contents = {"to": Content(b"/etc/<b>", link=True), "bare/": Content(b""), "large": Content(large)}
    workspaces.put_files(own.id, contents)
    base, reads, read_own = f"/sessions/{own.id}/workspace/", [], blobs.read_own
    listing = client.get(base).text
    assert all(words in listing for words in ("→ /etc/&lt;b&gt;", "<small>Empty</small>", "2 files"))
    assert "This folder is empty" in client.get(f"{base}?folder=bare").text
    assert "symbolic link to <code>/etc/&lt;b&gt;" in client.get(f"{base}view/?path=to").text
    assert "bare/" in zipfile.ZipFile(io.BytesIO(client.get(f"{base}zip/").getvalue())).namelist()
    pieces = list(client.get(f"{base}download/?path=large").streaming_content)
    assert (b"".join(pieces), max(map(len, pieces))) == (large, blobs.PIECE_BYTES)
    monkeypatch.setattr(blobs, "read_own", lambda digest: reads.append(data := read_own(digest)) or data)
    assert "aéé" in client.get(f"{base}view/?path=large").text
    assert sum(map(len, reads)) == blobs.PIECE_BYTES
    client.post(f"{base}delete/", json.loads(re.search("hx-vals='(.*?)'", listing)[1]))
    assert list(stored(own)) == ["large", "to"]


def test_an_uploaded_folder_can_lose_what_it_ignores(client, own):
    parts = {"p/out/a": b"dropped", "p/.gitignore": b"out/", "p/empty/": b"", "p/b": b"kept"}
    manifest = json.dumps([[path, len(data)] for path, data in parts.items()])
    post = {"manifest": manifest, "data": io.BytesIO(b"".join(parts.values())), "skip_ignored": "1"}
    assert client.post(f"/sessions/{own.id}/workspace/upload/", post).text == "Added 2 files, and skipped 1."
    del parts["p/out/a"]
    assert {path: blobs.read(file.digest) for path, file in stored(own).items()} == parts


def test_staff_keep_repositories_and_environments_whose_secrets_are_never_shown(client, own):
    staff = client_of(User.objects.create(username="staff", is_staff=True))
    forms = {
        "repositories": ({"name": "shop", "url": "https://git.invalid/shop"}, {"secret": "hush-hush"}),
        "environments": (
            {"name": "py", "variables": "A=b=c", "allowed_hosts": "a.example"},
            {"secrets": "K=hush-hush"},
        ),
    }
    for (slug, (plain, secret)), table in zip(forms.items(), (Repository, Environment), strict=True):
        assert client.get(f"/settings/{slug}/").status_code == 403
        refused = staff.post(f"/settings/{slug}/new/", plain | secret | {"name": ""}).text
        assert staff.post(f"/settings/{slug}/new/", plain | secret).status_code == 302
        form = staff.get(url := f"/settings/{slug}/{table.objects.get().pk}/").text
        assert all(f'name="{name}"' in form for name in plain | secret)
        assert "hush-hush" not in refused + form + staff.get(f"/settings/{slug}/").text
        assert staff.post(url, hidden(form) | plain).status_code == 302
    environment, repository = Environment.objects.get(), Repository.objects.get()
    assert (environment.variables, environment.secret_names(), repository.has_secret) == ({"A": "b=c"}, ["K"], True)
    agent = Agent.objects.get()
    staff.post(
        f"/settings/agents/{agent.pk}/", {"name": agent.name, "model": agent.model_id, "environment": environment.pk}
    )
    assert Agent.objects.get().environment == environment

    start = {"input": "Hi", "repository": "shop", "ref": "v1"}
    schedule = {"name": "n", "cron": "0 0 * * *", "time_zone": "UTC", "agent": agent.pk, "mode": "chat"}
    schedule |= start | {"repository": repository.pk}
    assert "shop" not in client.get("/").text + client.post("/settings/schedules/new/", schedule).text
    assert client.post("/start/", start).status_code == 404
    staff.post(f"/settings/repositories/{repository.pk}/", forms["repositories"][0] | {"users": [own.owner.pk]})
    client.post("/start/", start)
    client.post("/settings/schedules/new/", schedule)
    assert "<h1>Hi</h1>" in client.get(f"/sessions/{Run.objects.get(mode='clone').session_id}/").text
    assert Run.objects.get(mode="clone").options["arguments"] == {"repository": "shop", "ref": "v1"}
    assert Schedule.objects.values_list("repository", "ref").get() == (repository.pk, "v1")
