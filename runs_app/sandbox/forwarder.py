"""The one process of ours inside a sandbox that has allowed hosts, and the worker's side of talking to it.

The sandbox has a network of its own, with nothing but loopback. Before the command starts, the forwarder listens there
and passes the socket out over an inherited Unix socket, so the proxy outside accepts the command's connections itself.
It then stays to connect the proxy to the servers that the command starts.
"""

import asyncio
import os
import shlex
import socket
import stat
import struct

from runs_app.sandbox import bubblewrap

PORT = 61128  # Above the ports that Linux hands out, and none that a project's own server is likely to want.

# It runs in whatever Python 3 the sandbox has, so it uses only built-in modules, which also start quickly.
PROGRAM = f"""
import _socket, os, sys
worker = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM, 0, int(sys.argv[1]))
def send(made):
    number = made.fileno().to_bytes(4, sys.byteorder)
    worker.sendmsg([b"1"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, number)])
    made.close()
def connect(port):
    for family, address in (_socket.AF_INET, "127.0.0.1"), (_socket.AF_INET6, "::1"):
        try:
            made = _socket.socket(family)
            made.settimeout(5)
            made.connect((address, port))
        except OSError:
            continue
        return send(made)
    worker.send(b"0")
listener = _socket.socket()
listener.bind(("127.0.0.1", {PORT}))
listener.listen(1024)
send(listener)
if os.fork() == 0:
    os.closerange(0, 3)
    for request in iter(lambda: worker.recv(2), b""):
        connect(int.from_bytes(request, "big"))
os._exit(0)
"""


def fault() -> str:
    """Why the forwarder cannot run here, or nothing."""
    if bubblewrap.find_program("python3"):
        return ""
    return "allowed_hosts needs python3 in the sandbox. Install it under /usr, or add it with AGENTSITE_SHELL_PATHS."


def script(descriptor: int) -> str:
    """The bash commands that start it. It takes no module from the workspace, and the command gets no descriptor."""
    python = shlex.quote(bubblewrap.find_program("python3") or "python3")
    return f"{python} -I -S -c {shlex.quote(PROGRAM)} {descriptor} || exit; exec {descriptor}<&-; "


class Channel:
    """The worker's end. Once the command has started, what comes from the other end is not trusted."""

    def __init__(self, end: socket.socket) -> None:
        end.setblocking(False)
        self._end, self._lock = end, asyncio.Lock()

    async def connect(self, port: int) -> socket.socket | None:
        """A connection to that port within the sandbox, if anything listens on it."""
        async with self._lock:
            try:
                self._end.send(struct.pack("!H", port))
                return await self.receive()
            except OSError:
                return None

    async def receive(self) -> socket.socket | None:
        loop, ready = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(self._end, ready.set)
        try:
            await ready.wait()
        finally:
            loop.remove_reader(self._end)
        _, descriptors, _, _ = socket.recv_fds(self._end, 1, 1)
        try:
            return socket.socket(fileno=os.dup(descriptors[0])) if descriptors and _is_socket(descriptors[0]) else None
        finally:
            for descriptor in descriptors:
                os.close(descriptor)


def _is_socket(descriptor: int) -> bool:
    return stat.S_ISSOCK(os.fstat(descriptor).st_mode)
