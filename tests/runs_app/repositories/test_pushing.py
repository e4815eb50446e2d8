import shutil
import threading

import pytest

from tests.runs_app.repositories.project import Project
from tests.support.git_server import commit, git
from tests.support.scripts import call, calls, invocation, script


def test_pushes_follow_the_sessions_branch(site, api, project, tmp_path):
    session = project.cloned()
    url = f"sessions/{session['id']}/"
    assert "nothing to push" in project.push(session)["detail"]
    seen, marker = api.session(session)["head"], tmp_path / "ran"
    project.put(session, ".git/hooks/pre-push", f"#!/bin/sh\ntouch {marker}\n".encode(), executable="true")
    project.put(
        session, ".git/config", f'[core]\nfsmonitor = touch {marker}\n[filter "x"]\nclean = touch {marker}\n'.encode()
    )
    for path in ("a.txt", "kept.log", "new.log", "build/out", "sub/.git/HEAD", "-rf"):
        project.put(session, path, b"two\n")
    project.put(session, ".gitattributes", b"* filter=x\n")
    api.delete(f"{url}files/src")

    body = {"branch": "agent/fix", "message": "Fix", "head": seen}
    assert api.refused(409, "POST", f"{url}push/", body)["code"] == "files_changed"
    message = "--amend $(touch x) `é`\n\n# Body"
    first = project.push(session, message=message, head=api.session(session)["head"])

    assert first["status"] == "completed"
    assert not marker.exists()
    assert project.changed() == ["A -rf", "A .gitattributes", "M a.txt", "M kept.log", "D src/b.txt"]
    assert git(project.bare, "log", "-1", "--format=%an|%B", "agent/fix") == f"ada|{message}\n"
    assert "since the last push" in project.push(session)["detail"]

    # A fork goes on from the push, with its parent deleted and on a worker without a mirror.
    fork = api.fork(session)
    api.delete(url)
    for mirror in (site.home / "mirrors").glob("*/mirror.git"):
        shutil.rmtree(mirror)
    project.put(fork, "a.txt", b"one\n")
    assert project.push(fork, message="Undo")["status"] == "completed"
    assert project.log()[0::2] == ["Undo", "First"]
    assert "M a.txt" not in project.changed()

    api.rewind(fork, first["snapshot"])
    project.put(fork, "a.txt", b"three\n")
    assert "non-fast-forward" in project.push(fork)["detail"]
    assert len(project.log()) == 3
    assert project.push(fork, "agent/other")["status"] == "completed"
    assert project.log("agent/other") == ["Fix", "First"]

    git(project.bare, "branch", "-D", "agent/other")  # As after a merge.
    assert project.push(fork, "agent/other", "Again")["status"] == "completed"
    assert project.log("agent/other") == ["Again", "First"]


def test_a_push_goes_on_from_that_of_a_fork_once_it_is_merged(api, project):
    fork = api.fork(session := project.cloned())
    project.put(fork, "a.txt", b"two\n")
    project.put(session, "new.txt", b"new\n")
    project.push(fork, message="The fork's")
    assert "non-fast-forward" in project.push(session)["detail"]

    api.post(f"sessions/{session['id']}/merge/", snapshot=api.session(fork)["head"])

    assert project.push(session)["status"] == "completed"
    assert project.log() == ["Fix", "The fork's", "First"]
    assert project.changed() == ["M a.txt", "A new.txt"]


def test_a_repeated_request_gets_the_first_ones_run(api, project, session):
    def send(action, **body):
        answer = api.request("POST", f"sessions/{session['id']}/{action}/", body, headers={"Idempotency-Key": "k"})
        return api.wait_for(answer.json(), "completed")["id"]

    cloned = send("clone", repository=project.name)
    project.put(session, "a.txt", b"two\n")

    assert send("clone", repository=project.name) == cloned
    assert send("push", branch="agent/fix", message="Fix") == send("push", message="Fix", branch="agent/fix")
    assert project.changed() == ["M a.txt"]


def test_a_push_that_is_refused_says_why_and_loses_nothing(api, server, project):
    session = api.new_session()
    url, body = f"sessions/{session['id']}/push/", {"branch": "agent/fix", "message": "Fix"}
    assert api.refused(409, "POST", url, body)["code"] == "not_cloned"
    project.clone(session)
    project.put(session, "a.txt", b"two\n")
    for branch in ("main", "fix", "agent/a:main", "+agent/a", "agent/../main", "agent/", "agent/a b", "agent/x.lock"):
        assert "branch" in str(api.refused(400, "POST", url, body | {"branch": branch}))
    assert "message" in str(api.refused(400, "POST", url, body | {"message": " \n"}))

    project.change(branch_prefix="")
    assert "default branch" in project.push(session, "main")["detail"]
    assert "branch" in str(api.refused(400, "POST", url, body | {"branch": "refs/heads/main"}))
    git(project.work, "switch", "-qc", "theirs")
    commit(project.work, {"theirs.txt": "x"}, "Theirs")
    git(project.work, "push", "-q", "origin", "theirs")
    assert "non-fast-forward" in project.push(session, "theirs")["detail"]
    hook = project.hook("pre-receive", f"echo Not on Fridays, {server.password}; exit 1")
    declined = project.push(session)

    assert declined["end_reason"] == "git_error"
    assert "Not on Fridays, [hidden]" in declined["detail"]
    assert project.log("main") == ["First"]
    assert project.log("theirs") == ["Theirs", "First"]
    hook.unlink()
    assert api.wait_for(api.retry(declined))["status"] == "completed"
    assert project.changed() == ["M a.txt"]


