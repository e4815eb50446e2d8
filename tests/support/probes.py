"""Files through which a test sees into, and holds up, code that runs in another process."""

import asyncio
import os
import secrets
import time
from pathlib import Path

from tests.support.waiting import wait_until

FOLDER_VARIABLE = "AGENTSITE_TEST_PROBES"


def unique(prefix="t"):
    return f"{prefix}{secrets.token_hex(5)}"


class Probe(str):
    """A name that can travel in a script or a tool's arguments. It has a trace, and a gate that starts closed."""

    def __new__(cls, name=None):
        return super().__new__(cls, name or unique("probe"))

    @property
    def trace(self):
        """One line for each time that something reached this probe."""
        path = self._file("trace")
        return path.read_text().splitlines() if path.exists() else []

    def wait_reached(self, times=1):
        wait_until(lambda: len(self.trace) >= times, f"{self} to be reached {times} time(s)")

    def open(self):
        self._file("open").touch()

    def record(self, line="reached"):
        with self._file("trace").open("a") as trace:
            trace.write(f"{line}\n")

    def pass_gate(self):
        while not self._file("open").exists():
            time.sleep(0.01)

    async def apass_gate(self):
        while not self._file("open").exists():  # noqa: ASYNC110 - another process opens it
            await asyncio.sleep(0.01)

    def _file(self, suffix):
        return Path(os.environ[FOLDER_VARIABLE], f"{self}.{suffix}")
