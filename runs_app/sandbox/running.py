"""One command, from its start until the last of its processes is gone."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from runs_app.conf import app_settings
from runs_app.sandbox import bubblewrap, limits
from runs_app.sandbox.masking import Secrets
from runs_app.sandbox.output import Output

# The lifeline reads a pipe that only the worker holds, and kills the process group when that closes. It covers the
# moment before bubblewrap has asked to die with its parent, and commands that run without a sandbox.
LAUNCHER = """
exec 3<&0 </dev/null
(trap '' HUP INT TERM; read -r _ <&3; kill -KILL 0) >/dev/null 2>&1 &
{ echo 1000 >/proc/self/oom_score_adj; ulimit -c 0; ulimit -f "$1"; } 2>/dev/null
shift
exec "$@" 3<&-
"""
# The variables are read from a file descriptor by the last shell before the command. So no list of processes shows
# them, and none of them, such as LD_PRELOAD or BASH_ENV, reaches a process outside the sandbox.
EXPORT = """while IFS= read -r -d '' -u {0}; do set -- "$@" "$REPLY"; done; exec {0}<&-; export "${{@:2}}"; """


class Cancelled(Exception):
    pass


@dataclass(frozen=True)
class Ending:
    """`stopped` names the limit for which the command was killed, if it was. `notes` are on its use of the network."""

    output: str
    code: int
    stopped: str
    notes: Sequence[str]


@dataclass(frozen=True)
class Conditions:
    """What a call's commands are given. `hosts` count only in a sandbox, and never come with `network`."""

    network: bool = False
    hosts: Sequence[str] = ()
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    secrets: Secrets = field(default_factory=Secrets)
    with_cache: bool = False


def run(
    command: str,
    folder: Path,
    conditions: Conditions,
    seconds: float,
    show: Callable[[str], None],
    cancel: threading.Event,
    *,
    stop_at_error: bool = False,
) -> Ending:
    """Blocks until the end, as it must: the sandbox dies with the thread that started it."""
    with ExitStack() as stack:
        script, variables, descriptors, notes = "", dict(conditions.variables), [], []
        if conditions.hosts and not app_settings.AGENTSITE_UNSANDBOXED_SHELL:
            from runs_app.sandbox import proxy  # noqa: PLC0415 - most workers never need it

            serving = stack.enter_context(proxy.serving(conditions.hosts, conditions.secrets))
            script, variables, notes = serving.script, serving.variables | variables, serving.notes
            descriptors.append(serving.descriptor)
        if variables:
            descriptors.append(stack.enter_context(_file_of(variables)))
            script += EXPORT.format(descriptors[-1])
        script += f'"$BASH" -{"e" * stop_at_error}c "$1" bash'
        process = stack.enter_context(_start(script, command, folder, conditions.network, descriptors))
        assert process.stdout
        output, leader = Output(process.stdout.fileno(), show, conditions.secrets), psutil.Process(process.pid)
        try:
            meter, stopped = limits.Meter(leader, folder, seconds, with_cache=conditions.with_cache), ""
            while _alive(leader) and not stopped and not cancel.is_set():
                output.gather()
                stopped = meter.exceeded(output.size)
        finally:
            _kill(leader)
        if cancel.is_set():
            raise Cancelled
        output.gather()
    code = process.returncode if process.returncode >= 0 else 128 - process.returncode
    return Ending(output.finish(cut=bool(stopped)), code, stopped, list(notes))


def _start(script: str, command: str, folder: Path, network: bool, descriptors: list[int]) -> subprocess.Popen[bytes]:
    if app_settings.AGENTSITE_UNSANDBOXED_SHELL:
        words, environment = ["bash", "-c", script, "bash", command], bubblewrap.environment(home=str(Path.home()))
    else:
        words, environment = bubblewrap.arguments(script, [command], folder, network=network), bubblewrap.environment()
    return subprocess.Popen(
        ["bash", "-c", LAUNCHER, "bash", str(-(-limits.largest_file() // 1024)), *words],
        cwd=folder,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        pass_fds=descriptors,
        start_new_session=True,  # A process group to kill, and no terminal to type into.
    )


@contextmanager
def _file_of(variables: Mapping[str, str]) -> Iterator[int]:
    """A file without a name, and on Linux in memory alone."""
    with os.fdopen(os.memfd_create("variables"), "w+b") if hasattr(os, "memfd_create") else TemporaryFile() as file:
        file.write("".join(f"{name}={value}\0" for name, value in variables.items()).encode())
        file.seek(0)
        yield file.fileno()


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
