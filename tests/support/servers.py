"""Real PostgreSQL and Redis servers on loopback, which a test can stop and start again."""

import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

from tests.support.probes import unique
from tests.support.processes import Process, free_port

# PostgreSQL refuses to run as root.
POSTGRES_USER = {"user": "postgres", "group": "postgres", "extra_groups": []} if os.geteuid() == 0 else {}


def postgres_programs():
    """The folder that holds PostgreSQL's server programs, or None."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda path: float(path.parts[-3]))
    initdb = debian[-1] if debian else shutil.which("initdb")
    return Path(initdb).resolve().parent if initdb else None


class Server:
    """Runs inside a `with` block, and keeps its port and folder across restarts."""

    process = None

    def __enter__(self):
        # Not under pytest's temporary folder, which another user can't enter.
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="agentsite-test-")), free_port()
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self.process:
            self.stop()
        shutil.rmtree(self.folder)

    def restart(self):
        self.stop()
        self.start()


class Postgres(Server):
    def start(self):
        owner = POSTGRES_USER
        programs, data = postgres_programs(), self.folder / "data"
        if not data.exists():
            if owner:
                shutil.chown(self.folder, "postgres")
            initdb = [programs / "initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8"]
            subprocess.run([*initdb, "--no-locale", data], check=True, stdout=subprocess.DEVNULL, cwd="/", **owner)
        settings = ["listen_addresses=127.0.0.1", f"port={self.port}", "unix_socket_directories=", "fsync=off"]
        settings.append("max_connections=200")  # As in compose.yaml. The chaos trial's four processes can fill 100.
        command = [programs / "postgres", "-D", data, *(f"--{setting}" for setting in settings)]
        self.process = Process(command, self.folder / "postgres.log", cwd="/", **owner)
        self.process.wait_ready(lambda: "ready to accept connections" in self.process.log)

    def stop(self, *, crash=False):
        """Drop every connection and stop; with `crash`, without a checkpoint."""
        self.process.signal(signal.SIGQUIT if crash else signal.SIGINT)
        self.process.wait()

    def url(self, database="postgres"):
        return f"postgres://postgres@127.0.0.1:{self.port}/{database}"

    def create_database(self, template="template1"):
        name = unique("site")
        self.sql(f"CREATE DATABASE {name} TEMPLATE {template}")
        self.sql("CHECKPOINT")  # Until one, the copy's sequences are not logged, and a crash would set them back.
        return name

    def sql(self, statement, database="postgres"):
        """Return the rows as lines of text."""
        psql = [postgres_programs() / "psql", "--no-psqlrc", "--no-align", "--tuples-only", "--quiet"]
        return subprocess.check_output([*psql, "--command", statement, self.url(database)], text=True).splitlines()


class Redis(Server):
    """Keeps nothing on disk, so a restart loses every message."""

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", ""]
        self.process = Process(command, self.folder / "redis.log", cwd=self.folder)
        self.process.wait_ready(lambda: "ready to accept connections" in self.process.log.lower())

    def stop(self):
        self.process.kill()
