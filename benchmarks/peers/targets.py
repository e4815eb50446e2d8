"""The peers: what each is installed from, and how it is spoken to."""

import subprocess
import sys
import uuid
from collections.abc import AsyncIterator
from pathlib import Path

import httpx2
from filelock import FileLock
from platformdirs import user_cache_path

from benchmarks import report
from benchmarks.meters import Meter, sqlite_size
from benchmarks.site import Agentsite
from benchmarks.target import Bench, Spoiled, Target, events
from tests.support.processes import CHECKOUT, Process, free_port
from tests.support.site import clean_environment

COMMON = ("openai==3.76.1", "uvloop==0.24.0")
UVICORN = ("uvicorn==0.58.0", "httptools==0.9.0")
SILENT = {
    "AGNO_TELEMETRY": "false",
    "DO_NOT_TRACK": "1",
    "OTEL_SDK_DISABLED": "true",
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
}


class Peer(Target):
    """It speaks to the two routes that we give a peer that has no server of its own."""

    app: str
    packages: tuple[str, ...]

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        command = [self._python(), "-m", f"benchmarks.peers.apps.{self.app}", port, f"{bench.model_url}/v1"]
        env = clean_environment() | SILENT | {"PYTHONPATH": str(CHECKOUT), "AGENT_OS_HOST": "127.0.0.1"}
        process = Process(command, bench.folder / "peer.log", env=env, cwd=bench.folder)
        bench.cleanup.callback(process.kill)
        process.wait_ready(lambda: httpx2.get(f"{self.url}/health", trust_env=False).status_code)
        self.meter = Meter(process.pid)

    async def new_session(self) -> str:
        return str(uuid.uuid4())

    async def ask(self, session: str, text: str) -> AsyncIterator[str]:
        async with self.http.post(f"{self.url}/ask/{session}", data=text) as response:
            async for _, piece in events(response):
                yield piece

    async def cancel(self, session: str) -> None:
        (await self.http.post(f"{self.url}/cancel/{session}")).release()

    def stored_bytes(self) -> int:
        return sqlite_size(self.bench.folder / "peer.sqlite3")

    def _python(self) -> Path:
        """Its virtual environment is kept until its pins or our Python change."""
        folder = user_cache_path("agentsite-benchmarks", ensure_exists=True) / self.app
        python, receipt = folder / "bin" / "python", folder / "installed.txt"
        wanted = "\n".join([sys.version, *self.packages])
        with FileLock(folder.with_suffix(".lock")):
            if not (python.exists() and receipt.exists() and receipt.read_text() == wanted):
                report.progress(f"Installing {', '.join(self.packages)} into {folder}")
                uv = [sys.executable, "-m", "uv", "--quiet"]
                subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, folder], check=True)
                subprocess.run(
                    [*uv, "pip", "install", "--compile-bytecode", "--python", python, *self.packages], check=True
                )
                receipt.write_text(wanted)
        return python


class Bare(Peer):
    app = "bare_loop"
    packages = ("pydantic-ai-slim[openai]==2.82.0", "aiohttp==3.14.5", *COMMON)

    def stored_bytes(self) -> int:
        return 0


class Dbos(Peer):
    app = "dbos_workflow"
    packages = ("dbos==3.9.0", "pydantic-ai-slim[dbos,openai]==2.82.0", "starlette==1.11.2", *UVICORN, *COMMON)


class Agno(Peer):
    app = "agno_os"
    packages = ("agno[async-sqlite,openai,os]==3.1.10", "aiosqlite==0.22.1", *UVICORN, *COMMON)

    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._runs_url = f"{self.url}/agents/bench/runs"
        self._run_of: dict[str, str] = {}

    async def ask(self, session: str, text: str) -> AsyncIterator[str]:
        fields = {"session_id": session, "message": text, "stream": "true"}
        async with self.http.post(self._runs_url, data=fields) as response:
            async for name, event in events(response):
                match name:
                    case "RunContent" if piece := event.get("content"):
                        yield piece
                    case "RunStarted":
                        self._run_of[session] = event["run_id"]
                    case "RunError":
                        raise Spoiled(f"Agno's run failed: {event.get('content')}")

    async def cancel(self, session: str) -> None:
        url = f"{self._runs_url}/{self._run_of[session]}/cancel"
        (await self.http.post(url, params={"session_id": session})).release()


TARGETS: dict[str, type[Target]] = {"bare": Bare, "agno": Agno, "dbos": Dbos, "agentsite": Agentsite}