@pytest.mark.bubblewrap
def test_work_that_the_agent_committed_in_the_sandbox_is_pushed(api, project):
    session = project.cloned(agent=api.new_agent(tools=["shell"], approvals={"shell": "never"}))
    work = "git status --short; ln -s a.txt link; chmod +x a.txt; echo x > forced.log; git add -Af; git commit -qm Mine"

    run = api.ask(session, script(call("shell", command=f"{work}; git gc -q; git log --format=%an:%s"), "Done."))

    assert api.tool_calls(run)[0]["result"].startswith("ada:Mine\nPat:First\n")
    assert project.push(session)["status"] == "completed"
    assert project.changed() == ["M a.txt", "A forced.log", "A link"]
    assert git(project.bare, "ls-tree", "--format=%(objectmode)", "agent/fix", "a.txt", "link") == "100755\n120000"


def test_the_tool_always_asks_and_pushes_the_files_that_were_shown(api, project):
    agent = api.new_agent(tools=["push", "write_file"], approvals={"push": "never", "write_file": "always"})
    session = project.cloned(agent=agent)
    steps = [
        invocation("write_file", {"path": "a.txt", "content": "two\n"}),
        invocation("push", {"branch": "agent/fix", "message": "Fix"}),
    ]

    run = api.ask(session, script(calls(*steps), "Pushed."))
    write, push = api.tool_calls(run)
    assert (write["status"], push["status"]) == ("waiting", "pending")
    api.decide(write, "approve")
    api.wait_for(run, "waiting")
    assert api.get(f"tool-calls/{push['id']}/")["waiting_for"] == "approval"
    project.put(session, "late.txt", b"not shown")
    # The approval still covers the same files after a cancel and a retry.
    api.cancel(run)
    retried = api.wait_for(api.retry(run), "waiting")
    api.decide(api.tool_calls(retried)[1], "approve")

    assert api.wait_for(retried)["output"] == "Pushed."
    assert project.changed() == ["M a.txt"]
    again = api.ask(session, script(call("push", branch="agent/fix", message="More"), "Denied."))
    assert again["status"] == "waiting"
    api.decide(api.tool_calls(again)[0], "deny")
    assert api.wait_for(again)["output"] == "Denied."
    assert project.log() == ["Fix", "First"]
    assert project.push(session, message="Late")["status"] == "completed"
    assert project.log() == ["Late", "Fix", "First"]


def test_rights_are_the_owners_and_are_checked_again_when_the_run_runs(api, outsider, project, probe):
    session = outsider.new_session()
    url, body = f"sessions/{session['id']}/", {"branch": "agent/fix", "message": "Fix"}
    outsider.refused(400, "POST", f"{url}clone/", {"repository": project.name})
    fields = {"name": "Nightly", "cron": "0 3 * * *", "agent": "tester", "input": "Hi", "paused": True}
    outsider.refused(400, "POST", "schedules/", fields | {"repository": project.name})
    project.change(users=["bob"])
    schedule = outsider.post("schedules/", **fields, repository=project.name)
    assert project.clone(session, outsider)["status"] == "completed"
    api.refused(403, "POST", f"{url}push/", body)
    outsider.send(session, script(call("repeatable", probe=probe, block=True), "Done."))
    queued = outsider.post(f"{url}push/", **body)

    project.change(users=[])
    probe.open()

    assert "may use" in outsider.wait_for(queued)["detail"]
    outsider.refused(403, "POST", f"{url}push/", body)
    outsider.refused(403, "POST", f"runs/{queued['id']}/retry/", {})
    assert "may use" in str(outsider.refused(400, "POST", f"schedules/{schedule['id']}/run/", {}))
    outsider.delete(f"schedules/{schedule['id']}/")
    theirs = api.new_session(end_user="customer")
    assert "end user" in str(api.refused(400, "POST", f"sessions/{theirs['id']}/clone/", {"repository": project.name}))


@pytest.mark.slow
def test_a_push_that_is_repeated_after_a_crash_makes_one_commit(make_site, server, tmp_path):
    marker = tmp_path / "ran"
    (tmp_path / "config").write_text(f'[url "{marker}"]\ninsteadOf = http://\n[commit]\ngpgSign = true\n')
    site = make_site(GIT_CONFIG_GLOBAL=str(tmp_path / "config"), GIT_DIR=str(marker))
    project = Project(site.api, server)
    session = project.cloned()
    project.put(session, "a.txt", b"two\n")
    taken, gate = threading.Event(), threading.Event()
    server.after = lambda path: path.endswith("/git-receive-pack") and (taken.set(), gate.wait(30))

    run = site.api.post(f"sessions/{session['id']}/push/", branch="agent/fix", message="Fix")
    assert taken.wait(30)
    site.server.kill()
    gate.set()
    git(project.work, "pull", "-q", "origin", "agent/fix")
    pushed = git(project.work, "rev-parse", "HEAD")
    commit(project.work, {"theirs.txt": "x"}, "Theirs")
    git(project.work, "push", "-q", "origin", "HEAD:agent/fix")
    shutil.rmtree(site.home / "mirrors")
    site.serve()

    assert pushed[:12] in site.api.wait_for(run, "completed")["output"]
    assert project.log() == ["Theirs", "Fix", "First"]
    assert not marker.exists()
