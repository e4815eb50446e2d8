import os
import threading

import psutil
import pytest

from tests.runs_app.repositories.project import Project
from tests.support.git_server import GitServer, commit, git
from tests.support.scripts import script
from tests.support.site import MODELS
from tests.support.waiting import wait_until


def test_a_clone_is_a_faithful_checkout_and_a_push_keeps_what_it_left_out(site, api, server, project, tmp_path):
    work, large = project.work, os.urandom(5 * 2**20)
    (work / "link").symlink_to("a.txt")
    odd = {"large.bin": large, "empty": "", "back\\slash": "odd", "dos.txt": "a\r\n", "go": "#!/bin/sh\n", "é.txt": "e"}
    first = commit(work, odd, "Second")
    (work / "go").chmod(0o755)
    (work / ".gitattributes").write_text("* text=auto\n*.txt text\n")
    git(work, "add", "go", ".gitattributes")
    git(work, "update-index", "--add", "--cacheinfo", f"160000,{first},vendor/lib")
    git(work, "commit", "-qm", "Third")
    git(work, "tag", "-am", "One", "v1")
    git(work, "push", "-q", "--tags", "origin", "main")
    session = api.new_session(title="")

    with api.stream(f"sessions/{session['id']}/stream/") as events:
        run = project.clone(session)
        events.until("run.ended")

    assert (run["status"], run["mode"], run["usage"]["cost"] or 0) == ("completed", "clone", 0), run["detail"]
    assert "vendor/lib" in run["output"]
    assert "slash" in run["output"]
    assert "tool.delta" in events.types
    assert "files.changed" in events.types
    assert "file.changed" not in events.types
    assert "errand.started" not in [event["type"] for event in api.events(session)]
    out = project.unpack(session, tmp_path / "out")
    assert git(out, "status", "--short", "--branch") == "## main...origin/main"
    assert git(out, "log", "--format=%s") == "Third\nSecond\nFirst"
    assert git(out, "describe") == "v1"
    git(out, "fsck", "--strict")
    assert (out / "large.bin").read_bytes() == large
    assert (out / "link").readlink().name == "a.txt"
    assert os.access(out / "go", os.X_OK)
    assert (out / "vendor/lib").is_dir()

    project.put(session, "large.bin", large[::-1])
    project.put(session, "vendor/lib/x", b"x")
    assert "vendor/lib/x" in project.push(session)["output"]
    assert project.changed() == ["M large.bin"]
    assert git(project.bare, "rev-parse", "agent/fix:large.bin") == blob_id(tmp_path, large[::-1])
    kept = [*out.rglob("*"), *(site.home / "mirrors").rglob("*")]
    assert not [path for path in kept if path.is_file() and server.password.encode() in path.read_bytes()]
    assert server.password not in site.log + str(events.seen)


def blob_id(folder, data):
    (folder / "blob").write_bytes(data)
    return git(folder, "hash-object", "blob")


def test_a_ref_is_a_branch_a_tag_or_a_commit_and_a_clone_replaces_the_last(api, project, session, tmp_path):
    work, first = project.work, git(project.work, "rev-parse", "HEAD")
    git(work, "tag", "-am", "One", "v1")
    git(work, "switch", "-qc", "topic/x")
    commit(work, {"topic.txt": "t"}, "Topic")
    git(work, "push", "-q", "--tags", "origin", "topic/x")
    project.put(session, "notes.txt", b"mine")
    project.put(session, "src", b"in the way")

    assert "'src'" in project.clone(session, ref="topic/x")["output"]
    assert {"notes.txt", "topic.txt", "src/b.txt"} < set(project.paths(session))
    for ref in ("v1", first[:10]):
        assert first[:12] in project.clone(session, ref=ref)["output"]

    out = project.unpack(session, tmp_path / "out")
    assert git(out, "status", "--short") == "?? notes.txt"
    assert git(out, "rev-parse", "HEAD") == first
    for ref in ("nowhere", "0" * 40):
        failed = project.clone(session, ref=ref)
        assert (failed["end_reason"], failed["detail"]) == (
            "git_error",
            f"The repository has no branch, tag or commit {ref!r}.",
        )
    for ref in ("--upload-pack=x", "a..b", "main^", "a:b"):
        body = {"repository": project.name, "ref": ref}
        assert "ref" in str(api.refused(400, "POST", f"sessions/{session['id']}/clone/", body))


def test_a_shallow_repository_without_a_default_branch_is_cloned_and_pushed_to(project, tmp_path):
    commit(project.work, {"a.txt": "two\n"}, "Second")
    project.bare = tmp_path / "shallow.git"
    git(tmp_path, "clone", "-q", "--bare", "--depth=1", project.work.as_uri(), project.bare)
    git(project.bare, "symbolic-ref", "HEAD", "refs/heads/unborn")
    project.change(url=project.bare.as_uri(), secret=None)

    session = project.cloned()

    out = project.unpack(session, tmp_path / "out")
    assert git(out, "log", "--format=%s%d") == "Second (grafted, HEAD -> main, origin/main, origin/HEAD)"
    git(out, "fsck", "--strict")
    project.put(session, "a.txt", b"three\n")
    assert project.push(session)["status"] == "completed"
    assert project.log() == ["Fix", "Second"]


