"""Checking schemas, and values against them, with a limit on time.

Child processes do the work. A short schema can keep a validator busy for years, inside a regular expression that holds
the GIL, and only a process can be stopped from that.
"""

import asyncio
import atexit
import hashlib
import json
import signal
import subprocess
import sys
import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from sessions_app.text import clean

VALUE_SECONDS = 3  # Of CPU time, so that a busy machine fails no check.
SCHEMA_SECONDS = 0.25  # And one more for each CHARACTERS_A_SECOND, since one request may bring many small schemas.
CHARACTERS_A_SECOND = 20_000
REMEMBERED = 10_000
IDLE_SECONDS = 30
CHILDREN = 4

_SCRIPT = Path(__file__).with_name("checker.py")

_Child = subprocess.Popen[bytes]


class _Pool:
    """Starts children as they are needed, and ends each once it has been idle for a while."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(CHILDREN, "schemas")
        self._idle: deque[tuple[_Child, threading.Timer]] = deque()
        self._lock = threading.Lock()
        atexit.register(self._retire)

    def submit(self, **request: Any) -> Future[list[str]]:
        return self._threads.submit(self._ask, request)

    def _ask(self, request: dict[str, Any]) -> list[str]:
        """Raises ChildProcessError if two children in turn end for a reason other than the time limit."""
        line = json.dumps(request).encode() + b"\n"
        for take in (self._take, _start):
            child = take()
            assert child.stdin
            assert child.stdout
            with suppress(BrokenPipeError):
                child.stdin.write(line)
                child.stdin.flush()
            if (answer := child.stdout.readline()).endswith(b"\n"):
                self._keep(child)
                return [clean(fault) for fault in json.loads(answer)]
            if (status := _end(child)) == -signal.SIGPROF:
                return [f"checking it takes more than {request['seconds']:.2g} s"]
        raise ChildProcessError(f"The process that checks JSON Schemas ended with status {status}.")

    def _take(self) -> _Child:
        with self._lock:
            if self._idle:
                child, timer = self._idle.pop()
                timer.cancel()
                return child
        return _start()

    def _keep(self, child: _Child) -> None:
        timer = threading.Timer(IDLE_SECONDS, self._retire, [child])
        timer.daemon = True
        with self._lock:
            self._idle.append((child, timer))
            timer.start()

    def _retire(self, only: _Child | None = None) -> None:
        """End this child if it is still idle, or else all that are."""
        with self._lock:
            retired = [entry for entry in self._idle if only in (None, entry[0])]
            for entry in retired:
                self._idle.remove(entry)
        for child, _ in retired:
            _end(child)


# Apart, so that a request that brings a schema never waits behind the slow checks of runs.
_FOR_SCHEMAS, _FOR_VALUES = _Pool(), _Pool()
_valid: set[bytes] = set()  # Clients send the same schemas with every request.


def schema_faults(schema: dict[str, Any]) -> str:
    """Say why a schema cannot be used, or nothing if it can. Blocks the calling thread."""
    text = json.dumps(schema)
    if (digest := hashlib.sha256(text.encode()).digest()) in _valid:
        return ""
    seconds = SCHEMA_SECONDS + len(text) / CHARACTERS_A_SECOND
    if not (faults := _FOR_SCHEMAS.submit(schema=schema, seconds=seconds).result()):
        if len(_valid) >= REMEMBERED:
            _valid.clear()
        _valid.add(digest)
    return "; ".join(faults)


async def value_faults(schema: dict[str, Any], value: Any) -> str:
    """Say what keeps a value from fitting a schema, or nothing if it fits. One that cannot be checked does not fit."""
    return "; ".join(await asyncio.wrap_future(_FOR_VALUES.submit(schema=schema, value=value, seconds=VALUE_SECONDS)))


def _start() -> _Child:
    """In a session of its own, since a Ctrl-C is for the server, which still needs the child while it drains."""
    command = [sys.executable, "-P", "-W", "ignore", str(_SCRIPT)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)


def _end(child: _Child) -> int:
    child.kill()
    with suppress(BrokenPipeError):
        child.communicate()
    return child.wait()
