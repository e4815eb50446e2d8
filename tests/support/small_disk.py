"""A small file system for one PostgreSQL database, which a test can fill without touching the machine's disk."""

import errno
import os
from contextlib import contextmanager
from pathlib import Path

from tests.support.probes import unique
from tests.support.processes import Process
from tests.support.servers import POSTGRES_USER


class SmallDisk:
    """A tmpfs in a mount namespace of its own, made by bubblewrap. It needs no privileges and goes with its process.

    The database's tables and indexes move onto it. The write-ahead log does not: without room for that, PostgreSQL
    stops, which is an outage like any other.
    """

    def __init__(self, postgres, database, megabytes):
        self.postgres, self.database, self.size, self.name = postgres, database, megabytes * 2**20, unique("disk")

    def __enter__(self):
        (mount := self.postgres.folder / self.name).mkdir()
        tmpfs = ["--size", self.size, "--perms", "0700", "--tmpfs", mount]
        keep = f"touch {mount}/ballast; echo $$; exec sleep infinity"
        command = ["bwrap", "--dev-bind", "/", "/", *tmpfs, "sh", "-c", keep]
        self.process = Process(command, mount.with_suffix(".log"), cwd="/", **POSTGRES_USER)
        self.process.wait_ready(lambda: self.process.log.strip().isdigit())
        self.folder = Path(f"/proc/{self.process.log.strip()}/root{mount}")
        self.postgres.sql(f"CREATE TABLESPACE {self.name} LOCATION '{self.folder}'")
        self.postgres.sql(f"ALTER DATABASE {self.database} SET TABLESPACE {self.name}")
        return self

    def __exit__(self, *_):
        try:
            if not self.postgres.process.alive:
                self.postgres.start()
            self.postgres.sql(f"DROP DATABASE {self.database} WITH (FORCE)")
            self.postgres.sql(f"DROP TABLESPACE {self.name}")
        finally:
            self.process.kill()

    @contextmanager
    def filled(self, leaving=0):
        """Take all its free space, but for `leaving` bytes."""
        with (self.folder / "ballast").open("r+b") as ballast:
            try:
                taken = 0
                while (free := self._free() - leaving) > 0:
                    assert free <= self.size, "This is not the small disk."
                    try:
                        os.posix_fallocate(ballast.fileno(), taken, piece := min(free, 2**24))
                        taken += piece
                    except OSError as error:
                        if error.errno != errno.ENOSPC:  # With that, PostgreSQL has taken some meanwhile.
                            raise
                yield
            finally:
                ballast.truncate(0)

    def _free(self):
        state = os.statvfs(self.folder)
        return state.f_bavail * state.f_frsize
