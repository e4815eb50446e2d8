"""The child process that runs one model, shared by every request for it.

Two threads serve its pipes, so that an engine belongs to no event loop and blocks none.
"""

import asyncio
import itertools
import json
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from runs_app.local import subprocesses
from runs_app.local.subprocesses import Frame

IDLE_SECONDS = 600.0
# mistralrs cannot be interrupted while it reads a prompt, which can take minutes. If a cancelled request is
# still at it after this long and nobody else is being served, the process is ended instead.
CANCEL_SECONDS = 2.0

_WAKE = b""


class Engine:
    def __init__(self, folder: Path) -> None:
        self.unloadable = ""
        self.ending = ""
        self._loaded = False
        self._retired = False
        self._lock = threading.Lock()
        self._numbers = itertools.count()
        self._listeners: dict[int, Callable[[Frame], object]] = {}
        self._abandoned: set[int] = set()
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        threads = str(max(1, (os.cpu_count() or 1) - 1))  # One core is left for the server.
        self._child = subprocesses.spawn(
            "generate.py",
            str(folder),
            inherit=("RAYON_NUM_THREADS", "RUST_LOG", "MISTRALRS_", "CUDA_VISIBLE_DEVICES"),
            defaults={"HF_HUB_OFFLINE": "1", "RUST_LOG": "error", "RAYON_NUM_THREADS": threads},
        )
        for serve in (self._read, self._write):
            threading.Thread(target=serve, name="local-model", daemon=True).start()

    @property
    def pid(self) -> int:
        return self._child.pid

    @property
    def alive(self) -> bool:
        return not self._retired and self._child.poll() is None

    @property
    def ready(self) -> bool:
        """Loaded, and not about to be ended over a cancelled request."""
        with self._lock:
            return self._loaded and self.alive and not self._only_abandoned

    @property
    def failed_to_load(self) -> bool:
        return bool(self.ending) and not self._loaded

    def keep(self) -> None:
        """Start the idle time afresh."""
        self._outbox.put(_WAKE)

    def stop(self) -> None:
        self._retired = True
        self._child.kill()

    @contextmanager
    def generate(self, request: Frame) -> Iterator[asyncio.Queue[Frame]]:
        """The frames of one answer, of which the last has `end`. Leaving the block before then cancels it."""
        loop = asyncio.get_running_loop()
        frames: asyncio.Queue[Frame] = asyncio.Queue()
        number = next(self._numbers)
        self._submit(number, request, lambda frame: loop.call_soon_threadsafe(frames.put_nowait, frame))
        try:
            yield frames
        finally:
            with self._lock:
                if self._listeners.pop(number, None):
                    self._abandoned.add(number)
                    self._outbox.put(_encode({"id": number, "cancel": True}))

    @property
    def _only_abandoned(self) -> bool:
        return bool(self._abandoned) and not self._listeners

    def _submit(self, number: int, request: Frame, listener: Callable[[Frame], object]) -> None:
        line = _encode({"id": number, "request": request})
        with self._lock:
            if self.ending:
                listener({"end": "died", "error": self.ending})
            else:
                self._listeners[number] = listener
                self._outbox.put(line)

    def _read(self) -> None:
        try:
            for frame in subprocesses.frames(self._child):
                if "id" in frame:
                    self._deliver(frame)
                else:
                    self._loaded, self.unloadable = "loaded" in frame, frame.get("unloadable", "")
        finally:
            self.stop()
            ending = subprocesses.ending(self._child)
            with self._lock:
                self.ending = ending
                waiting = list(self._listeners)
            for number in waiting:
                self._deliver({"id": number, "end": "died", "error": ending})
            self._outbox.put(_WAKE)

    def _deliver(self, frame: Frame) -> None:
        with self._lock:
            listener = self._listeners.get(frame["id"])
            if frame["end"]:
                self._listeners.pop(frame["id"], None)
                self._abandoned.discard(frame["id"])
                self._outbox.put(_WAKE)
        if listener:
            with suppress(RuntimeError):  # Its event loop has closed.
                listener(frame)

    def _write(self) -> None:
        assert self._child.stdin
        with suppress(BrokenPipeError), self._child.stdin as pipe:
            while not self._retired:
                try:
                    pipe.write(self._outbox.get(timeout=CANCEL_SECONDS if self._only_abandoned else IDLE_SECONDS))
                    pipe.flush()
                except Empty:
                    with self._lock:
                        if self._loaded and not self._listeners and self._outbox.empty():
                            self.stop()


def _encode(frame: Frame) -> bytes:
    """Half an emoji becomes a question mark, because mistralrs refuses it."""
    return json.dumps(frame, ensure_ascii=False).encode(errors="replace") + b"\n"
