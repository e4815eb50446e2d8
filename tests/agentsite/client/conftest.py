import os
import pty
import select
import signal
import subprocess
from contextlib import ExitStack, suppress
from functools import partial

import pytest

from tests.support.site import AGENTSITE, clean_environment
from tests.support.waiting import PATIENCE, wait_until


class Command:
    """`agentsite` as a process. With `terminal`, its input is a pseudo-terminal, and unless that is "input" also
    its standard error. `errors` is then what the terminal shows.
    """

    def __init__(self, stack, arguments, env, terminal, piped):
        command, self._read = [str(AGENTSITE), *arguments], {}
        if terminal:
            self._keys, slave = pty.openpty()
            stack.callback(os.close, self._keys)
            stack.callback(os.close, slave)
            # Opened by the leader of a session, it becomes the controlling terminal, as Ctrl-C needs.
            redirect = "0<>$0" if terminal == "input" else "2<>$0" if piped else "2<>$0 0<&2"
            command = ["sh", "-c", f'exec "$@" {redirect}', os.ttyname(slave), *command]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        heed_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # A shell's background jobs ignore it.
        process = subprocess.Popen(command, env=env, start_new_session=True, preexec_fn=heed_sigint, **pipes)
        self.process = stack.enter_context(process)
        stack.callback(self.process.kill)
        self._errors = self._keys if terminal else self.process.stderr.fileno()
        with suppress(BrokenPipeError), self.process.stdin as stdin:
            stdin.write(piped)

    @property
    def output(self):
        return self._drain(self.process.stdout.fileno())

    @property
    def errors(self):
        return self._drain(self._errors)

    @property
    def session(self):
        self.until("session: ")
        return self.errors.split("session: ")[1].split()[0]

    def until(self, text, times=1):
        wait_until(lambda: (self.output + self.errors).count(text) >= times, f"{text!r} {times} time(s)")

    def type(self, keys):
        os.write(self._keys, keys.encode())

    def wait(self):
        code = self.process.wait(PATIENCE)
        assert "Traceback" not in self.errors, self.errors
        return code

    def _drain(self, descriptor):
        while select.select([descriptor], [], [], 0)[0] and (data := os.read(descriptor, 65536)):
            self._read[descriptor] = self._read.get(descriptor, b"") + data
        return self._read.get(descriptor, b"").decode()


@pytest.fixture
def start(tmp_path):
    """start(api, *arguments) starts a command as on another machine, where it must leave no file."""
    with ExitStack() as stack:

        def start(api, *arguments, terminal=False, piped=b"", **variables):
            env = {name: value for name, value in clean_environment().items() if "proxy" not in name.lower()}
            env |= {"AGENTSITE_URL": api.url, "AGENTSITE_TOKEN": api.token, "AGENTSITE_HOME": str(tmp_path / "home")}
            env |= {"DJANGO_SETTINGS_MODULE": "not.to.be.imported"}
            return Command(stack, arguments, env | variables, terminal, piped)

        yield start
    assert list(tmp_path.iterdir()) == []


@pytest.fixture
def ask(start):
    return lambda api, *arguments, **options: start(api, "ask", *arguments, **options)


@pytest.fixture(scope="session")
def asker(api):
    return api.new_agent(tools=["ask_user", "ask_always", "task"])
