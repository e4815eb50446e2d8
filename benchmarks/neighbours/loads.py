"""What the heavy user does. Each function prepares its work and returns it, to be done while the light user is timed.

A load that lasts is set going by the function itself, which then returns `_stay`.
"""

import os
import socket
import time
from collections.abc import Callable

from benchmarks.options import scaled
from benchmarks.scripted import PATIENCE, Scripted, file_steps
from benchmarks.target import expect
from tests.support.scripts import calls, fail, invocation, say, script
from tests.support.waiting import wait_until

Work = Callable[[], object]

MIB = 2**20


def quiet(target: Scripted, scale: float) -> Work:
    return _stay


def large_import(target: Scripted, scale: float) -> Work:
    export = file_steps(scaled(1_200, scale))
    return lambda: target.restore(export)


def large_input(target: Scripted, scale: float) -> Work:
    """All its words differ, and it is done once search finds the one in the middle."""
    words = [f"w{number:08}" for number in range(scaled(970 * MIB // 1000, min(scale, 1)))]
    words[len(words) // 2] = "needle"
    text = " ".join(words)[: 97 * MIB // 10]

    def work() -> None:
        target.api.send(target.session(), text)
        wait_until(is_indexed, "the index", seconds=PATIENCE)

    def is_indexed() -> bool:
        time.sleep(0.5)
        return bool(target.api.rows("sessions/", q="needle"))

    return work


def deletion(target: Scripted, scale: float) -> Work:
    session, each = target.session(), scaled(20, scale**0.5)
    target.turn(session, [_task(script(calls(*[_task("Hello")] * each)))] * each)
    return lambda: target.api.delete(f"sessions/{session}/")


def uploads(target: Scripted, scale: float) -> Work:
    route, contents = f"sessions/{target.session()}/", [os.urandom(24 * MIB) for _ in range(scaled(10, scale))]

    def work() -> None:
        for number, data in enumerate(contents):
            expect("status", 201, target.api.request("PUT", f"{route}files/{number}", content=data).status_code)
        target.api.delete(route)

    return work


def shell(target: Scripted, scale: float) -> Work:
    command = f"for n in $(seq {scaled(10, scale)}); do head -c {24 * MIB} /dev/urandom > $n; done"
    return lambda: target.turn(target.session(), [invocation("shell", {"command": command})])


def hung_tools(target: Scripted, scale: float) -> Work:
    _start(target, calls(*[invocation("hang")] * scaled(25, scale)))
    return _stay


def blocking_tool(target: Scripted, scale: float) -> Work:
    _start(target, calls(invocation("block")))
    return _stay


def subagents(target: Scripted, scale: float) -> Work:
    each = scaled(20, scale**0.5)
    _start(target, calls(*[_task(script(calls(*[_task(script(say("Late", delay=PATIENCE)))] * each)))] * each))
    return _stay


def rate_limited(target: Scripted, scale: float) -> Work:
    for _ in range(scaled(500, scale)):
        target.api.send(target.session(), script(fail(429, retry_after=55)))
    _settle(target)
    return _stay


def silent_receiver(target: Scripted, scale: float) -> Work:
    receiver = target.bench.cleanup.enter_context(socket.create_server(("127.0.0.1", 0), backlog=1024))
    target.api.post("webhooks/", url=f"http://127.0.0.1:{receiver.getsockname()[1]}/")
    for _ in range(scaled(80, scale)):
        target.finish(target.api.send(target.session(), "Hello"))
    return _stay


def _task(prompt: str) -> object:
    return invocation("task", {"agent": "scripted", "prompt": prompt})


def _start(target: Scripted, step: object) -> None:
    target.api.send(target.session(), script(step))
    _settle(target)


def _settle(target: Scripted) -> None:
    """Wait until the site has started all that it will, and uses under a fifth of a core."""
    for _ in range(60):
        before = target.meter.cpu_seconds()
        time.sleep(1)
        if target.meter.cpu_seconds() - before < 0.2:
            return


def _stay() -> None:
    time.sleep(4)


LOADS: dict[str, tuple[Callable[[Scripted, float], Work], str]] = {
    "quiet": (quiet, "Nobody"),
    "import": (large_import, "An import of 1,200 file steps"),
    "input": (large_input, "An input of 9.7 MiB, and its indexing"),
    "deletion": (deletion, "Deleting a session with 420 subagents"),
    "uploads": (uploads, "Ten uploads of 24 MiB, and deleting them"),
    "shell": (shell, "A shell call that writes ten files of 24 MiB"),
    "hung": (hung_tools, "25 sync tools that query and hang"),
    "blocking": (blocking_tool, "An async tool that blocks"),
    "subagents": (subagents, "420 subagents on a silent model"),
    "limited": (rate_limited, "500 runs that wait out a Retry-After"),
    "receiver": (silent_receiver, "80 deliveries to a silent receiver"),
}
