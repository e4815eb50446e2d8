"""Child processes that keep a log and end with the test run."""

import contextlib
import os
import signal
import socket
import subprocess
from pathlib import Path

from tests.support.forks import Fork
from tests.support.waiting import PATIENCE, wait_until

CHECKOUT = Path(__file__).resolve().parents[2]

# Every log of this test process, and how much of it was written before the current test.
LOGS = {}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Process:
    """A command that leads its own process group."""

    def __init__(self, command, log_path, *, forked=False, **options):
        self.command, self.log_path = [str(word) for word in command], log_path
        LOGS.setdefault(log_path, 0)
        with log_path.open("ab") as log:
            self._log_start = log.tell()
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            if forked:
                self.popen = Fork(self.command, log_path, **options)
            else:
                self.popen = subprocess.Popen(self.command, start_new_session=True, **streams, **options)
        self.pid = self.popen.pid

    @property
    def log(self):
        return self.log_path.read_bytes()[self._log_start :].decode(errors="replace")

    @property
    def alive(self):
        return self.popen.poll() is None

    def wait_ready(self, is_ready):
        def ready():
            assert self.alive, f"{' '.join(self.command)} exited with {self.popen.returncode}:\n{self.log}"
            return is_ready()

        wait_until(ready, f"{' '.join(self.command)} to be ready", seconds=2 * PATIENCE)
        return self

    def signal(self, number):
        self.popen.send_signal(number)

    def freeze(self):
        self.signal(signal.SIGSTOP)

    def thaw(self):
        self.signal(signal.SIGCONT)

    def wait(self):
        """Return the exit code."""
        return self.popen.wait(PATIENCE)

    def terminate(self):
        """Ask it to stop, and return the exit code."""
        self.signal(signal.SIGTERM)
        return self.wait()

    def kill(self):
        """kill -9, its children too."""
        if self.popen.returncode is None:  # Once it has been reaped, its id may be somebody else's.
            with contextlib.suppress(ProcessLookupError):
                self.signal(signal.SIGKILL)  # A fork may not have made its group yet.
                os.killpg(self.pid, signal.SIGKILL)
            self.wait()