def test_every_provider_is_told_of_a_clone_which_is_neither_steered_nor_replayed(api, project, model_server):
    session = api.new_session(agent=api.new_agent(tools=[]))
    clone = api.post(f"sessions/{session['id']}/clone/", repository=project.name)
    steer = api.send(session, script("Seen."), on_busy="steer")

    assert steer["id"] != clone["id"]
    assert api.wait_for(steer)["output"] == "Seen."
    for model in MODELS:
        fork, text = api.fork(session, snapshot=api.run(clone)["snapshot"]), script("Seen.")
        assert api.ask(fork, text, model=model)["output"] == "Seen."
        assert f"Cloned {project.name} at main" in str(model_server.requests(text))
    assert api.refused(409, "POST", f"runs/{clone['id']}/replay/", {})["code"] == "not_replayable"
    exported = api.request("GET", f"sessions/{session['id']}/export/")
    assert api.request("POST", "sessions/import/", content=exported.content).status_code == 201


def test_a_refused_secret_says_so_and_goes_to_no_other_host(api, server, project, session, tmp_path):
    project.change(secret="not-the-password")
    wrong = project.clone(session)
    assert "refused the repository's secret" in wrong["detail"]
    assert "not-the-password" not in wrong["detail"]
    project.change(secret=None)
    assert "has no secret" in project.clone(session)["detail"]

    project.change(secret=server.password)  # A token, without a user.
    with GitServer(tmp_path) as other:
        server.redirect = other.origin
        redirected = project.clone(session)
        assert "redirect" in redirected["detail"]
        assert not other.requests

    server.redirect = ""
    assert api.wait_for(api.retry(redirected))["status"] == "completed"
    assert "a.txt" in project.paths(session)


def test_cancel_kills_git_and_a_retry_clones(site, api, server, project, session):
    reached, gate = threading.Event(), threading.Event()
    server.before = lambda path: (reached.set(), gate.wait(30))
    run = api.post(f"sessions/{session['id']}/clone/", repository=project.name)
    assert reached.wait(30)
    gits = [each for each in psutil.Process(site.server.pid).children(recursive=True) if project.name in words(each)]

    assert len(gits) > 1
    assert not [each for each in gits if server.password in words(each)]
    assert api.cancel(run)["status"] == "cancelled"
    assert project.paths(session) == []
    wait_until(lambda: not any(map(words, gits)), "git's processes to die")
    gate.set()
    assert api.wait_for(api.retry(run))["status"] == "completed"


def words(process):
    try:
        return " ".join(process.cmdline())
    except psutil.Error:
        return ""


def test_a_schedule_clones_first_and_drops_its_input_if_that_fails(api, project):
    fields = {"name": "Nightly", "cron": "0 3 * * *", "agent": "tester", "input": script("Done."), "paused": True}
    schedule = api.post("schedules/", **fields, repository=project.name)
    path = f"schedules/{schedule['id']}/"

    run = api.wait_for(api.post(f"{path}run/"))
    assert run["output"] == "Done."
    assert "a.txt" in project.paths(run["session"])
    assert api.patch(path, ref="gone")["ref"] == "gone"
    assert api.wait_for(api.post(f"{path}run/"))["end_reason"] == "predecessor"

    assert "ref" in str(api.refused(400, "PATCH", path, {"ref": "-x"}))
    assert api.refused(409, "DELETE", f"repositories/{project.name}/")["code"] == "in_use"
    assert [api.patch(path, repository=None)[name] for name in ("repository", "ref")] == [None, None]
    api.delete(f"repositories/{project.name}/")
    error = api.refused(409, "POST", f"sessions/{run['session']}/push/", {"branch": "agent/x", "message": "X"})
    assert "deleted" in error["message"]


def test_no_cap_stops_a_clone_and_a_clone_lifts_no_cap(site, api, server, project):
    user = site.user()
    project.change(users=[user.username])
    api.patch(f"allowances/{user.username}/", concurrent_runs=0)
    gate, session = threading.Event(), user.new_session()
    server.before = lambda path: gate.wait(30)

    run = user.post(f"sessions/{session['id']}/clone/", repository=project.name)

    assert user.refused(429, "POST", f"sessions/{session['id']}/runs/", {"input": "Hi"})["code"] == "concurrent_runs"
    gate.set()
    assert user.wait_for(run)["status"] == "completed"


@pytest.mark.slow
def test_limits_give_their_cause_and_keep_nothing(make_site, server):
    site = make_site(AGENTSITE_MAX_FILES="30", AGENTSITE_MAX_FILE_BYTES="2000", AGENTSITE_MAX_WORKSPACE_BYTES="3000")
    session = site.api.new_session()
    for files, cause in (
        ({f"{number}.txt": "" for number in range(31)}, "over 30 files"),
        ({"large.bin": "x" * 2001}, "large.bin has 2,001 bytes"),
        ({"random.bin": os.urandom(1400)}, "it may hold 3,000"),
    ):
        run = Project(site.api, server, files).clone(session)
        assert run["end_reason"] == "git_error"
        assert cause in run["detail"]
    assert site.api.rows(f"sessions/{session['id']}/files/") == []
