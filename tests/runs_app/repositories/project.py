"""A repository on a git server that a site knows, and the requests that tests make about it."""

import io
import tarfile

from tests.support.client import id_of
from tests.support.git_server import git
from tests.support.probes import unique

FILES = {"a.txt": "one\n", "src/b.txt": "b\n", ".gitignore": "build/\n*.log\n", "kept.log": "tracked\n"}


class Project:
    def __init__(self, api, server, files=FILES, **fields):
        self.api, self.name = api, unique("shop")
        self.bare, self.work = server.add(self.name, files), server.work(self.name)
        api.post("repositories/", **{"name": self.name, "url": server.url(self.name), "secret": server.secret} | fields)

    def change(self, **fields):
        return self.api.patch(f"repositories/{self.name}/", **fields)

    def clone(self, session, api=None, **body):
        api = api or self.api
        return api.wait_for(api.post(f"sessions/{id_of(session)}/clone/", repository=self.name, **body))

    def cloned(self, **fields):
        """A new session that has cloned it."""
        run = self.clone(session := self.api.new_session(**fields))
        assert run["status"] == "completed", run["detail"]
        return session

    def push(self, session, branch="agent/fix", message="Fix", **body):
        return self.api.wait_for(
            self.api.post(f"sessions/{id_of(session)}/push/", branch=branch, message=message, **body)
        )

    def put(self, session, path, data, **query):
        self.api.request(
            "PUT", f"sessions/{id_of(session)}/files/{path}", content=data, params=query
        ).raise_for_status()

    def paths(self, session):
        found = (file["path"] for file in self.api.rows(f"sessions/{id_of(session)}/files/"))
        return [path for path in found if not path.startswith(".git/")]

    def unpack(self, session, folder):
        """Write the session's workspace to a folder."""
        packed = self.api.request("GET", f"sessions/{id_of(session)}/archive/").content
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            archive.extractall(folder, filter="tar")
        return folder

    def log(self, branch="agent/fix"):
        return git(self.bare, "log", "--format=%s", branch).splitlines()

    def changed(self, branch="agent/fix"):
        return git(self.bare, "diff", "--name-status", "--no-renames", "main", branch).replace("\t", " ").splitlines()

    def hook(self, name, script):
        """Give the server's repository a hook."""
        (self.bare / "hooks").mkdir(exist_ok=True)
        (path := self.bare / "hooks" / name).write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return path
