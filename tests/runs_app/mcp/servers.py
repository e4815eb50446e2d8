"""Servers to register, and short ways to use them."""

import sys
from pathlib import Path

import httpx2
import psutil

from tests.support.probes import unique
from tests.support.processes import Process, free_port
from tests.support.scripts import calls, invocation, script
from tests.support.waiting import wait_until

OFFICIAL, ROGUE = (str(Path(__file__).with_name(f"{name}_server.py")) for name in ("official", "rogue"))


def stdio(*args):
    return {"transport": "stdio", "command": sys.executable, "args": list(args)}


class HttpServer:
    def __init__(self, path, folder, sse=False):
        self.path, self.folder, self.port = path, folder, free_port()
        self.root = f"http://127.0.0.1:{self.port}"
        self.fields = {"transport": "sse" if sse else "http", "url": f"{self.root}/{'sse' if sse else 'mcp'}"}
        self.flags = ["sse"] if sse else []

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.process.kill()

    def start(self):
        self.process = Process([sys.executable, self.path, self.port, *self.flags], self.folder / "mcp.log")
        with httpx2.Client(trust_env=False) as http:
            self.process.wait_ready(lambda: http.get(self.root))
        return self


class Registered:
    """A server that needs no approval unless told to, and an agent with all its tools."""

    def __init__(self, api, **fields):
        self.api, self.name = api, unique("s")
        api.post("tool-servers/", name=self.name, **{"approval": "never"} | fields)
        self.path = f"tool-servers/{self.name}/"
        self.agent = api.new_agent(tools=[f"{self.name}__*"])

    def send(self, tool, /, **arguments):
        step = calls(invocation(f"{self.name}__{tool}", arguments))
        return self.api.send(self.api.new_session(agent=self.agent), script(step, "Done."))

    def use(self, tool, /, **arguments):
        """The run and its call, once it has ended or waits."""
        run = self.api.wait_for(self.send(tool, **arguments), "waiting", "completed", "failed")
        return run, self.api.tool_calls(run)[0]

    def result(self, tool, /, **arguments):
        _, call = self.use(tool, **arguments)
        assert call["status"] == "succeeded", call
        return call["result"]


def warnings(api, run):
    return [event["data"]["message"] for event in api.events(run["session"]) if event["type"] == "run.warning"]


def wait_gone(pid):
    def gone():
        try:
            return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(gone, f"process {pid} to end")
