"""The worker's side, in this process: its mirrors and its transports."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from runs_app import encryption
from runs_app.models import Repository
from runs_app.repositories import mirrors
from runs_app.repositories.git import Job
from tests.support.git_server import commit, git

# It checks what a server would, and then runs the command here.
SSH = """#!/bin/sh
for last; do :; done
case "$*" in *"-F /dev/null"*StrictHostKeyChecking=yes*IdentityFile=key*git@example.invalid*) ;; *) exit 255;; esac
test "$(cat key known_hosts)" = "the key
the host" && test -n "$(find key -perm 600)" && unset GIT_DIR && exec sh -c "$last"
"""


@pytest.fixture
def home(settings, tmp_path):
    settings.AGENTSITE_HOME = tmp_path / "the 100% home"
    settings.AGENTSITE_HOME.mkdir()
    return settings.AGENTSITE_HOME


def fetched(repository):
    """The subject of the default branch's last commit, read through the mirror."""
    with mirrors.borrow(repository, Job(lambda text: None)) as mirror:
        tip = mirror.list_refs().refs["HEAD"]
        mirror.fetch_all()
        return mirror.git.run("log", "-1", "--format=%s", tip)


def test_a_mirror_is_shared_mended_and_removed_with_its_repository(transactional_db, home, server):
    repository = Repository.objects.create(name="shop", url=server.add("shop", {"a.txt": "one"}).as_uri())
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(fetched, [repository] * 3)) == ["First"] * 3
    [place] = (home / "mirrors").iterdir()

    (place / "mirror.git/refs/heads/main.lock").touch()  # As a fetch leaves it when it is killed.
    commit(server.work("shop"), {}, "Second")
    git(server.work("shop"), "push", "-q", "origin", "main")
    assert fetched(repository) == "Second"
    for path in (place / "mirror.git/objects").glob("??/*"):  # As a power cut leaves them.
        path.unlink()
        path.touch()
    assert fetched(repository) == "Second"

    (place / "job-of-a-dead-worker").mkdir()
    mirrors.sweep()
    assert {path.name for path in place.iterdir()} == {"mirror.git", "fetch.lock"}
    with mirrors.borrow(repository, Job(lambda text: None)):
        repository.delete()
        mirrors.sweep()
        assert place.exists()
    mirrors.sweep()
    assert not place.exists()


def test_ssh_gets_the_key_and_the_hosts_in_files_that_last_for_one_job(home, server, tmp_path, monkeypatch):
    (tmp_path / "ssh").write_text(SSH)
    (tmp_path / "ssh").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    url, secret = f"git@example.invalid:{server.add('shop', {'a.txt': 'one'})}", encryption.encrypt("the key")

    assert fetched(Repository(pk=1, url=url, encrypted_secret=secret, known_hosts="the host")) == "First"
    assert not list(home.rglob("key"))
