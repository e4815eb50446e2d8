import asyncio
import hashlib
import json
import threading
import uuid
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from pydantic_ai.exceptions import ModelRequestRejectedError

from runs_app.local import downloads, model
from tests.support.waiting import wait_until

pytestmark = pytest.mark.usefixtures("extra")

NEEDED = {"config.json": b"{}", "tokenizer.json": b"[]", "tokenizer_config.json": b"{ }"}
NEEDED["model.safetensors"] = bytes(24_000_000)
TOTAL = sum(map(len, NEEDED.values()))


class Hub(BaseHTTPRequestHandler):
    """One model, whose weights stop half way until `server.flow` is set."""

    def do_HEAD(self):
        self.server.requests.append(self.path)
        name, files = self.path.partition("/resolve/main/")[2], self.server.files
        tree = [{"type": "file", "path": path, "size": len(data), "oid": "0"} for path, data in files.items()]
        body = files[name] if name else json.dumps(tree).encode()
        known = self.server.model in self.path
        body = body if known else b"{}"
        self.send_response(200 if known else 404)
        if not known:
            self.send_header("X-Error-Code", "RepoNotFound")
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", len(body))
        self.end_headers()
        return body

    def do_GET(self):
        body, half = self.do_HEAD(), TOTAL // 2
        with suppress(ConnectionError):
            self.wfile.write(body[:half])
            if body[half:]:
                self.server.flow.wait()
                self.wfile.write(body[half:])

    def log_message(self, *args):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.model, server.flow, server.requests = f"team/{uuid.uuid4().hex}", threading.Event(), []
    server.files = {**NEEDED, "onnx/model.onnx": b"x", "pytorch_model.bin": b"y"}
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
    threading.Thread(target=server.serve_forever, args=(0.02,)).start()
    yield server
    downloads.cancel(server.model)
    server.flow.set()
    server.shutdown()
    server.server_close()


def half_way(name):
    downloads.start(name)
    wait_until(lambda: downloads.progress(name).done_bytes > 1_000_000)
    return downloads.progress(name)


def settled(name):
    wait_until(lambda: downloads.progress(name).state != "downloading")
    return downloads.progress(name)


def test_a_download_counts_bytes_fetches_only_what_is_needed_and_happens_once(hub, tmp_path):
    assert downloads.progress(hub.model).state == "absent"
    progress = half_way(hub.model)
    assert progress.state == "downloading"
    assert progress.done_bytes < progress.total_bytes == TOTAL

    hub.flow.set()
    assert settled(hub.model) == downloads.Progress("ready", TOTAL, TOTAL)
    assert {file.name for file in tmp_path.glob("*/snapshots/*/*")} == set(NEEDED)

    hub.requests.clear()
    downloads.start(hub.model)
    assert (downloads.progress(hub.model).state, hub.requests) == ("ready", [])


def test_cancel_stops_a_stalled_download_leaves_no_partial_file_and_allows_another_try(hub, tmp_path):
    half_way(hub.model)
    assert list(tmp_path.rglob("*.incomplete"))
    downloads.cancel(hub.model)
    wait_until(lambda: not list(tmp_path.rglob("*.incomplete")))
    assert downloads.progress(hub.model).state == "cancelled"

    hub.flow.set()
    downloads.start(hub.model)
    assert settled(hub.model).state == "ready"


def test_an_unknown_model_is_rejected_by_name(hub):
    with pytest.raises(ModelRequestRejectedError, match="no model named team/unknown"):
        asyncio.run(model.connect("team/unknown"))
    assert downloads.progress("team/unknown").state == "failed"


def test_a_model_in_another_format_fails_with_the_cause(hub):
    del hub.files["model.safetensors"]
    downloads.start(hub.model)
    assert "no weights in the safetensors format" in settled(hub.model).error


def test_a_folder_is_ready_at_once(hub, folder):
    downloads.start(str(folder))
    assert (downloads.progress(str(folder)).state, hub.requests) == ("ready", [])
