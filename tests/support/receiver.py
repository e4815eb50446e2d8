"""A server that a test steers by hand: a chat model whose answers it chooses, and a receiver of webhooks."""

import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Receiver(ThreadingHTTPServer):
    """`answer(body)` returns the model's text, or an HTTP status. `requests` has the headers and body of each."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.answer = lambda body: "ok"

    def bodies(self, holding=""):
        return [body for _, body in self.requests if holding in body]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        self.server.requests.append((dict(self.headers), body))
        answer = self.server.answer(body)
        with suppress(ConnectionError):  # The caller was cancelled or killed meanwhile.
            self.send_response(answer if isinstance(answer, int) else 200)
            self.send_header("content-type", "text/event-stream")
            self.send_header("location", self.server.url)
            if answer == 429:
                self.send_header("retry-after", "50")
            self.end_headers()
            if isinstance(answer, str):
                choice = {"index": 0, "delta": {"role": "assistant", "content": answer}, "finish_reason": "stop"}
                chunk = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": [choice]}
                chunk["usage"] = {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}
                self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_):
        pass
