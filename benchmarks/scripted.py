"""A site on the tests' model server, which can make any call, and large pieces of work to give it."""

import base64
import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from benchmarks.site import Agentsite
from benchmarks.target import Bench, expect
from tests.support.model_server import ModelServer
from tests.support.scripts import calls, script

PATIENCE = 240
TOOLS = ["write_file", "task", "shell", "hang", "block"]


class Scripted(Agentsite):
    """It also has the agent `scripted`, whose model follows the scripts of `tests.support.scripts`."""

    def __init__(self, bench: Bench, *flags: str, **env: Any) -> None:
        super().__init__(bench, *flags, **env)
        (folder := bench.folder / "scripted").mkdir()
        self.site.model_server = bench.cleanup.enter_context(ModelServer(folder))
        self.api: Any = self.site.api
        self.api.http.timeout = PATIENCE
        model = self.site.new_model(context_window=10**7)
        self.api.new_agent(name="scripted", model=model, tools=TOOLS, approvals={"shell": "never"})

    def session(self) -> str:
        return str(self.api.new_session(agent="scripted", title="bench")["id"])

    def turn(self, session: str, invocations: list[Any]) -> None:
        """One turn that makes all these calls, each of which must succeed."""
        run = self.finish(self.api.send(session, script(calls(*invocations))))
        expect("outcomes", {"succeeded"}, {call["status"] for call in self.api.tool_calls(run)})

    def finish(self, run: Any) -> Any:
        while run["status"] not in ("completed", "failed", "cancelled"):
            run = self.api.get(f"runs/{run['id']}/", wait=30)
        expect("ending", ("completed", None), (run["status"], run["detail"]))
        return run

    def restore(self, export: bytes) -> str:
        response = self.api.request("POST", "sessions/import/", content=export)
        expect("status", 201, response.status_code)
        return str(response.json()["id"])


def export_of(steps: Iterable[Mapping[str, bytes]]) -> bytes:
    """A trajectory in which each step writes these files."""
    return "\n".join(map(json.dumps, _lines(steps))).encode()


def file_steps(count: int) -> bytes:
    return export_of({f"src/{number}.py": b"print(%d)\n" % number} for number in range(count))


def _lines(steps: Iterable[Mapping[str, bytes]]) -> Iterator[dict[str, Any]]:
    yield {"type": "header", "format": "agentsite.trajectory", "version": 1, "agent": "scripted", "title": "bench"}
    for step in steps:
        digests = {data: hashlib.sha256(data).hexdigest() for data in step.values()}
        for data, digest in digests.items():
            yield {"type": "content", "digest": digest, "base64": base64.b64encode(data).decode()}
        files = {path: {"digest": digests[data]} for path, data in step.items()}
        yield {"type": "input", "at": "2026-01-01T00:00:00Z", "files": files}
    yield {"type": "footer", "outcome": None, "totals": {"turns": 0, "messages": 0}}
