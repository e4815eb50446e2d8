"""A receiver of OTLP over HTTP."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.support.waiting import wait_until


def attributes(thing):
    return {pair.key: _plain(pair.value) for pair in thing.attributes}


def _plain(value):
    kind = value.WhichOneof("value")
    return [_plain(item) for item in value.array_value.values] if kind == "array_value" else getattr(value, kind)


class Collector(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Receiver)
        self.url, self.batches = f"http://127.0.0.1:{self.server_port}", []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def trace_of(self, run):
        """Its spans in the order of their start, once the root has come."""

        def arrived():
            spans = [span for batch in self.batches for scope in batch.scope_spans for span in scope.spans]
            own = [span for span in spans if attributes(span)["agentsite.run.id"] == run["id"]]
            roots = {span.trace_id for span in own if not span.parent_span_id}
            return [span for span in spans if span.trace_id in roots]

        return sorted(wait_until(arrived), key=lambda span: span.start_time_unix_nano)


class _Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.path == "/v1/traces"
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.batches += ExportTraceServiceRequest.FromString(body).resource_spans
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass
