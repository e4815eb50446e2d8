"""`agentsite` commands, forked from a process that has imported the large libraries already.

Each is a real process, with its own environment, signals and exit code. Only the imports are shared, which would
take most of the suite's time. None of Agentsite's own code is loaded before the fork.
"""

import multiprocessing
import os
import runpy
import subprocess
import sys

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.support.libraries"])


class Fork:
    """As much of `subprocess.Popen` as `Process` needs."""

    def __init__(self, command, log_path, env, cwd, output_path=None):
        self.command = command
        self._child = _CONTEXT.Process(target=_run, args=(command, output_path or log_path, log_path, env, cwd))
        self._child.start()
        self.pid = self._child.pid

    @property
    def returncode(self):
        return self._child.exitcode

    def poll(self):
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def wait(self, seconds):
        self._child.join(seconds)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.command, seconds)
        return self.returncode


def _run(command, output_path, log_path, env, cwd):
    os.setsid()
    for stream, path in ((sys.stdout, output_path), (sys.stderr, log_path)):
        with path.open("ab") as file:
            os.dup2(file.fileno(), stream.fileno())
        stream.reconfigure(line_buffering=True)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.path[:0] = env.get("PYTHONPATH", "").split(os.pathsep)
    sys.argv[:] = command
    runpy.run_path(command[0], run_name="__main__")
