"""The loop and the real SDKs in this process, against a server that replays what a provider would send."""

import importlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from runs_app.loop.budget import Budget
from runs_app.loop.draft import Draft
from runs_app.loop.endpoints import ModelEndpoint
from runs_app.loop.llm import backoff, retry
from runs_app.loop.types import CallModel, Entry, ToolOptions, WorkspaceRef
from runs_app.presets import PRESETS
from tests.runs_app.providers import wire


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(SimpleNamespace(headers=self.headers, body=body))
        reply = self.server.replies.pop(0)
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.body.encode())

    def log_message(self, *_):
        pass


class Replay(ThreadingHTTPServer):
    """Replays given replies. It also serves as the ModelCaller's `Providers`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.replies, self.models = [], [], {}

    @contextmanager
    def serving(self):
        with self:
            threading.Thread(target=self.serve_forever, args=(0.005,)).start()
            try:
                yield self
            finally:
                self.shutdown()

    async def ask(self, provider, *replies, history=(), tools=(), spare=False, model_id="lab/m", **fields):
        """The text of the answer. After these replies the model answers "Again", or its fallback does "Spare"."""
        self.replies = [*replies, wire.answer(provider, "Spare" if spare else "Again")]
        endpoints = [ModelEndpoint(name, provider, model_id, self.url, "key", **fields) for name in ("first", "spare")]
        history = [*history, Entry(len(history), "user", "Hello")]
        settings = ("", [], {}, Budget(), WorkspaceRef(None, None), ToolOptions())
        step = CallModel("turn", endpoints[: 1 + spare], *settings, history=history, input_from=len(history) - 1)
        self.deltas = []
        self.draft = Draft(self.deltas.append)
        self.answer = await retry.ModelCaller(self, self.ignore).ask(step, tools, self.draft)
        return self.answer.text

    async def connect(self, endpoint):
        if endpoint.name not in self.models:
            sdk = importlib.import_module(f"runs_app.providers.{PRESETS[endpoint.provider].protocol}")
            self.models[endpoint.name] = sdk.build(endpoint)
        return self.models[endpoint.name]

    async def prepare(self, endpoint, waiting):
        return endpoint

    async def ignore(self, *_):
        return True

    admits = failed = ignore


@pytest.fixture
async def replay(monkeypatch):
    monkeypatch.setattr(backoff, "FIRST_PAUSE", 0)
    with Replay().serving() as server:
        yield server
        for model in server.models.values():
            await (model.client.aio.aclose() if model.system == "google" else model.client.close())
