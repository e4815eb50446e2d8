"""A real git server on loopback: smart HTTP behind a password, served by `git http-backend`.

with GitServer(tmp_path) as server:
    bare = server.add("shop", {"a.txt": "one\\n"})
    api.post("repositories/", name="shop", url=server.url("shop"), secret=server.secret)
    ...
    assert git(bare, "log", "--format=%s", "agent/fix") == "Fix\\nFirst"
"""

import base64
import os
import shutil
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.probes import unique

ENVIRONMENT = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
PERSON = ("-c", "user.name=Pat", "-c", "user.email=pat@example.com")


def git(folder, *words):
    """Run a git command that must succeed, and return what it printed without the last line's end."""
    __tracebackhide__ = True
    ran = subprocess.run(["git", *PERSON, *map(str, words)], cwd=folder, env=ENVIRONMENT, capture_output=True)
    assert ran.returncode == 0, f"git {' '.join(map(str, words))}: {ran.stderr.decode(errors='replace')}"
    return ran.stdout.decode(errors="replace").removesuffix("\n")


def commit(work, contents, message):
    """Write files in a work tree, commit all that it holds, and return the commit's id."""
    for path, data in contents.items():
        (work / path).parent.mkdir(parents=True, exist_ok=True)
        (work / path).write_bytes(data.encode() if isinstance(data, str) else data)
    git(work, "add", "--all", "--force")
    git(work, "commit", "--quiet", "--allow-empty", "-m", message)
    return git(work, "rev-parse", "HEAD")


class GitServer:
    """`requests` has each request's path and Authorization. `before` and `after` are called around each answer.

    With `redirect` set to a URL, it sends every request there.
    """

    def __init__(self, folder):
        self.folder = Path(folder, unique("git"))
        self.folder.mkdir()
        self.password = unique("password")
        self.secret = f"pat:{self.password}"
        self.requests, self.redirect = [], ""
        self.before = self.after = lambda path: None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.owner = self
        self.origin = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def url(self, name):
        return f"{self.origin}/{name}.git"

    def work(self, name):
        """The work tree that the repository was made from. It has that repository as its `origin`."""
        return self.folder / f"{name}-work"

    def add(self, name, source):
        """Make a repository whose main has one commit, of a folder or of contents by path. Returns its folder."""
        work, bare = self.work(name), self.folder / f"{name}.git"
        if isinstance(source, dict):
            work.mkdir()
        else:
            shutil.copytree(source, work, symlinks=True)
        git(work, "init", "--quiet", "--template=", "--initial-branch=main")
        commit(work, source if isinstance(source, dict) else {}, "First")
        git(self.folder, "clone", "--quiet", "--template=", "--bare", work, bare)
        git(work, "remote", "add", "origin", bare)
        return bare


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, given = self.server.owner, self.headers.get("Authorization", "")
        server.requests.append((self.path, given))
        body = self._body()
        if base64.b64decode(given.removeprefix("Basic ")).decode().partition(":")[2] != server.password:
            return self._answer(401, {"WWW-Authenticate": 'Basic realm="git"'})
        if server.redirect:
            return self._answer(302, {"Location": server.redirect + self.path})
        server.before(self.path)
        path, _, query = self.path.partition("?")
        env = {"GIT_PROJECT_ROOT": str(server.folder), "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "pat"}
        env |= {"REQUEST_METHOD": self.command, "PATH_INFO": path, "QUERY_STRING": query}
        env |= {"CONTENT_TYPE": self.headers.get("Content-Type", ""), "CONTENT_LENGTH": str(len(body))}
        env |= {"HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", "")}
        env |= {"GIT_PROTOCOL": self.headers.get("Git-Protocol", "")}
        ran = subprocess.run(["git", "http-backend"], input=body, env=ENVIRONMENT | env, capture_output=True)
        server.after(self.path)
        head, _, content = ran.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return self._answer(int(headers.pop("Status", "200")[:3]), headers, content)

    do_POST = do_GET

    def log_message(self, *_):
        pass

    def _body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def _answer(self, status, headers, content=b""):
        with suppress(ConnectionError):  # A test may have killed the client.
            self.send_response(status)
            for name, value in (headers | {"Content-Length": str(len(content))}).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)
