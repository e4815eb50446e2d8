"""Running git with none of this machine's configuration, so that it dies with its call and with its worker."""

import os
import re
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, cast

from sessions_app.text import clip, plain

PROGRESS_SECONDS = 1
KEPT_LINES = 30

# The first process reads a pipe that only the worker holds, and kills the whole group when that closes.
LAUNCHER = """
exec 3<&0 <"$1"
(trap '' HUP INT TERM; read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 &
shift
exec git "$@" 3<&-
"""
ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
SETTINGS = {
    "core.bigFileThreshold": "32m",
    "core.hooksPath": os.devnull,
    "gc.autoDetach": "false",
    "maintenance.autoDetach": "false",
    # After a redirect git would go on with the same credential at the new address.
    "http.followRedirects": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "120",
}
_COUNTING = re.compile(r"(remote: )?([A-Z][a-z ]+: +\d+(%|,|$)|Total \d+ \(|Delta compression using)")


class GitError(Exception):
    """A clone or a push failed. The message is written for people and for the model."""


class Cancelled(Exception):
    pass


class Job:
    """One clone or push: where its progress goes, and how another thread stops it."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self.show = show
        self.cancelled = threading.Event()
        self._lifelines: set[IO[bytes]] = set()

    def cancel(self) -> None:
        self.cancelled.set()
        for lifeline in list(self._lifelines):
            lifeline.close()

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    @contextmanager
    def holding(self, lifeline: IO[bytes]) -> Iterator[None]:
        self._lifelines.add(lifeline)
        try:
            self.check()
            yield
        finally:
            self._lifelines.discard(lifeline)
            lifeline.close()


class Git:
    """Runs commands on the repository in `folder`. `scratch` is their current folder and their home."""

    def __init__(self, job: Job, folder: Path, scratch: Path) -> None:
        self.job, self.folder, self.scratch = job, folder, scratch

    def run(self, *words: str, given: bytes = b"", env: Mapping[str, str] | None = None) -> str:
        """Return what a local command prints, without the last line's end."""
        with self.open(*words, given=given, env=env) as output:
            return os.fsdecode(output.read()).removesuffix("\n")

    def succeeds(self, *words: str) -> bool:
        try:
            self.run(*words)
        except GitError:
            return False
        return True

    @contextmanager
    def open(
        self,
        *words: str,
        given: bytes = b"",
        env: Mapping[str, str] | None = None,
        settings: Mapping[str, str] | None = None,
        hidden: Sequence[str] = (),
    ) -> Iterator[IO[bytes]]:
        """Give a command's output, to be read to its end. Raises GitError if it fails, with no text of `hidden`."""
        with NamedTemporaryFile(dir=self.scratch) as source:
            source.write(given)
            source.flush()
            with subprocess.Popen(
                ["sh", "-c", LAUNCHER, "git", source.name, *words],
                cwd=self.scratch,
                env=self._environment(SETTINGS | dict(settings or {})) | dict(env or {}),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            ) as process:
                lifeline, output, errors = (cast(IO[bytes], p) for p in (process.stdin, process.stdout, process.stderr))
                show = self.job.show if "--progress" in words else None
                messages = _Messages(errors, hidden, show)
                try:
                    with self.job.holding(lifeline):
                        yield output
                        process.wait()
                finally:
                    messages.join(5)
        self.job.check()
        if process.returncode == 127:
            raise GitError("git is not installed on this worker.")
        if process.returncode:
            raise GitError("\n".join(messages.lines) or f"git {words[0]} ended with the code {process.returncode}.")

    def _environment(self, settings: Mapping[str, str]) -> dict[str, str]:
        found = ENVIRONMENT | {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(self.scratch)}
        found |= {"GIT_DIR": str(self.folder), "GIT_CONFIG_COUNT": str(len(settings))}
        for number, (key, value) in enumerate(settings.items()):
            found |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
        return found


def masked(text: str, hidden: Sequence[str]) -> str:
    for secret in hidden:
        text = text.replace(secret, "[hidden]")
    return text


class _Messages(threading.Thread):
    """Reads a command's error output. It shows progress now and then, and keeps the last `lines` that say more."""

    def __init__(self, pipe: IO[bytes], hidden: Sequence[str], show: Callable[[str], None] | None) -> None:
        super().__init__(name="git-messages", daemon=True)
        self.lines: list[str] = []
        self._descriptor, self._hidden, self._show = os.dup(pipe.fileno()), hidden, show
        self.start()

    def run(self) -> None:
        shown_at = 0.0
        with os.fdopen(self._descriptor, encoding="utf-8", errors="replace", newline="") as pipe:
            while raw := pipe.readline(2**20):
                if not (line := clip(masked(plain(raw.rstrip()), self._hidden), 1000)).removeprefix("remote:"):
                    continue
                if not _COUNTING.match(line):
                    self.lines = [*self.lines[1 - KEPT_LINES :], line]
                if self._show and (raw.endswith("\n") or time.monotonic() > shown_at + PROGRESS_SECONDS):
                    shown_at = time.monotonic()
                    self._show(f"{line}\n")
