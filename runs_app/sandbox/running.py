"""One command, from its start until the last of its processes is gone."""

import codecs
import os
import re
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from runs_app.conf import app_settings
from runs_app.sandbox import bubblewrap, limits
from sessions_app.text import ESCAPES

TICK = 0.05
UNFINISHED_ESCAPE = re.compile(r"\x1b(\[[0-?]{0,40})?\Z")

# The lifeline reads a pipe that only the worker holds, and kills the process group when that closes. It covers the
# moment before bubblewrap has asked to die with its parent, and commands that run without a sandbox.
LAUNCHER = """
exec 3<&0 </dev/null
(trap '' HUP INT TERM; read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 &
{ echo 1000 >/proc/self/oom_score_adj; ulimit -c 0; ulimit -f "$1"; } 2>/dev/null
shift
exec "$@" 3<&-
"""


class Cancelled(Exception):
    pass


@dataclass(frozen=True)
class Ending:
    """`stopped` names the limit for which the command was killed, if it was."""

    output: str
    code: int
    stopped: str


class Output:
    """All that the command printed. It is shown a tick's worth at a time, in whole characters and without colours."""

    def __init__(self, pipe: int, show: Callable[[str], None]) -> None:
        self.size = 0
        self._pipe, self._show = pipe, show
        self._pieces: list[str] = []
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._open = True
        self._unshown = ""

    def gather(self) -> None:
        data, until = bytearray(), time.monotonic() + TICK
        room = app_settings.AGENTSITE_SHELL_OUTPUT_BYTES + 1 - self.size
        with selectors.PollSelector() as selector:
            selector.register(self._pipe, selectors.EVENT_READ)
            while len(data) < room and selector.select(until - time.monotonic()):
                data += (chunk := os.read(self._pipe, min(2**20, room - len(data))))
                self._open = bool(chunk)
                if not chunk or time.monotonic() > until:
                    break
        self.size += len(data)
        if text := self._decoder.decode(data):
            self._pieces.append(text)
            text = self._unshown + text
            self._unshown = match[0] if (match := UNFINISHED_ESCAPE.search(text)) else ""
            self._show(ESCAPES.sub("", text.removesuffix(self._unshown)))
        if not self._open:
            time.sleep(TICK / 10)  # A closed pipe is always ready, and the command may run on.

    def text(self) -> str:
        return "".join(self._pieces) + self._decoder.decode(b"", final=True)


def run(command: str, folder: Path, *, network: bool, show: Callable[[str], None], cancel: threading.Event) -> Ending:
    """Blocks until the end, as it must: the sandbox dies with the thread that started it."""
    if app_settings.AGENTSITE_UNSANDBOXED_SHELL:
        words, environment = ["bash", "-c", command], bubblewrap.environment(home=str(Path.home()))
    else:
        words, environment = bubblewrap.arguments(command, folder, network=network), bubblewrap.environment()
    with subprocess.Popen(
        ["bash", "-c", LAUNCHER, "bash", str(-(-limits.largest_file() // 1024)), *words],
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,  # A process group to kill, and no terminal to type into.
    ) as process:
        assert process.stdout
        output, leader = Output(process.stdout.fileno(), show), psutil.Process(process.pid)
        meter, stopped = limits.Meter(leader, folder), ""
        try:
            while _alive(leader) and not stopped and not cancel.is_set():
                output.gather()
                stopped = meter.exceeded(output.size)
        finally:
            _kill(leader)
        if cancel.is_set():
            raise Cancelled
        output.gather()
    return Ending(output.text(), process.returncode if process.returncode >= 0 else 128 - process.returncode, stopped)


def _kill(leader: psutil.Process) -> None:
    """The leader has not been reaped yet, so its id cannot be somebody else's."""
    tree = leader.children(recursive=True) if _alive(leader) else []
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader.pid, signal.SIGKILL)
    for process in tree:
        with suppress(psutil.Error):
            process.kill()
    until = time.monotonic() + 10
    while any(map(_alive, tree)):
        if time.monotonic() > until:
            raise TimeoutError("The command's processes were killed, and have not ended.")
        time.sleep(0.005)


def _alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
